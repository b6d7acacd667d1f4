"""Work that is written in pieces happens wholly or not at all, wherever its process is killed."""

import subprocess
import sys
from collections import Counter

import pytest
from django.apps import apps
from django.db import OperationalError

from accounts.refusals import Conflict, Missing
from polls.budgets.what_ifs import ask_what_if, count_what_ifs
from polls.core import staging
from polls.core.access import linked_poll
from polls.core.drafting import describe_poll, duplicate_poll, update_poll
from polls.core.erasure import erase_personal_data
from polls.core.history import is_erased
from polls.core.identity import WrongCode
from polls.core.lifecycle import close_poll, delete_poll, open_poll
from polls.core.results import results_of
from polls.crowd.job import job_of
from polls.crowd.publishing import publication_at
from polls.elections.admission.joining import join_roll
from polls.elections.mail.queueing import send_mail
from polls.elections.roll import holding, voters
from polls.elections.roll.handouts import make_codes, make_slips
from polls.elections.roll.voters import clear_roll
from polls.models import Option, Poll
from polls.models.crowd import Publication, Worker
from polls.models.roll import Credential, Mail, Voter
from tallying.box import envelopes
from tallying.models import Ballot, BoxKey, Bundle, State
from tests.fixtures.budgets import dinner_poll
from tests.fixtures.elections import ABC, codes_for, finish, paste_roll
from tests.fixtures.interruptions import killed_at_each_write, let_leases_run_out, let_worker_finish
from tests.fixtures.jobs import ITEMS, Hand
from tests.fixtures.people import api_client, count_everything, vote
from workqueue.chores import chores

pytestmark = pytest.mark.usefixtures("small_pieces")

ADDRESSES = [f"member{number}@example.org" for number in range(5)]
ROLL = "\n".join(ADDRESSES)


@pytest.fixture(autouse=True)
def mail_server(settings):
    settings.EMAIL_URL = "smtp://never-reached"


def rows():
    return +Counter({model.__name__: model._base_manager.count() for model in apps.get_models()})


def test_a_roll_is_added_whole_and_everyone_on_it_is_invited_once(make_poll):
    poll, seen = make_poll(access="roll"), set()
    for _kill in killed_at_each_write(poll, lambda poll: paste_roll(poll, ROLL)):
        size = poll.voters.count()
        seen.add((size, Voter.stored.count()))
        let_worker_finish()
        assert (Voter.stored.count(), Mail.objects.count()) == (size, size)
    assert seen == {(0, 0), (0, 2), (0, 4), (0, 5), (5, 5)}


def test_a_roll_can_be_added_again_before_any_worker_has_cleared_up(make_poll):
    poll = make_poll(access="roll", opened=False)
    for _kill in killed_at_each_write(poll, lambda poll: paste_roll(poll, ROLL)):
        let_leases_run_out()
        assert len(paste_roll(poll, ROLL).new) == 5
        assert list(Voter.stored.values_list("number", "email")) == list(enumerate(ADDRESSES, 1))


def meanwhile(monkeypatch, happen):
    """Once a hold has written its first piece."""
    lock, happened = holding.Hold._lock, []

    def lock_after(hold):
        if hold.hidden().exists() and not happened:
            happened.append(True)
            happen()
        lock(hold)

    monkeypatch.setattr(holding.Hold, "_lock", lock_after)


def test_those_who_join_while_a_list_is_written_are_on_the_roll_once(make_poll, monkeypatch):
    poll = make_poll(access="email")
    joining = [ADDRESSES[0], "member1+vote@example.org", ADDRESSES[4], "other@example.org"]
    meanwhile(monkeypatch, lambda: [join_roll(poll, address) for address in joining])
    added = paste_roll(poll, ROLL)
    assert ([entry.line for entry in added.new], [fault.line for fault in added.duplicates]) == ([3, 4], [1, 2, 5])
    assert list(Voter.stored.values_list("email", flat=True)) == ADDRESSES[2:4] + joining


@pytest.mark.parametrize("fields", [{"secret": True}, {"access": "number"}])
def test_a_list_is_not_added_if_the_terms_that_it_was_checked_under_change(make_poll, monkeypatch, fields):
    poll = make_poll(access="roll", secret=False, opened=False)
    meanwhile(monkeypatch, lambda: update_poll(linked_poll(poll.pk), None, fields))
    with pytest.raises(Conflict, match="left as it was"):
        paste_roll(poll, ROLL)
    assert not Voter.stored.exists()


