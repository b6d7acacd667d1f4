"""A seat is filled again from the same ballots, as a further edition that `verify` checks."""

import json
from copy import deepcopy

import pytest
from click.testing import CliRunner
from django.urls import reverse

from accounts.refusals import Conflict
from polls.core.erasure import erase_personal_data
from polls.core.lifecycle import open_poll
from polls.elections.countbacks import make_due_countbacks
from polls.elections.mail.delivery import deliver_waiting
from polls.elections.records import record_of
from rankwell.cli import main
from tallying.engine.document import count_all
from tallying.record.file import election_in
from tests.fixtures.accounts import client_of
from tests.fixtures.elections import finish, paste_roll, vote_by_codes
from tests.fixtures.people import api_client

# A and B are elected. Without A, a fresh count would elect C and D, and so unseat B.
RANKINGS = ["A>C"] * 3 + ["A>D"] * 2 + ["B"] * 4 + ["C"] * 3 + ["D"] * 3 + ["E>A"]
A_LEAVES = {"reason": "vacancy", "leaving": ["A"]}


@pytest.fixture
def closed(make_poll):
    def close(rankings=RANKINGS, options="ABCDE", question=None, roll="", **fields):
        question = {"seats": 2, "rulebook": "scottish-stv"} if question is None else question
        poll = make_poll(options, access="roll", question=question, **fields)
        if roll:
            paste_roll(poll, roll)
        vote_by_codes(poll, *rankings)
        finish(poll)
        return poll

    return close


@pytest.fixture
def ask(owner):
    return lambda poll, **order: api_client(owner).post(f"/api/v1/polls/{poll.pk}/countbacks/", A_LEAVES | order)


@pytest.fixture
def verify(tmp_path):
    def run(record, first=None):
        (tmp_path / "record").write_bytes(record if isinstance(record, bytes) else json.dumps(record).encode())
        (tmp_path / "first").write_bytes(first or b"")
        arguments = ["verify", str(tmp_path / "record"), *(["--first", str(tmp_path / "first")] if first else [])]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    return run


def official(document):
    question = document["questions"][0]
    return question["results"][question["official"]]


def test_a_sitting_member_keeps_the_seat_and_the_first_edition_stands(closed, ask, owner, verify):
    poll, api = closed(), api_client(owner)
    base = f"/api/v1/polls/{poll.pk}"
    first, results = api.get(f"{base}/record/").getvalue(), api.get(f"{base}/results/").json()
    assert set(official(results)["winners"]) == {"A", "B"}
    afresh = json.loads(first)
    afresh["questions"][0]["settings"]["withdrawn"] = ["A"]
    assert set(official(count_all(election_in(afresh), poll.box.lot))["winners"]) == {"C", "D"}

    erase_personal_data(poll, owner)
    made = ask(poll).json()
    assert (made["edition"], made["sitting"], made["elected"]) == (2, ["B"], ["C"])
    assert api_client().get(f"{base}/countbacks/").json() == [made]
    assert (api.get(f"{base}/record/").getvalue(), api.get(f"{base}/results/").json()) == (first, results)
    assert [each.get("recounted") for each in api.get(f"{base}/terms/").json()["records"]] == [None, 0]
    checked = verify(api.get(f"{base}/record/?edition=2").getvalue(), first)
    assert (checked.exit_code, "“C” is elected by countback" in checked.output) == (0, True), checked.output

    again = ask(poll, reason="disqualification", leaving=["B"], unavailable=["D"]).json()
    assert (again["edition"], again["sitting"], again["elected"]) == (3, ["C"], ["E"])
    assert verify(poll.records.last().file, first).exit_code == 0


@pytest.mark.parametrize("rulebook", ["meek", "ers97", "instant-runoff", "kubernetes", "civs", "debian"])
def test_every_ranked_rulebook_counts_back(closed, ask, verify, rulebook):
    rankings = ["A>B>C>D>N"] * 5 + ["B>A>C>D>N"] * 4 + ["C>B>A>D>N"]
    poll = closed(rankings, "ABCDN", {"seats": 2, "rulebook": rulebook})
    made = ask(poll).json()
    assert (made["sitting"], made["elected"]) == (["B"], ["C"])
    assert verify(poll.records.last().file, record_of(poll).file).exit_code == 0


