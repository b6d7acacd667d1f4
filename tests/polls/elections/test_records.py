"""The terms, the record, its offline recount, and erasure."""

import hashlib
import json
import random
from itertools import permutations

import pytest
from click.testing import CliRunner
from django.apps import apps

from accounts.refusals import Conflict, Invalid
from polls.core.drafting import update_poll
from polls.core.lifecycle import close_poll, open_poll
from polls.core.voting import cast_ballot
from polls.core.withdrawal import withdraw_option
from polls.elections import demo as elections
from polls.elections.records import due_records, lists_tracker, publish_due_records, record_of
from polls.elections.roll.handouts import download_links, replace_code
from polls.elections.roll.voters import revoke_voter
from polls.models.record import DueRecord
from rankwell.cli import main
from tallying.box import add_to_batch, publish_batch
from tallying.box.packing import Pile, pack
from tallying.box.snapshot import read_pile
from tallying.engine import Ballot
from tallying.models import Batch, Box
from tallying.recount.stale import recount
from tests.fixtures.elections import ABC, codes_for, finish, paste_roll, vote_by_codes
from tests.fixtures.people import api_client, count_everything, vote
from workqueue.attempts import MAX_ATTEMPTS

RANKINGS = ["A>B>C", "B>C>A", "A>B>C", "C=B"]


