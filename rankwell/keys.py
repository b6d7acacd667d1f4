"""What the database holds under the secret key: open secret ballots, second facts and factors, webhooks' secrets."""

import os
from collections.abc import Iterable

from django.conf import settings
from django.db import transaction

from accounts.second_factors import locked_out, reseal_second_factors
from polls.elections.roll.resealing import polls_with_foreign_facts, reseal_facts
from polls.models import Poll
from polls.webhooks.subscriptions import reseal_webhooks
from rankwell.cli.terminal import printable
from sealing import Key, server_key
from tallying.box.journal import forget_earlier_versions
from tallying.models import BoxKey


def key_source() -> str:
    return "RANKWELL_SECRET_KEY" if os.environ.get("RANKWELL_SECRET_KEY") else str(settings.DATA_FOLDER / "secret-key")


def holds_sealed_ballots() -> bool:
    return BoxKey.objects.exists()


def key_fault() -> str:
    """For the operator: what this process's secret key does not open, and what to do. Empty if it opens all."""
    polls = Poll.objects.filter(box__in=[row.pk for row in _foreign_box_keys()]).select_related("box")
    lines = [
        f"  The ballots of “{printable(poll.title)}” ({poll.box.ballots}). They are kept, "
        "but the poll can neither take more nor close."
        for poll in polls
    ]
    lines += [
        f"  The second facts on the roll of “{printable(poll.title)}”, whose voters cannot enter by number."
        for poll in polls_with_foreign_facts()
    ]
    lines += [f"  The second factor of {printable(address)}, who cannot sign in." for address in locked_out()]
    if not lines:
        return ""
    heading = f"The secret key in {key_source()} is not the one that sealed:"
    remedy = (
        "Give every process the earlier key, or run `rankwell rekey FILE` with a file that holds it. If it is lost, "
        "delete such a poll and hold it again, and run `rankwell recover EMAIL --remove-second-factor`."
    )
    return "\n".join([heading, *lines, remedy])


def rekey(old_secret: str) -> None:
    """Whatever an earlier secret key opens is sealed under the present one. The rest stays, so it can be repeated."""
    old = Key.from_secret(old_secret)
    with transaction.atomic():
        reseal_second_factors(old)
        reseal_webhooks(old)
        for row in _foreign_box_keys():
            if old.opens(bytes(row.sealed)):
                BoxKey.objects.filter(pk=row.pk).update(sealed=server_key().seal(row.opened(old).material))
    reseal_facts(old)
    transaction.on_commit(forget_earlier_versions)


def _foreign_box_keys() -> Iterable[BoxKey]:
    key = server_key()
    return [row for row in BoxKey.objects.all() if not key.opens(bytes(row.sealed))]