def test_a_countback_can_leave_the_seat_vacant(closed, ask):
    poll = closed(["A>RON>B"] * 3 + ["B>A"], ["A", "B", "RON"], {"rulebook": "instant-runoff"})
    made = ask(poll).json()
    assert (made["elected"], official(made["result"])["vacant"]) == ([], 1)


@pytest.mark.parametrize("rulebook", ["scottish-stv", "civs"])
def test_a_winner_whom_nobody_can_replace_is_disqualified_all_the_same(closed, ask, owner, verify, rulebook):
    poll = closed(["A>B", "A>B", "B>A"], "AB", {"seats": 2, "rulebook": rulebook})
    address = reverse("new_countback", args=[poll.pk])
    assert "the seat will stay vacant" in client_of(owner).get(address).text
    form = {"q0": "", "q0-leaving": "A", "q0-reason": "disqualification"}
    page = client_of(owner).post(address, form, follow=True).text
    assert all(each in page for each in ("elects nobody new", "“B” keeps a seat", "1 seat stays vacant"))
    last = ask(poll, leaving=["B"]).json()
    assert (last["sitting"], last["elected"], official(last["result"])["vacant"]) == ([], [], 2)
    assert verify(poll.records.last().file, record_of(poll).file).exit_code == 0


def test_a_reserved_seat_stays_vacant_when_its_only_candidate_leaves(closed, ask):
    made = ask(closed(question={"seats": 2, "settings": {"groups": {"A": "Youth"}, "min_seats": {"Youth": 1}}})).json()
    assert (made["sitting"], made["elected"], official(made["result"])["vacant"]) == (["B"], [], 1)


@pytest.mark.parametrize("rulebook", ["scottish-stv", "meek", "ers97"])
def test_a_seat_that_the_voters_left_vacant_is_not_filled_with_the_leavers(closed, ask, verify, rulebook):
    """Without A, both C and D have more votes than RON."""
    rankings = ["A>C"] * 6 + ["A>D"] * 4 + ["B"] * 10 + ["RON"] * 7 + ["C"] * 4 + ["D"] * 4
    poll = closed(rankings, [*"ABCD", "RON"], {"seats": 3, "rulebook": rulebook})
    first = official(record_of(poll).summary["result"])
    assert (set(first["winners"]), first["vacant"]) == ({"A", "B"}, 1)
    made = ask(poll).json()
    assert (made["sitting"], made["elected"], official(made["result"])["vacant"]) == (["B"], ["C"], 1)
    assert "a countback fills no seat that was already vacant" in str(official(made["result"])["notes"])
    assert verify(poll.records.last().file, record_of(poll).file).exit_code == 0


def test_of_those_who_tied_for_one_office_only_the_lots_choice_holds_it(closed, ask):
    poll = closed(["A>B", "B>A"] * 2, "ABC", {})
    drawn, other = official(record_of(poll).summary["result"])["lot"][0]["order"]
    assert "holds no seat" in ask(poll, leaving=[other]).json()["detail"]
    assert ask(poll, leaving=[drawn]).json()["elected"] == [other]


def test_what_cannot_be_counted_back_is_refused_and_leaves_no_trace(closed, ask, make_poll):
    poll = closed()
    for refused, cause in [
        (ask(poll, leaving=["C"]), "holds no seat"),
        (ask(poll, leaving=[]), "at least one"),
        (ask(poll, unavailable=["B"]), "not one of the candidates"),
        (ask(poll, question=1), "fills no seats"),
        (ask(closed(["A", "B", "A"], quorum=9)), "quorum"),
        (ask(make_poll("AB")), "when the poll closes"),
    ]:
        assert refused.status_code in (400, 409)
        assert cause in refused.json()["detail"]
    assert (poll.records.count(), poll.events.last().step) == (1, "closed")


