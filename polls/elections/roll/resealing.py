"""The second facts on rolls, when the secret key changes."""

from contextlib import suppress
from functools import partial
from itertools import starmap

from django.db.models import QuerySet

from polls.models import Access, Poll
from polls.models.roll import Voter
from sealing import Key, WrongKeyError, server_key
from tallying.models import State
from workqueue.pieces import read_in_pieces, write_in_pieces


def polls_with_foreign_facts() -> list[Poll]:
    """Those yet to close whose facts the present key does not open, as far as the first shows."""
    key, foreign = server_key(), []
    for poll in Poll.objects.filter(access=Access.NUMBER).exclude(box__state=State.CLOSED):
        try:
            for voter in _with_facts().filter(poll=poll)[:1]:
                key.open_text(voter.second_fact)
        except WrongKeyError:
            foreign.append(poll)
    return foreign


def reseal_facts(old: Key) -> None:
    """From the last voter to the first, so that a poll's facts count as foreign until all are done."""
    key, sealed = server_key(), list(read_in_pieces(_with_facts(), "pk", "pk", "second_fact"))
    write_in_pieces(starmap(partial(_reseal, old, key), reversed(sealed)))


def _reseal(old: Key, key: Key, pk: int, sealed: str) -> None:
    with suppress(WrongKeyError):
        resealed = key.seal_text(old.open_text(sealed))
        Voter.stored.filter(pk=pk, second_fact=sealed).update(second_fact=resealed)


def _with_facts() -> QuerySet[Voter]:
    return Voter.objects.exclude(second_fact="")
