"""Countbacks. Each is made from the stored record of the close, which stays as it is, and is a further edition."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from accounts.refusals import Conflict, Invalid
from polls.core.history import history_of, timestamp
from polls.core.log import log
from polls.core.results import MAX_BALLOTS_ON_REQUEST
from polls.elections.mail.queueing import announce_result
from polls.elections.records import REST_AFTER_FAILURES, record_of, stored_fields
from polls.models import Poll
from polls.models.record import DueCountback, Record, Step
from tallying.box import lock_box
from tallying.engine import CountError, Election
from tallying.engine.document import Json
from tallying.engine.rules.seats import ONE_WINNER
from tallying.engine.words import words_for
from tallying.record import countback, read_record, write_record
from tallying.record.file import election_in, version_of
from wording import Message
from workqueue.attempts import Attempt, Need
from workqueue.chores import atomic_then_chores
from workqueue.leases import failed, unleased
from workqueue.turns import take_turns


@dataclass(frozen=True)
class Post:
    """A question that fills seats, after every countback so far."""

    position: int
    result: Json  # its entry in the latest result
    settings: Json
    steps: list[Json]

    @property
    def holders(self) -> list[tuple[str, str]]:
        return self._labelled(countback.seat_holders(self.result, self.settings))

    @property
    def hopefuls(self) -> list[tuple[str, str]]:
        return self._labelled(countback.hopefuls(self.result, self.settings))

    def _labelled(self, keys: Sequence[str]) -> list[tuple[str, str]]:
        return [(key, words_for(self.result, {}).label(key)) for key in keys]


def countbacks_of(poll: Poll) -> QuerySet[Record]:
    """Oldest first. A poll that has one cannot be reopened, so all are of its last close."""
    return poll.records.exclude(recounted=None).defer("compressed")


def posts_of(poll: Poll) -> dict[int, Post]:
    """By position. Raises a Refusal unless the result is final and stands."""
    result = record_of(poll).summary["result"]
    if "quorum" in result and not result["quorum"]["met"]:
        raise Conflict("no_countback", Message("no-countback", case="void"))
    layouts = poll.box.layout.questions
    earlier = {ONE_WINNER: True} if version_of(result) == 1 else {}
    posts = {
        position: Post(position, question, layouts[position]["settings"] | earlier, [])
        for position, question in enumerate(result["questions"])
        if countback.has_seats(question)
    }
    for record in countbacks_of(poll):
        stated, (question,) = record.summary["countback"], record.summary["result"]["questions"]
        before = posts[stated["question"]]
        settings = countback.settings_after(before.result, before.settings, stated["steps"][-1])
        posts[before.position] = Post(before.position, question, settings, stated["steps"])
    return posts


def order_countback(poll: Poll, actor: User | None, order: Mapping[str, Any]) -> Record | None:
    """`order` has `question` (from 0), `reason`, and the keys `leaving` and `unavailable`. There is no way back.

    Returns the new edition, or None for a large poll, whose edition a worker makes.
    """
    order = {**order, **{name: list(dict.fromkeys(order[name])) for name in ("leaving", "unavailable")}}
    _checked_post(poll, order)
    if poll.box.ballots <= MAX_BALLOTS_ON_REQUEST:
        record = _make(poll, order)
        log(poll, actor, "countback")
        return record
    with _while_closed(poll):
        if DueCountback.objects.filter(poll=poll, error="").exists():
            raise Conflict("not_final", _("A countback is being made. Wait for it before you ask for another."))
        DueCountback.objects.filter(poll=poll).delete()
        DueCountback.objects.create(poll=poll, order=order)
        log(poll, actor, "countback")
    return None


def due_countbacks() -> QuerySet[DueCountback]:
    return DueCountback.objects.filter(unleased())


def make_due_countbacks() -> None:
    take_turns(map(CountingBack, due_countbacks().select_related("poll__box")))


class CountingBack(Attempt[DueCountback]):
    failure = "record-failed"
    need = Need.FINAL

    def __init__(self, due: DueCountback) -> None:
        super().__init__(due)
        self.owner = due.poll.box.owner

    def run(self) -> None:
        try:
            _make(self.row.poll, self.row.order)
        except (Conflict, Invalid):  # another worker has made it
            self.row.delete()

    def give_up(self, reason: Message) -> None:
        self.lease.retry_later(REST_AFTER_FAILURES, attempts=0, **failed(reason))


def _checked_post(poll: Poll, order: Mapping[str, Any]) -> Post:
    post = posts_of(poll).get(order["question"])
    if post is None:
        raise Invalid("no_countback", Message("no-countback", case="no-seats"))
    with _refusing():
        countback.settings_after(post.result, post.settings, dict(order))
    return post


def _make(poll: Poll, order: Mapping[str, Any]) -> Record:
    earlier = list(poll.records.values_list("sha256", flat=True))
    post, first, now = _checked_post(poll, order), record_of(poll), timezone.now()
    facts = {"edition": len(earlier) + 1, "question": post.position, "reason": order["reason"]}
    steps = [*post.steps, {name: {**facts, **order}[name] for name in ("edition", "reason", "leaving", "unavailable")}]
    file = read_record(first.file)
    at_close = election_in(file | {"questions": [file["questions"][post.position]]}).questions[0]
    if post.settings.get(ONE_WINNER):
        at_close = replace(at_close, settings={**at_close.settings, ONE_WINNER: True})
    counted = file["result"]["questions"][post.position]
    with _refusing():
        question, document, seats = countback.count_back(at_close, counted, steps, file["lot"]["value"])
    document["questions"][0]["pending"] = []
    kept = {name: value for name, value in file["result"].items() if name in ("ballots", "quorum")}
    summary = first.summary | {
        "software": version("rankwell"),
        "history": [*history_of(poll), {"step": Step.COUNTBACK.value, "at": timestamp(now)} | facts],
        "countback": {
            "question": post.position,
            "follows": earlier[first.edition - 1 :],
            "at_close": {name: at_close.settings.get(name) for name in countback.AMENDED},
            "steps": steps,
            **seats,
        },
        "result": document | kept | {"current": True, "final": True},
    }
    fields = stored_fields(summary, write_record(summary, Election([question]), file["trackers"]))
    with _while_closed(poll):
        if poll.records.count() != len(earlier):
            raise Conflict("not_final", _("Another countback has just been made. Look at it before you ask again."))
        poll.events.create(step=Step.COUNTBACK, at=now, facts=facts)
        record = poll.records.create(
            edition=facts["edition"], revision=first.revision, recounted=post.position, **fields
        )
        DueCountback.objects.filter(poll=poll).delete()
        announce_result(poll)
    return record


@contextmanager
def _while_closed(poll: Poll) -> Iterator[None]:
    revision = poll.box.revision
    with atomic_then_chores():
        lock_box(poll.box)
        if poll.box.revision != revision:
            raise Conflict("not_closed", _("The poll has just been reopened."))
        yield


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except CountError as error:
        raise Invalid("no_countback", error.reason) from None
