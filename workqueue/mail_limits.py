"""EMAIL_LIMIT: how much mail the provider takes."""

import math
import re
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings

UNITS = {unit: timedelta(**{f"{unit}s": 1}) for unit in ("second", "minute", "hour", "day")}
LIMIT = re.compile(rf"([1-9][\d,]*) *(?:/|per|an?) *([1-9]\d{{0,2}})? *({'|'.join(UNITS)})s?[ ,;]*")
# Mail to a roll leaves this share of a long limit, so that a link that somebody waits for need not wait for tomorrow.
SPARED = 0.1


@dataclass(frozen=True)
class Limit:
    mails: int
    period: timedelta

    @property
    def for_rolls(self) -> int:
        spared = math.ceil(self.mails * SPARED) if self.period > UNITS["second"] else 0
        return max(1, self.mails - spared)


def limits() -> list[Limit] | None:
    """Reads "14/second, 50,000/day" or "300 per 5 minutes". None if the setting says something else."""
    text = settings.EMAIL_LIMIT.strip().lower()
    if LIMIT.sub("", text):
        return None
    found = LIMIT.findall(text)
    return [Limit(int(mails.replace(",", "")), int(units or 1) * UNITS[unit]) for mails, units, unit in found]