def test_a_second_change_does_not_start_while_one_holds_the_roll(make_poll):
    poll = make_poll(access="roll")
    with holding.holding_roll(poll), pytest.raises(Conflict, match="under way"):
        make_codes(poll, None, 1)


def test_no_code_of_an_emptied_roll_works_even_if_the_poll_opens_at_once(make_poll):
    poll = make_poll(ABC, access="roll", opened=False)
    *_others, code = codes_for(poll, 5)
    sizes = set()
    for _kill in killed_at_each_write(poll, lambda poll: clear_roll(poll, None)):
        sizes.add(size := poll.voters.count())
        open_poll(opened := linked_poll(poll.pk), None)
        if not size:
            with pytest.raises(WrongCode):
                vote(opened, "A", code=code)
        let_worker_finish()
        assert (Voter.stored.count(), Credential.objects.count()) == (size, size)
    assert sizes == {0, 5}


def test_a_roll_that_could_not_be_emptied_stays_whole(make_poll, monkeypatch):
    def fail(*_arguments):
        raise OperationalError("database or disk is full")

    poll = make_poll(access="roll", opened=False)
    paste_roll(poll, ROLL)
    monkeypatch.setattr(voters, "log", fail)
    with pytest.raises(OperationalError):
        clear_roll(poll, None)
    assert poll.voters.count() == 5


def test_slips_that_nobody_saw_are_made_again(make_poll):
    poll = make_poll(access="roll")
    paste_roll(poll, "name\nAnn\nBob\nCy")
    for _kill in killed_at_each_write(poll, lambda poll: make_slips(poll, None)):
        let_leases_run_out()
        assert [slip.voter.name for slip in make_slips(poll, None)] == ["Ann", "Bob", "Cy"]
        assert Credential.objects.count() == poll.voters.filter(handed_out=True).count() == 3


@pytest.mark.parametrize("purpose", ["invitation", "reminder"])
def test_mail_is_queued_for_everyone_or_for_nobody(make_poll, purpose):
    poll, seen = make_poll(access="roll", opened=purpose == "reminder"), set()
    paste_roll(poll, ROLL)
    Mail.objects.update(status="sent")
    acts = {"invitation": lambda poll: open_poll(poll, None), "reminder": lambda poll: send_mail(poll, None, purpose)}
    for _kill in killed_at_each_write(poll, acts[purpose]):
        mails = Mail.objects.filter(purpose=purpose)
        before = mails.update(status="sent", sent_at="2999-01-01T00:00Z")
        let_worker_finish()
        seen.add((before, mails.filter(status="waiting").count()))
    assert seen == {(0, 0), (0, 5), (2, 3), (4, 1), (5, 0)}


def test_a_secret_poll_is_never_counted_from_some_of_its_ballots(make_poll, owner, monkeypatch):
    monkeypatch.setattr(envelopes, "HEAP_BYTES", 1)
    poll, seen = make_poll(ABC, secret=True, question={"methods": ["markov"]}), set()
    for ranking in ("A>B", "B>A", "A>C", "A>B"):
        vote(poll, ranking)
    api = api_client(owner)
    for _kill in killed_at_each_write(poll, lambda poll: close_poll(poll, None)):
        if (now := linked_poll(poll.pk)).state == State.OPEN:
            continue
        count_everything()
        exported = api.get(f"/api/v1/polls/{poll.pk}/exports/csv/").status_code
        seen.add((results_of(now, on_team=True)["final"], exported))
        let_worker_finish()
        count_everything()
        document = results_of(linked_poll(poll.pk), on_team=True)
        assert (document["final"], document["ballots"], BoxKey.objects.count()) == (True, 4, 0)
        assert set(envelopes.read_bundle(Bundle.objects.get().ballots).values()) == {b""}
    assert seen == {(False, 409), (True, 200)}


def test_a_what_if_waits_until_the_ballots_are_unsealed(organisation):
    poll, seen = dinner_poll(organisation, secret=True), set()
    for _kill in killed_at_each_write(poll, lambda poll: close_poll(poll, None)):
        if (now := linked_poll(poll.pk)).state == State.OPEN:
            continue
        what_if, is_sealed = ask_what_if(now, None, {"budget": 77}), BoxKey.objects.exists()
        count_what_ifs()
        let_worker_finish()
        count_what_ifs()
        what_if.refresh_from_db()
        seen.add((is_sealed, what_if.status))
    assert seen == {(True, "done"), (False, "done")}


