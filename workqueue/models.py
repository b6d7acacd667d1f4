"""Chores, and what the workers know of the mail server."""

from django.db import models

from workqueue.leases import Leased


class Chore(Leased):
    """A call that is still to be made; see `chores`."""

    name = models.CharField(max_length=60)
    arguments = models.JSONField()

    def __str__(self) -> str:
        return self.name


class Obstacle(models.TextChoices):
    SERVER = "mail_server"
    NO_URL = "no_url"


class MailServer(models.Model):
    """One row, through which all workers back off together. It also tells people why their mail waits."""

    tried_at = models.DateTimeField(null=True)
    obstacle = models.CharField(max_length=11, blank=True, choices=Obstacle)
    error = models.TextField(blank=True)  # every organisation may read it, so it names nobody
    pauses = models.PositiveIntegerField(default=0)  # since the server last accepted a mail
    paused_until = models.DateTimeField(null=True)
    holds_new_mail = models.BooleanField(default=True)
    # The latest refusals that were worded alike, and each of their mails as [model, primary key].
    run_wording = models.TextField(blank=True)
    run = models.JSONField(default=list)
    # The wording of the latest run that was long enough to blame the server.
    blamed_wording = models.TextField(blank=True)
    blamed_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.error or "The mail server answered"


class Handover(models.Model):
    """So many mails had been offered to the server by then. Kept only under a provider's limit."""

    at = models.DateTimeField()
    mails = models.PositiveIntegerField()

    class Meta:
        indexes = [models.Index(fields=["at", "mails"], name="handover_by_time")]

    def __str__(self) -> str:
        return f"{self.mails} mails"
