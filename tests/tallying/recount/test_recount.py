"""The recount protocol, step by step. The races themselves are run for real in tests/live."""

import random
import time
from datetime import timedelta

import pytest
from django.db import OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone

from polls.core.lifecycle import close_poll, recount_poll
from polls.core.receipts import new_receipt
from polls.core.voting import cast_ballot
from tallying import box
from tallying.box.packing import Pile, pack
from tallying.box.snapshot import read_election
from tallying.engine import Ballot
from tallying.engine.document import result_document
from tallying.engine.totals import Totals
from tallying.models import Batch, Box, Result
from tallying.recount import counts
from tallying.recount import stale as recount
from tallying.recount.results import stored_document
from tallying.recount.running import dump_totals
from tallying.tasks import recount_lane
from tests.fixtures.people import count_everything, vote
from tests.support import profile
from workqueue.attempts import MAX_ATTEMPTS, Need
from workqueue.lanes import Lane
from workqueue.leases import Lease


@pytest.fixture
def poll(make_poll):
    return make_poll("ABC")


def results(poll):
    return stored_document(poll.box)["questions"][0]["results"]


def expire_leases():
    Result.objects.update(leased_until=timezone.now() - timedelta(seconds=1))


def test_running_totals_equal_a_count_from_nothing(make_poll):
    poll, rng = make_poll("ABCD", question={"methods": ["markov", "borda", "kemeny"]}), random.Random(1)
    receipts = [new_receipt() for _ in range(8)]
    for _ in range(12):
        for _ in range(rng.randrange(1, 5)):
            vote(poll, rng.sample("ABCD", rng.randrange(5)), receipt=rng.choice(receipts))
        count_everything()
        offline = result_document(read_election(Box.objects.get(pk=poll.box_id)), poll.box.lot)
        assert stored_document(poll.box)["questions"] == [offline["questions"][0] | {"pending": []}]


def test_the_chances_never_hold_back_the_final_result_and_old_ones_never_stand_beside_it(poll, owner):
    def question():
        return stored_document(poll.box)["questions"][0]

    vote(poll, ["A", "B"])
    count_everything()
    assert (question()["chances"]["A"] > 0.5, question()["settled"]) == (True, False)
    for _ in range(3):
        vote(poll, ["B", "A"])
    close_poll(poll, owner)
    recount_lane(Lane.QUICK)
    assert stored_document(poll.box)["final"]
    assert "chances" not in question()
    count_everything()
    assert question()["chances"]["B"] > 0.5
    assert not question().keys() & {"settled", "more_ballots"}


def test_a_later_count_reads_only_what_is_new(poll, monkeypatch):
    vote(poll, "A")
    count_everything()
    vote(poll, "B")
    monkeypatch.delattr(counts, "read_election")
    expire_leases()
    recount_lane(Lane.QUICK)
    assert results(poll)["markov"]["winners"] == ["A", "B"]


def test_a_live_result_rests_between_counts_but_the_final_one_waits_for_nothing(poll, owner, monkeypatch):
    monkeypatch.setattr(recount, "LONGEST_REST", 60)
    monkeypatch.setattr(recount, "SHORTEST_QUICK_REST", 60)
    for ranking in "AB":
        vote(poll, ranking)
        recount_lane(Lane.QUICK)
    assert stored_document(poll.box)["ballots"] == 1
    close_poll(poll, owner)
    recount_lane(Lane.QUICK)
    assert (stored_document(poll.box)["ballots"], stored_document(poll.box)["final"]) == (2, True)


@pytest.mark.parametrize("damaged", [False, True])
def test_the_close_counts_from_nothing_and_reports_a_disagreement(poll, owner, caplog, damaged):
    vote(poll, "A")
    count_everything()
    if damaged:
        Result.objects.filter(name="quick").update(totals=dump_totals([Totals.of(profile("B", options="ABC"))]))
    close_poll(poll, owner)
    count_everything()
    assert stored_document(poll.box)["final"]
    assert results(poll)["markov"]["winners"] == ["A"]
    assert ("disagree" in caplog.text) == damaged


def test_a_ballot_that_arrives_during_a_count_leaves_the_result_stale(poll, monkeypatch):
    def count_then_vote(result, counted_box):
        vote(poll, "B")
        return counts.count_result(result, counted_box)

    vote(poll, "A")
    with monkeypatch.context() as patch:
        patch.setattr(recount, "count_result", count_then_vote)
        recount_lane(Lane.QUICK)
    document = stored_document(poll.box)
    assert (document["ballots"], document["questions"][0]["ballots"], document["current"]) == (1, 1, False)

    count_everything()
    assert stored_document(poll.box)["questions"][0]["ballots"] == 2


def test_a_worker_whose_lease_ran_out_stores_nothing(poll):
    result = poll.box.results.first()
    late, second = Lease(result), Lease(result)
    assert late.claim()
    assert not second.claim()
    expire_leases()
    assert second.claim()
    assert not late.finish(revision=99)


def test_a_passing_fault_is_retried(poll, monkeypatch):
    vote(poll, "A")
    with monkeypatch.context() as patch:
        patch.setattr(recount, "count_result", lambda *_: 1 / 0)
        count_everything()
    assert not stored_document(poll.box)["current"]
    expire_leases()
    count_everything()
    assert results(poll)["markov"]["winners"] == ["A"]