def test_a_deleted_jobs_leaderboard_is_out_of_reach_at_once(make_poll):
    poll, seen = make_poll(ITEMS, kind="crowd"), set()
    publication = Publication.objects.create(job=job_of(poll), leaderboard={}, published_at=poll.created_at)
    for _kill in killed_at_each_write(poll, lambda poll: delete_poll(poll, None)):
        if not Poll.objects.exists():
            seen.add(Publication.objects.exists())
            with pytest.raises(Missing):
                publication_at(publication.pk)
    assert seen == {True, False}


def test_a_deleted_poll_is_out_of_reach_at_once_and_leaves_nothing(make_poll, organisation):
    before, seen = rows(), set()
    poll = make_poll(ABC, access="roll", secret=False)
    for code in codes_for(poll, 3):
        vote(poll, "A>B", code=code)
    paste_roll(poll, ADDRESSES[0])
    whole = rows()
    for _kill in killed_at_each_write(poll, lambda poll: delete_poll(poll, None)):
        seen.add(stands := organisation.polls.exists())
        if stands:
            assert rows() == whole
            continue
        with pytest.raises(Missing):
            linked_poll(poll.pk)
        let_worker_finish()
        assert (rows() - before).keys() == {organisation.actions.model.__name__}
    assert seen == {True, False}


@pytest.mark.parametrize("first", ["panel-1", "erased-2"])
def test_an_erasure_is_finished_and_keeps_workers_apart(make_poll, owner, first):
    poll = make_poll(ITEMS, kind="crowd")
    for name in (first, "panel-2", "panel-3"):
        hand = Hand(poll, owner, name)
        hand.answer(hand.take())
    finish(poll)
    names, seen = Ballot.objects.order_by("revision").values_list("voter", flat=True), set()
    for _kill in killed_at_each_write(poll, lambda poll: erase_personal_data(poll, None)):
        let_worker_finish()
        seen.add(is_erased(poll))
        expected = ["erased-1", "erased-2", "erased-3"] if is_erased(poll) else [first, "panel-2", "panel-3"]
        assert list(names.all()) == list(Worker.objects.values_list("external_id", flat=True)) == expected
    assert seen == {True, False}


def test_results_that_were_read_before_an_erasure_name_nobody_after_it(make_poll, owner):
    poll, api = make_poll(ITEMS, kind="crowd"), api_client(owner)
    hand = Hand(poll, owner, "panel-1")
    hand.answer(hand.take())
    finish(poll)
    before = api.get(address := f"/api/v1/polls/{poll.pk}/results/")
    erase_personal_data(linked_poll(poll.pk), None)
    after = api.get(address)
    assert (list(before.json()["workers"]), list(after.json()["workers"])) == (["panel-1"], ["erased-1"])
    assert before["ETag"] != after["ETag"]


class TestManyQuestions:
    GROUPS = [{"title": title, "options": ABC} for title in "xyz"]

    @pytest.fixture
    def poll(self, make_poll, monkeypatch):
        monkeypatch.setattr(staging, "MANY_OPTIONS", 0)
        return make_poll(ABC, kind="crowd", opened=False)

    def test_they_replace_a_drafts_at_one_moment(self, poll):
        seen = set()
        for _kill in killed_at_each_write(poll, lambda poll: update_poll(poll, None, {"questions": self.GROUPS})):
            now = linked_poll(poll.pk)
            sizes = [len(question["options"]) for question in describe_poll(now)["questions"]]
            assert sizes == [len(question["options"]) for question in now.box.layout.questions]
            seen.add(tuple(sizes))
            let_worker_finish()
            assert Option.objects.count() == sum(sizes)
        assert seen == {(3,), (3, 3, 3)}

    def test_a_copy_is_whole_or_is_not_there(self, poll):
        seen = set()
        for _kill in killed_at_each_write(poll, lambda poll: duplicate_poll(poll, None)):
            seen.add(polls := Poll.objects.count())
            let_worker_finish()
            assert (Poll._base_manager.count(), Option.objects.count()) == (polls, 3 * polls)
        assert seen == {1, 2}


def test_a_worker_knows_every_chore():
    import rankwell.urls  # noqa: F401 - all that the web process can ask for

    program = (
        "from rankwell.startup import start_django; start_django();"
        "from rankwell.celery import app; app.loader.import_default_modules();"
        "from workqueue.chores import chores; print(*sorted(chores))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == sorted(chores)