@pytest.fixture
def verify(tmp_path):
    def run(data):
        (tmp_path / "record.json").write_bytes(data)
        result = CliRunner().invoke(main, ["verify", str(tmp_path / "record.json")], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(data)

    return run


def get(poll, path, user=None):
    return api_client(user).get(f"/api/v1/polls/{poll.pk}/{path}")


def test_the_commitment_is_public_at_the_opening_and_the_lot_at_the_close(make_poll, owner):
    poll = make_poll(ABC, access="roll", opened=False, question={"official": "schulze"})
    assert get(poll, "terms/").status_code == 409
    open_poll(poll, None)
    before = get(poll, "terms/").json()
    assert (before["questions"][0]["official"], before["lot"]["value"]) == ("schulze", None)
    assert poll.box.lot not in get(poll, "terms/").text + get(poll, "", owner).text

    close_poll(poll, None)
    lot = get(poll, "terms/").json()["lot"]["value"]
    assert hashlib.sha256(lot.encode()).hexdigest() == before["lot"]["commitment"]


def test_the_record_holds_the_result_and_never_changes(make_poll, owner, verify, monkeypatch):
    poll = make_poll(ABC, access="roll", quorum=2)
    casts = vote_by_codes(poll, *RANKINGS)
    finish(poll)
    publish_due_records()
    data = get(poll, "record/", owner).getvalue()

    record = verify(data)
    assert record["result"] == get(poll, "results/").json()
    assert record["trackers"] == sorted(cast.tracker for cast in casts)
    assert {"count": 2, "ranking": [["A"], ["B"], ["C"]]} in record["questions"][0]["ballots"]
    roll = {"voters": 4, "eligible": 4, "voted": 4, "handed_out": 4, "revoked": 0}
    assert record["turnout"] == {"cast": 4, "imported": 0} | roll
    assert get(poll, "terms/").json()["records"] == [{"edition": 1, "sha256": hashlib.sha256(data).hexdigest()}]

    monkeypatch.setattr("polls.elections.records.version", lambda _: "99.0")
    monkeypatch.setattr("tallying.recount.stale.count_result", None)
    api_client(owner).post(f"/api/v1/polls/{poll.pk}/recount/")
    count_everything()
    assert get(poll, "record/", owner).getvalue() == data
    assert get(poll, "results/").json() == record["result"]


def test_the_record_is_there_once_the_result_is_final_and_holds_no_stale_method(make_poll, owner, verify):
    poll = make_poll(ABC)
    vote(poll, "A>B")
    count_everything()
    vote(poll, "C>B")
    assert get(poll, "record/", owner).json()["code"] == "not_closed"
    close_poll(poll, None)
    assert get(poll, "record/", owner).json()["code"] == "not_final"

    recount(poll.box.results.get(name="quick").pk)
    assert get(poll, "results/").json()["final"]
    (question,) = verify(get(poll, "record/", owner).getvalue())["result"]["questions"]
    assert (list(question["results"]), question["pending"]) == (["markov"], ["plackett-luce"])


@pytest.mark.parametrize(("fields", "public"), [({}, 403), ({"public_ballots": True}, 200)])
def test_who_may_have_the_rankings(make_poll, observer, stranger, client, fields, public):
    poll = make_poll(ABC, access="roll", **fields)
    vote_by_codes(poll, *RANKINGS)
    finish(poll)
    assert [get(poll, "record/", user).status_code for user in (observer, stranger, None)] == [200, public, public]
    assert get(poll, "record/?edition=1").status_code == client.get(f"/p/{poll.pk}/record/1/").status_code == public


def test_rankings_that_were_promised_cannot_be_hidden_afterwards(make_poll, owner):
    with pytest.raises(Invalid, match="are published"):
        make_poll(access="roll", public_ballots=True, results="organisers")
    poll = make_poll(ABC, access="roll", public_ballots=True)
    vote_by_codes(poll, *RANKINGS)
    finish(poll)
    changes = ({"results": "organisers"}, {"public_ballots": False})
    answers = [api_client(owner).patch(f"/api/v1/polls/{poll.pk}/", change) for change in changes]
    assert [answer.json()["code"] for answer in answers] == ["results_are_public", "frozen"]
    assert get(poll, "record/").status_code == 200


def test_what_organisers_change_during_the_vote_is_on_the_certificate(make_poll, client, verify):
    poll = make_poll(ABC, access="roll", opened=False, title="Who shall stay?")
    codes_for(poll, 2)
    open_poll(poll, None)
    update_poll(poll, None, {"title": "Who shall go?"})
    revoke_voter(poll, None, 1)
    vote_by_codes(poll, *RANKINGS)
    finish(poll)

    opened, reworded, _closed = verify(record_of(poll).file)["history"]
    assert (opened["voters"], reworded["was"]) == (2, {"title": "Who shall stay?"})
    page = client.get(f"/p/{poll.pk}/certificate/").text
    for text in ("Added after the opening</dt><dd>4<", "Revoked</dt><dd>1<", "Who shall stay?"):
        assert text in page


def test_no_order_of_secret_ballots_follows_the_trackers(make_poll):
    """Otherwise whoever learnt a voter's tracker could count down the record, or an export, to their ballot."""
    rankings, orders = [">".join(order) for order in permutations(ABC)], set()
    for _ in range(3):
        poll = make_poll(ABC, access="roll")
        vote_by_codes(poll, *rankings)
        finish(poll)
        orders.add((bytes(read_pile(poll.box).answers), repr(json.loads(record_of(poll).file)["questions"])))
    assert len(orders) == 1


def test_a_voter_finds_their_tracker_without_seeing_the_rankings(make_poll):
    poll = make_poll(ABC, access="roll")
    tracker = vote_by_codes(poll, *RANKINGS)[0].tracker

    def look_for(typed):
        return api_client().post(f"/api/v1/polls/{poll.pk}/trackers/", {"tracker": typed}).json()

    assert look_for(tracker) == {"found": True, "record_sha256": None}
    finish(poll)
    sha256 = record_of(poll).sha256
    assert look_for(f" {tracker[:8].upper()} {tracker[8:]}") == {"found": True, "record_sha256": sha256}
    assert not look_for(poll.box.lot)["found"]
    assert look_for("short")["code"] == "invalid_tracker"


def test_reopening_keeps_the_lot_and_the_earlier_record(make_poll, owner, verify):
    poll = make_poll(ABC, access="roll", secret=False)
    vote_by_codes(poll, "A>B")
    finish(poll)
    first = get(poll, "record/", owner).getvalue()
    open_poll(poll, None)
    assert get(poll, "record/", owner).status_code == 409
    vote_by_codes(poll, "B>A")
    finish(poll)

    second = verify(get(poll, "record/", owner).getvalue())
    assert second["supersedes"] == [hashlib.sha256(first).hexdigest()]
    assert second["lot"] == json.loads(first)["lot"]
    assert [event["step"] for event in second["history"]] == ["opened", "closed", "reopened", "closed"]
    assert get(poll, "record/?edition=1", owner).getvalue() == first
    assert [get(poll, f"record/?edition={each}", owner).status_code for each in (3, "x", 10**30)] == [404, 400, 400]


def test_a_lot_swapped_after_the_opening_is_caught(make_poll, verify):
    poll = make_poll(ABC)
    Box.objects.filter(pk=poll.box_id).update(lot="0" * 64)
    finish(poll)
    with pytest.raises(AssertionError, match="does not fit the commitment"):
        verify(record_of(poll).file)


def test_a_withdrawn_option_is_on_no_ballot_in_the_record(make_poll, verify):
    poll = make_poll(ABC, access="roll")
    vote_by_codes(poll, "A>B>C", "B>A>C", "A=B>C", "A>C>B")
    withdraw_option(poll, None, 0, "B")
    vote_by_codes(poll, "A>C")
    finish(poll)
    record = verify(record_of(poll).file)
    assert record["questions"][0]["ballots"] == [{"count": 5, "ranking": [["A"], ["C"]]}]
    assert record["history"][1]["option"] == "B"


RANKED_METHODS = (
    "markov plackett-luce thurstone mallows condorcet-model kemeny plurality borda irv schulze ranked-pairs"
)


@pytest.mark.parametrize(
    ("fields", "answer"),
    [
        ({"question": {"methods": RANKED_METHODS.split(), "official": "plackett-luce"}}, "ranking"),
        ({"question": {"seats": 2, "unranked": "unknown"}}, "ranking"),
        ({"question": {"answer": "points"}}, "points"),
        ({"kind": "rating"}, "ratings"),
        ({"kind": "budget", "question": {"budget": "100.00"}}, "ranking"),
    ],
    ids=["every method", "seats", "points", "ratings", "budget"],
)
def test_polls_of_each_shape_verify(make_poll, verify, fields, answer):
    poll, draw = make_poll([*ABC, "D"], **fields), random.Random(0)
    for _ in range(12):
        keys = draw.sample([*ABC, "D"], draw.randint(0, 4))
        given = keys if answer == "ranking" else {key: draw.randint(1, 5) for key in keys}
        cast_ballot(poll, {"answers": [{answer: given}]})
    finish(poll)
    results = verify(record_of(poll).file)["result"]["questions"][0]["results"]
    assert not any("error" in result for result in results.values())


@pytest.mark.parametrize(
    ("fields", "words"),
    [({}, ["A, B, C tie, and the lot picks"]), ({"kind": "budget", "question": {"budget": "100"}}, ["33.34", "33.33"])],
)
def test_verify_says_what_the_lot_decided(make_poll, tmp_path, fields, words):
    poll = make_poll(ABC, access="roll", **fields)
    vote_by_codes(poll, "A>B>C", "B>C>A", "C>A>B")
    finish(poll)
    (tmp_path / "record.json").write_bytes(record_of(poll).file)
    output = CliRunner().invoke(main, ["verify", str(tmp_path / "record.json")]).output
    assert all(each in output for each in words), output


def test_anyone_can_verify_the_simulated_election(organisation, verify):
    (poll,) = elections.add(organisation)
    recount(poll.box.results.get(name="quick").pk)
    for result in poll.box.results.filter(name__in=["schulze", "stv"]):
        recount(result.pk)
    record = verify(get(poll, "record/").getvalue())
    assert (record["poll"]["secret"], record["result"]["quorum"]["met"]) == (True, True)
    assert [question["blank"] for question in record["result"]["questions"]] == [0, elections.ABSTAINING]


def test_erasing_leaves_no_name_anywhere_and_the_record_stands(make_poll, owner, verify):
    poll, other = (make_poll(ABC, access="roll", secret=False) for _ in range(2))
    paste_roll(poll, "email,name,weight\nann@private.example,Ann Private,2.5\nbo@private.example,,1")
    paste_roll(other, "cy@example.org")
    vote(poll, "A>B", code=download_links(poll, owner)[0].code)
    vote(poll, "B>A", code=replace_code(poll, owner, 2).code)
    batch, pile = Batch.objects.create(box=poll.box), Pile()
    pile.add(pack({0: Ballot([[2]])}), 3, 1.0, "Di Private")
    add_to_batch(batch, pile)
    publish_batch(batch, 3)

    def tables_with_names():
        return {
            model.__name__
            for model in apps.get_models()
            if "private" in repr(list(model._base_manager.values())).lower()
        }

    def erase():
        return api_client(owner).post(f"/api/v1/polls/{poll.pk}/erase/").status_code

    assert tables_with_names() == {"Voter", "Ballot", "BatchPiece"}
    assert erase() == 409
    finish(poll)
    result = get(poll, "results/").json()
    assert [erase(), erase()] == [204, 204]

    assert tables_with_names() == set()
    assert other.voters.count() == 1
    data = get(poll, "record/", owner).getvalue()
    assert b"private" not in data.lower()
    assert verify(data)["result"] == result == get(poll, "results/").json()
    assert json.loads(data)["turnout"].items() >= {"cast": 2, "imported": 3, "voters": 2, "voted": 2}.items()
    assert json.loads(data)["poll"]["weighted"]
    with pytest.raises(Conflict, match="erased"):
        open_poll(poll, None)


def test_a_large_polls_record_is_made_by_a_worker_in_pieces(make_poll, owner, verify, monkeypatch):
    for name, value in (("polls.elections.records.MAX_BALLOTS_ON_REQUEST", 3), ("polls.models.record.PIECE", 50)):
        monkeypatch.setattr(name, value)
    monkeypatch.setattr("tallying.record.file.ITEMS_IN_A_PIECE", 2)
    poll = make_poll([*ABC, "trackers"])
    trackers = [vote(poll, ranking).tracker for ranking in RANKINGS]
    finish(poll)
    assert get(poll, "record/", owner).json()["code"] == "not_final"

    publish_due_records()
    data = get(poll, "record/", owner).getvalue()
    assert verify(data)["trackers"] == sorted(trackers)
    assert lists_tracker(poll, trackers[0]) == {"found": True, "record_sha256": hashlib.sha256(data).hexdigest()}
    assert not lists_tracker(poll, poll.box.lot)["found"]


def test_a_record_that_keeps_failing_says_why_holds_up_no_other_and_is_made_later(make_poll, owner, monkeypatch):
    monkeypatch.setattr("polls.elections.records.MAX_BALLOTS_ON_REQUEST", 0)
    broken, sound = make_poll(ABC), make_poll(ABC)
    for poll in (broken, sound):
        vote(poll, "A")
        finish(poll)
    with monkeypatch.context() as patch:
        patch.setattr("polls.elections.records.history_of", lambda poll: 1 / 0 if poll == broken else [])
        for _attempt in range(MAX_ATTEMPTS):
            assert "being made" in get(broken, "record/", owner).json()["detail"]
            DueRecord.objects.update(leased_until=None)
            publish_due_records()
            assert sound.records.exists()
    publish_due_records()
    assert "failed with ZeroDivisionError" in get(broken, "record/", owner).json()["detail"]

    DueRecord.objects.update(leased_until=None)
    publish_due_records()
    assert (get(broken, "record/", owner).status_code, DueRecord.objects.count()) == (200, 0)


def test_a_poll_whose_official_count_failed_does_not_keep_the_workers_awake(make_poll, monkeypatch):
    monkeypatch.setattr("polls.elections.records.MAX_BALLOTS_ON_REQUEST", 0)
    poll = make_poll(ABC)
    vote(poll, "A")
    finish(poll)
    poll.box.results.filter(name="quick").update(error="It failed.", body="")
    assert due_records() == [poll]
    publish_due_records()
    assert (due_records(), poll.records.count()) == ([], 0)
