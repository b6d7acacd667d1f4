"""The lanes of background work."""

from django.db import models


class Lane(models.TextChoices):
    """Each lane has its own queue and workers, so that one kind of work never delays another."""

    QUICK = "quick"
    SLOW = "slow"
    HEAVY = "heavy"
    MAIL = "mail"
