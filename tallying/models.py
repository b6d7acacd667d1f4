"""The ballot box and its stored results. Nothing here knows who may vote."""

import json
import secrets
from functools import cached_property
from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from sealing import Key, server_key
from workqueue.lanes import Lane
from workqueue.leases import Fallible

# With fewer, a voter who knows their own ballot can read the other's from the result.
MIN_SECRET_BALLOTS = 3
# A stored result is named for its method, apart from these two.
QUICK_RESULT = "quick"
CHANCES_RESULT = "chances"  # apart from the official method, so that its result never waits for them


def new_lot() -> str:
    return secrets.token_hex(32)


class State(models.TextChoices):
    DRAFT = "draft", _("Draft")
    OPEN = "open", _("Open")
    CLOSED = "closed", _("Closed")


class Box(models.Model):
    """Every change to the ballots raises `revision` under this row's lock, so revisions commit in order."""

    # Boxes with the same owner share one turn at the workers. It means nothing else here.
    owner = models.CharField(max_length=40, blank=True)
    state = models.CharField(max_length=6, choices=State, default=State.DRAFT)
    secret = models.BooleanField(default=False)
    closes_at = models.DateTimeField(null=True, blank=True)
    closed_at = models.DateTimeField(null=True, blank=True)
    lot = models.CharField(max_length=64, default=new_lot)
    ballots = models.BigIntegerField(default=0)
    revision = models.BigIntegerField(default=0)
    # Running totals from before this revision are void, and the next count starts from nothing.
    rebuilt_at = models.BigIntegerField(default=0)

    class Meta:
        verbose_name_plural = "boxes"

    def __str__(self) -> str:
        return f"Box {self.pk}"

    @property
    def takes_ballots(self) -> bool:
        return self.state == State.OPEN and (self.closes_at is None or timezone.now() < self.closes_at)

    @property
    def sealed(self) -> bool:
        """Whether its ballots may be neither counted nor shown."""
        return self.secret and (self.state != State.CLOSED or self.ballots < MIN_SECRET_BALLOTS)


class Layout(models.Model):
    """The questions as the count sees them. Kept apart from the box, whose row every cast rewrites."""

    box = models.OneToOneField(Box, models.CASCADE, primary_key=True)
    aligned = models.BooleanField(default=True)
    questions = models.JSONField(default=list)  # of packing.QuestionLayout

    def __str__(self) -> str:
        return f"Layout of box {self.pk}"


class Ballot(models.Model):
    """A ballot that is not secret. It counts from `revision` until `retired`, when a changed vote replaces it."""

    box = models.ForeignKey(Box, models.CASCADE, db_index=False, related_name="+")
    key = models.CharField(max_length=64, null=True)  # noqa: DJ001 - null, once retired, frees the key
    revision = models.BigIntegerField()
    retired = models.BigIntegerField(null=True)
    voter = models.CharField(max_length=254, blank=True)
    weight = models.FloatField(default=1)
    cast_at = models.DateTimeField(default=timezone.now)
    answers = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["box", "key"], name="one_ballot_per_key"),
            models.UniqueConstraint(fields=["box", "revision"], name="one_ballot_per_revision"),
        ]
        indexes = [
            models.Index(fields=["box", "retired"], name="retired_ballots", condition=models.Q(retired__isnull=False))
        ]

    def __str__(self) -> str:
        return f"Ballot {self.pk}"


class Bundle(models.Model):
    """The secret ballots whose keys start with the bits of `prefix`; see `envelopes`. A close leaves only the keys."""

    box = models.ForeignKey(Box, models.CASCADE, db_index=False, related_name="+")
    prefix = models.CharField(max_length=32, blank=True)
    ballots = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["box", "prefix"], name="one_bundle_per_prefix")]

    def __str__(self) -> str:
        return f"Bundle {self.pk}"


class BoxKey(models.Model):
    """What seals a secret box's ballots, from the first of them until the close. The secret key seals it in turn."""

    box = models.OneToOneField(Box, models.CASCADE, primary_key=True, related_name="+")
    sealed = models.BinaryField()
    room = models.PositiveIntegerField()  # the length to which answers are padded

    def __str__(self) -> str:
        return f"Key of box {self.pk}"

    def opened(self, under: Key | None = None) -> Key:
        return Key((under or server_key()).open(bytes(self.sealed)))


class Heap(models.Model):
    """Some of a closed secret box's ballots, added up and without their keys; see `envelopes`."""

    box = models.ForeignKey(Box, models.CASCADE, related_name="+")
    ballots = models.BinaryField()

    def __str__(self) -> str:
        return f"Heap {self.pk}"


class Batch(models.Model):
    """Imported ballots. They are written piece by piece, and all count at once when `revision` is set."""

    box = models.ForeignKey(Box, models.CASCADE, related_name="batches")
    ballots = models.BigIntegerField(default=0)
    revision = models.BigIntegerField(null=True)

    class Meta:
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return f"Batch {self.pk}"


class BatchPiece(models.Model):
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="pieces")
    counts = models.JSONField()
    weights = models.JSONField()
    voters = models.JSONField()
    prompts = models.JSONField(default=list)
    categories = models.JSONField(default=list)
    characters = models.JSONField(default=list)
    answers = models.BinaryField()

    def __str__(self) -> str:
        return f"Piece {self.pk} of batch {self.batch_id}"


class Result(Fallible):
    """One slow method's result, or under QUICK_RESULT the totals with all quick methods.

    It is stale exactly when its revision is below its box's.
    """

    box = models.ForeignKey(Box, models.CASCADE, db_index=False, related_name="results")
    name = models.CharField(max_length=40)  # the method's, QUICK_RESULT or CHANCES_RESULT
    lane = models.CharField(max_length=5, choices=Lane)
    revision = models.BigIntegerField(default=-1)
    counted_at = models.DateTimeField(null=True, blank=True)
    seconds = models.FloatField(default=0)  # of processor time
    body = models.TextField(blank=True)  # JSON, as text because PostgreSQL's jsonb would reorder its keys
    totals = models.BinaryField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["box", "name"], name="one_result_per_name")]
        indexes = [models.Index(fields=["lane", "box", "revision"], name="results_by_lane")]

    def __str__(self) -> str:
        return f"{self.name} result of box {self.box_id}"

    @cached_property
    def counted(self) -> dict[str, Any] | None:
        return json.loads(self.body) if self.body else None
