"""The roll: who may vote, their credentials, and the mail that they are sent. Nothing here says when anyone voted."""

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.models import Mailed, User
from polls.models.poll import MAX_DISTRICT, MAX_LANGUAGE, Poll
from workqueue.leases import Fallible, Leased


class RollHold(Leased):
    """A long change to a roll. The rows numbered from `first` to `last` are not on it: they are coming, or leaving."""

    poll = models.OneToOneField(Poll, models.CASCADE, primary_key=True, related_name="+")
    first = models.PositiveIntegerField(default=1)
    last = models.PositiveIntegerField(default=0)
    leaving = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Hold on the roll of {self.pk}"


class OnRoll(models.Manager["Voter"]):
    def get_queryset(self) -> models.QuerySet["Voter"]:
        number = models.OuterRef("number")
        hidden = RollHold.objects.filter(poll=models.OuterRef("poll"), first__lte=number, last__gte=number)
        return super().get_queryset().filter(~models.Exists(hidden))


class Voter(models.Model):
    poll = models.ForeignKey(Poll, models.CASCADE, db_index=False, related_name="voters")
    number = models.PositiveIntegerField(_("number"))  # on the roll; the log uses it, so that it holds no address
    email = models.CharField(_("e-mail address"), max_length=254, blank=True)
    name = models.CharField(_("name"), max_length=200, blank=True)
    member_number = models.CharField(_("member number"), max_length=64, blank=True)  # the organisation's own
    weight = models.FloatField(_("weight"), default=1)
    district = models.CharField(_("district"), max_length=MAX_DISTRICT, blank=True)
    voted = models.BooleanField(_("has voted"), default=False)
    revoked = models.BooleanField(_("revoked"), default=False)
    language = models.CharField(max_length=MAX_LANGUAGE, blank=True)  # in which they joined; else the poll's
    handed_out = models.BooleanField(_("an organiser has seen their code"), default=False)
    joined = models.BooleanField(_("joined the roll themselves"), default=False)
    identity = models.CharField(max_length=254, blank=True)  # the plain mailbox or member number that a proof names
    subject = models.CharField(max_length=64, blank=True)  # a digest of who they are to the sign-on provider
    second_fact = models.CharField(max_length=128, blank=True)  # hashed, and sealed under the secret key

    objects = OnRoll()
    stored = models.Manager["Voter"]()

    class Meta:
        ordering = ["number"]
        indexes = [
            models.Index(fields=["poll", "identity"], name="voter_by_identity"),
            models.Index(fields=["poll", "subject"], name="voter_by_subject"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["poll", "number"], name="one_voter_per_number"),
            models.UniqueConstraint(
                fields=["poll", "email"], condition=~models.Q(email=""), name="one_voter_per_email"
            ),
        ]

    def __str__(self) -> str:
        return self.email or self.name or gettext("Voter %d") % self.number


class Credential(models.Model):
    """A voter may hold several, as each mail brings a new one. They share the voter's one vote."""

    digest = models.CharField(primary_key=True, max_length=64)
    voter = models.ForeignKey(Voter, models.CASCADE, related_name="credentials")

    def __str__(self) -> str:
        return f"Credential of voter {self.voter_id}"


class Purpose(models.TextChoices):
    INVITATION = "invitation", _("Invitation")
    REMINDER = "reminder", _("Reminder")
    RESULT = "result", _("Result")


class Status(models.TextChoices):
    WAITING = "waiting", _("Waiting")
    SENT = "sent", _("Sent")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Not needed")


class Mail(Fallible):
    """The latest mail of one purpose to one voter. Its text is written as it is sent, and never stored."""

    poll = models.ForeignKey(Poll, models.CASCADE, related_name="mails")
    voter = models.ForeignKey(Voter, models.CASCADE, db_index=False, related_name="mails")
    purpose = models.CharField(max_length=10, choices=Purpose)
    status = models.CharField(max_length=9, choices=Status, default=Status.WAITING)
    sent_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["voter", "purpose"], name="one_mail_per_purpose")]
        indexes = [models.Index(fields=["poll", "id"], condition=models.Q(status="waiting"), name="waiting_mail")]

    def __str__(self) -> str:
        return f"{self.purpose} to voter {self.voter_id}"


class SampleMail(Mailed):
    """An invitation or reminder that an organiser sends to themselves, as a test."""

    poll = models.ForeignKey(Poll, models.CASCADE, related_name="sample_mails")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    purpose = models.CharField(max_length=10, choices=Purpose)

    def __str__(self) -> str:
        return f"{self.purpose} to user {self.user_id}"