def test_verify_notices_a_countback_that_is_not_what_it_says(closed, ask, verify):
    poll = closed()
    ask(poll)
    first, honest = record_of(poll).file, json.loads(poll.records.last().file)

    def altered(**settings):
        """With a result that fits the altered settings, so that only the countback's own checks can object."""
        record = deepcopy(honest)
        record["questions"][0]["settings"] |= settings
        record["result"] |= count_all(election_in(record), poll.box.lot)
        return record

    assert verify(altered()).exit_code == 0
    for record, cause in [
        (altered(sitting=["E"]), "protects or passes over"),
        (altered(withdrawn=["A", "C"]), "protects or passes over"),
        (altered(refilled=2), "protects or passes over"),
        (altered(seats=3), "seats is not the one that was published"),
        (honest | {"countback": honest["countback"] | {"elected": ["D"]}}, "newly elected"),
        (honest | {"history": honest["history"][:-1]}, "history shows"),
    ]:
        checked = verify(record)
        assert (checked.exit_code, cause in " ".join(checked.output.split())) == (1, True), checked.output
    other = deepcopy(honest)
    other["trackers"][0] = "0" * 64
    assert "differ from those of the first" in verify(other, first).output
    assert "not a countback of" in verify(honest, record_of(closed()).file).output


def test_pages_and_mail_say_what_the_edition_is(closed, owner, client, smtp):
    poll = closed(roll="ann@example.org")
    first = record_of(poll)
    deliver_waiting()
    form = {"q0": "", "q0-leaving": "A", "q0-reason": "disqualification"}
    page = client_of(owner).post(reverse("new_countback", args=[poll.pk]), form, follow=True).text
    second = poll.records.last()
    deliver_waiting()
    (mail,) = smtp.to("ann@example.org", "Countback")
    certificate = client.get(reverse("countback_certificate", args=[poll.pk, 2])).text
    for text in (page, certificate, mail.get_content()):
        assert all(each in text for each in ("“C” is elected by countback", "“B” keeps a seat", second.sha256))
    assert "“C” is elected" in client.get(reverse("countback_sheet", args=[poll.pk, 2])).text
    assert first.sha256 in certificate
    assert first.sha256 in mail.get_content()
    for name in ("results", "certificate"):
        assert "“A” was disqualified" in client.get(reverse(name, args=[poll.pk])).text
    assert "Edition 2: question 1, after a disqualification" in client.get(reverse("record", args=[poll.pk])).text


def test_the_history_of_a_hidden_result_names_no_winner(closed, ask, client):
    poll = closed(["Alder>Birch"] * 3, ["Alder", "Birch"], {}, results="organisers")
    assert ask(poll, leaving=["Alder"]).json()["elected"] == ["Birch"]
    for address in (reverse("record", args=[poll.pk]), reverse("api:terms", args=[poll.pk])):
        assert "ountback" in client.get(address).text
        assert "Alder" not in client.get(address).text


def test_a_worker_makes_a_large_polls_countback_and_then_it_cannot_reopen(closed, ask, verify, monkeypatch):
    poll = closed(secret=False)
    monkeypatch.setattr("polls.elections.countbacks.MAX_BALLOTS_ON_REQUEST", 3)
    assert [ask(poll).status_code, ask(poll).status_code] == [202, 409]
    for _ in range(2):
        with pytest.raises(Conflict, match="after a countback"):
            open_poll(poll, None)
        make_due_countbacks()
    assert poll.records.count() == 2
    assert verify(poll.records.last().file).exit_code == 0


def test_a_countback_takes_the_close_from_its_record_but_verify_counts_it_again(closed, ask, verify, monkeypatch):
    poll, counts = closed(), []
    monkeypatch.setattr("tallying.record.countback.count_all", lambda *given: counts.append(1) or count_all(*given))
    assert (ask(poll).json()["elected"], len(counts)) == (["C"], 1)
    assert (verify(poll.records.last().file).exit_code, len(counts)) == (0, 3)