def test_database_outages_use_up_no_attempts(poll):
    def refuse_results(execute, sql, *others):
        if sql.startswith("UPDATE") and '"body"' in sql:
            raise OperationalError("database is locked")
        return execute(sql, *others)

    vote(poll, "A")
    for _ in range(MAX_ATTEMPTS + 1):
        with connection.execute_wrapper(refuse_results), pytest.raises(OperationalError), transaction.atomic():
            recount.recount(poll.box.results.get(name="quick").pk)
        poll.box.results.filter(name="quick").update(attempts=F("attempts") + 1)  # the claim, which was rolled back
    count_everything()
    assert results(poll)["markov"]["winners"] == ["A"]


def test_a_method_that_kills_its_worker_ends_as_a_failure_and_holds_nothing_back(poll, owner):
    vote(poll, "A")
    close_poll(poll, owner)
    for _ in range(MAX_ATTEMPTS):
        assert Lease(poll.box.results.get(name="plackett-luce")).claim()
        expire_leases()
    count_everything()

    document = stored_document(poll.box)
    assert "stopped its worker" in results(poll)["plackett-luce"]["error"]
    assert (document["current"], document["final"]) == (True, True)

    final_at = poll.box.results.get(name="quick").counted_at
    recount_poll(poll, owner)
    count_everything()
    assert results(poll)["plackett-luce"]["winners"] == ["A"]
    assert poll.box.results.get(name="quick").counted_at == final_at


def test_a_method_that_hangs_is_stopped(poll, settings, monkeypatch):
    recount_lane(Lane.QUICK)
    settings.COUNT_TIME_LIMIT = 0.5
    monkeypatch.setattr(recount, "count_result", lambda *_: time.sleep(600))
    recount_lane(Lane.SLOW)
    assert results(poll)["plackett-luce"] == {
        "error": "The count was stopped after 0.5 seconds.",
        "messages": {"error": {"code": "count-failed", "params": {"case": "out-of-time", "seconds": 0.5}}},
    }
    assert "error" not in results(poll)["markov"]


def test_what_decides_a_closed_poll_is_needed_first_and_boxes_belong_to_their_organisation(make_poll, owner):
    def needs():
        due = [*recount.due_recounts(Lane.QUICK), *recount.due_recounts(Lane.SLOW)]
        assert {each.owner for each in due} == {str(poll.organisation_id)}
        return {each.row.name: each.need for each in due}

    poll = make_poll("ABC", question={"official": "irv", "methods": ["irv", "plackett-luce"]})
    assert set(needs().values()) == {Need.LIVE}
    close_poll(poll, owner)
    assert needs() == {"quick": Need.FINAL, "irv": Need.FINAL, "plackett-luce": Need.AWAITED, "chances": Need.AWAITED}


def test_a_live_count_is_wanted_until_the_close_and_gives_way_while_ballots_come(poll, make_poll, owner):
    (live,), other = recount.due_recounts(Lane.QUICK), make_poll("AB")
    assert not live.gives_way()
    vote(other, "A")
    vote(poll, "A")
    assert (live.is_wanted(), live.gives_way()) == (True, True)
    close_poll(poll, owner)
    assert not live.is_wanted()


def test_a_surveys_live_result_is_near_the_full_count_and_its_final_one_is_that_count(make_poll, owner):
    def both():
        count_everything()
        offline = result_document(read_election(Box.objects.get(pk=poll.box_id)), poll.box.lot)
        return list(zip(stored_document(poll.box)["questions"], offline["questions"], strict=True))

    poll, rng = make_poll(questions=[{"options": list("ABCD")}] * counts.MANY_QUESTIONS), random.Random(0)
    for _ in range(25):
        orders = [sorted("ABCD", key=lambda key: rng.gauss(ord(key) / 4)) for _ in range(counts.MANY_QUESTIONS)]
        cast_ballot(poll, {"answers": [{"ranking": order} for order in orders]}, None)
    for live, full in both():
        assert live["results"]["markov"] == full["results"]["markov"]
        assert live["chances"] == pytest.approx(full["chances"], abs=0.06)
        rough, exact = live["results"]["plackett-luce"], full["results"]["plackett-luce"]
        assert rough["diagnostics"]["draws"] < exact["diagnostics"]["draws"] / 10
        assert rough["scores"] == pytest.approx(exact["scores"], abs=0.003)
        assert rough["p_best"] == pytest.approx(exact["p_best"], abs=0.025)
        for key, interval in exact["intervals"].items():
            assert rough["intervals"][key] == pytest.approx(interval, abs=0.012)
    close_poll(poll, owner)
    for final, full in both():
        assert final["chances"] == full["chances"]
        assert final["results"]["plackett-luce"]["p_best"] == full["results"]["plackett-luce"]["p_best"]


def test_a_batch_counts_all_at_once_or_not_at_all(poll, owner):
    batch, pile = Batch.objects.create(box=poll.box), Pile()
    pile.add(pack({0: Ballot([[2]])}), count=10**9)
    box.add_to_batch(batch, pile)
    vote(poll, "A")
    count_everything()
    assert stored_document(poll.box)["questions"][0]["ballots"] == 1

    box.publish_batch(batch, 10**9)
    count_everything()
    assert stored_document(poll.box)["questions"][0]["pairwise"][2][1] == 10**9

    close_poll(poll, owner)
    with pytest.raises(box.BoxClosedError):
        box.publish_batch(Batch.objects.create(box=poll.box), 1)
