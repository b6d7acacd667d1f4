"""A city's vote: ballots that fit the budget, categories, pots by district, and terms that hold from the opening."""

import json
from importlib.metadata import version

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from accounts.refusals import Conflict, Invalid
from polls.budgets.what_ifs import ask_what_if, count_what_ifs
from polls.core.drafting import create_poll, describe_poll, update_poll
from polls.core.lifecycle import close_poll, open_poll
from polls.core.voting import cast_ballot
from polls.core.withdrawal import withdraw_option
from polls.elections.records import record_of
from polls.elections.roll.corrections import correct_voter
from polls.elections.roll.reading import read_pasted
from polls.elections.roll.voters import add_voters
from polls.files.importing.starting import start_import
from polls.models import Poll
from tallying.record import read_record
from tallying.record.checking import mismatches
from tallying.recount.results import stored_document
from tests.fixtures.accounts import client_of
from tests.fixtures.budgets import PROJECTS, budget_poll, counted, with_ballots
from tests.fixtures.people import api_client, count_everything
from tests.support import DATA, needs_data

TICKS = {"budget": "100", "answer": "approval"}


@pytest.fixture
def api(owner):
    return api_client(owner)


def ticks(*chosen):
    """An answer for each pot, with a letter for each project."""
    return {"answers": [keys if keys is None else {"ranking": [list(keys)] if keys else []} for keys in chosen]}


def city(organisation, **fields):
    pots = [TICKS | {"options": PROJECTS, "district": district} for district in ("", "North", "South")]
    return create_poll(organisation, None, {"title": "City", "kind": "budget", "questions": pots, **fields})


def enrolled(poll, *districts):
    table = "\n".join(["name,ward", *(f"Voter {number},{each}" for number, each in enumerate(districts))])
    return [slip.code for slip in add_voters(poll, None, read_pasted(table), with_slips=True).slips]


def funded(poll):
    count_everything()
    poll.box.refresh_from_db()
    return [sorted(each["results"]["greedy"]["winners"]) for each in stored_document(poll.box)["questions"]]


def imported(poll, data, name="city.pb"):
    start_import(poll, None, SimpleUploadedFile(name, data))
    return Poll.objects.get(pk=poll.pk)


def verified(poll):
    record = read_record(record_of(poll).file)
    assert mismatches(record, version("rankwell")) == []
    return record


@pytest.mark.parametrize(
    ("answer", "fits", "too_dear"),
    [
        ("approval", {"ranking": [["A", "B"]]}, {"ranking": [["A", "B", "C"]]}),
        ("ranking", {"ranking": ["B", "A"]}, {"ranking": ["C", "B", "A"]}),
        ("points", {"points": {"A": 1, "B": 1, "D": 0}}, {"points": {"A": 1, "B": 1, "C": 1}}),
    ],
)
def test_the_server_takes_only_ballots_that_fit_the_budget(api, organisation, answer, fits, too_dear):
    poll = budget_poll(organisation, PROJECTS, TICKS | {"answer": answer, "within_budget": True}, currency="EUR")
    refused, taken = (api.post(f"/api/v1/polls/{poll.pk}/ballots/", {"answers": [each]}) for each in (too_dear, fits))
    assert (refused.status_code, refused.data["code"], taken.status_code) == (400, "over_budget", 201)
    assert "€30.00 more than the budget" in refused.data["detail"]


def test_without_a_script_the_page_says_what_is_left_and_lists_a_category(client, organisation):
    options = [
        each | {"category": category}
        for each, category in zip(PROJECTS, ["Parks, Youth", "Youth", "", ""], strict=True)
    ]
    address = budget_poll(organisation, options, TICKS | {"within_budget": True}).vote_url
    page = client.post(address, {"step": "review", "q0-0": "on", "q0-category": "Youth"}).text
    assert ("Budget left: 40.00." in page, "2 options match “Youth”" in page) == (True, True)


@pytest.mark.parametrize(
    "question",
    [{"options": ["A", "B"], "district": "North"}, {"options": ["A", "B"], "budget": "9", "within_budget": True}],
)
def test_terms_that_the_count_would_ignore_are_refused(api, question):
    assert api.post("/api/v1/polls/", {"title": "T", "questions": [question]}).data["code"] == "invalid_budget"


def test_a_ballot_answers_the_pots_of_one_district(organisation):
    open_poll(poll := city(organisation), None)
    for ballot in (ticks("A", "B", None), ticks("A", "", "C"), ticks("A", None, None)):
        cast_ballot(poll, ballot)
    with pytest.raises(Invalid, match="Only the voters of “South”"):
        cast_ballot(poll, ticks("A", "A", "A"))
    assert funded(poll) == [["A"], ["B"], ["C"]]


def test_a_voter_with_the_link_chooses_a_district_and_can_move_their_vote(client, organisation):
    open_poll(poll := city(organisation), None)
    assert 'name="q0-0"' not in client.get(poll.vote_url).text
    assert "Choose your district first" in client.post(poll.vote_url, {"step": "cast", "q0-0": "on"}).text
    page = client.post(poll.vote_url, {"step": "review", "district": "South"}).text
    assert [f'name="q{pot}-0"' in page for pot in range(3)] == [True, False, True]
    answers = {"step": "cast", "q0-0": "on", "q1-1": "on", "q2-2": "on"}
    assert "North" not in client.post(poll.vote_url, answers | {"district": "South"}, follow=True).text
    assert funded(poll) == [["A"], [], ["C"]]
    assert '<option value="South" selected>' in client.post(poll.vote_url, {"step": "change"}).text
    client.post(poll.vote_url, answers | {"district": "North"})
    assert funded(poll) == [["A"], ["B"], []]
    client.post(poll.vote_url, answers | {"district": " "})
    assert funded(poll) == [["A"], [], []]


def test_the_roll_gives_the_district_where_it_has_one(client, organisation):
    poll = city(organisation, access="roll", secret=False)
    north, south, free, elsewhere = enrolled(poll, "NORTH", "South", "", "Docks")
    open_poll(poll, None)
    for code, ballot in ((north, ticks("A", "", "C")), (elsewhere, ticks("A", "B", ""))):
        with pytest.raises(Invalid, match="Only the voters of"):
            cast_ballot(poll, ballot, code)
    forged = {"step": "cast", "code": north, "district": "South", "q0-0": "on", "q1-1": "on", "q2-0": "on"}
    assert "Your vote is counted" in client.post(poll.vote_url, forged).text
    cast_ballot(poll, ticks("A", None, "C"), free)
    correct_voter(poll, None, 2, {"district": "North"})
    cast_ballot(poll, ticks("A", "B", None), south)
    assert funded(poll) == [["A"], ["B"], ["C"]]
    with pytest.raises(Conflict, match="has voted"):
        correct_voter(poll, None, 2, {"district": "South"})


def test_a_roll_that_calls_the_districts_by_other_names_is_refused_at_the_opening(client, owner, organisation):
    enrolled(poll := city(organisation, access="roll"), "North", "Sth")
    with pytest.raises(Invalid, match=r"voters in “Sth”, for which there is no pot, and none in “South”"):
        open_poll(poll, None)
    client.force_login(owner)
    assert "1 voter on the roll is in “Sth”" in client.get(reverse("manage", args=[poll.pk])).text


def test_a_secret_pot_that_too_few_answered_gives_nobody_away(client, owner, organisation):
    codes = enrolled(poll := city(organisation, access="roll"), "North", "North", "North", "South", "South")
    warning = "counted only if at least 3 voters of the district answer it"
    assert warning in client_of(owner).get(reverse("manage", args=[poll.pk])).text
    open_poll(poll, None)
    assert warning in client.post(poll.vote_url, {"code": codes[0]}).text
    for code, ballot in zip(codes, [ticks("A", "B", None)] * 3 + [ticks("A", None, "C")] * 2, strict=True):
        cast_ballot(poll, ballot, code)
    close_poll(poll, None)
    assert funded(poll) == [["A"], ["B"], []]
    assert verified(poll)["questions"][2]["ballots"] == [{"count": 5, "ranking": []}]
    client.force_login(owner)
    assert "Fewer than 3 voters of this district" in client.get(reverse("certificate", args=[poll.pk])).text


def test_the_terms_are_on_the_ballot_in_the_record_on_the_certificate_and_in_a_what_if(client, owner, organisation):
    terms = {"threshold": 2, "misfit": "poznan", "exclusive": [["A", "C", "D"]]}
    poll = budget_poll(organisation, PROJECTS, TICKS | {"budget": "95", "settings": terms})
    with_ballots(poll, ["A=B=C", "A=B=C", "A=C", "A"])
    with pytest.raises(Conflict, match="cannot change"):
        update_poll(poll, None, {"questions": [TICKS | {"options": PROJECTS}]})
    withdraw_option(poll, None, 0, "D")
    said = ["needs 2 or more", "Only one of “A” and “C”", "four fifths"]
    assert all(each in client.get(poll.vote_url).text for each in said)
    close_poll(poll, None)
    result = counted(poll)["greedy"]
    assert (result["winners"], result["overspent"], result["unspent"]) == (["A", "B"], 500, 0)
    assert verified(poll)["questions"][0]["settings"].items() >= (terms | {"exclusive": [["A", "C"]]}).items()
    client.force_login(owner)
    certificate = client.get(reverse("certificate", args=[poll.pk])).text
    assert all(each in certificate for each in [*said, "5.00 comes from a reserve"])
    sheet = client.get(f"{poll.results_url}1/greedy-2.csv").getvalue().decode()
    assert "C,3,30,Excluded by “A”,35" in sheet

    what_if = ask_what_if(poll, None, {"budget": "91"})
    count_what_ifs()
    what_if.refresh_from_db()
    assert what_if.counted["result"]["questions"][0]["results"]["greedy"]["winners"] == ["A"]


@needs_data
@pytest.mark.parametrize("name", ["Gdynia_2022_Babie_Doly__small", "Poznan_2026_4_large", "Warszawa_2022_Bemowo"])
def test_an_imported_city_gets_its_official_outcome_and_so_does_its_export(api, organisation, name):
    name = f"Poland_{name}.pb"
    data, official = (
        (DATA / "rulebooks" / name).read_bytes(),
        json.loads((DATA / "rulebooks/expected.json").read_text()),
    )
    first = imported(create_poll(organisation, None, {"title": "First"}), data)
    assert funded(first) == [sorted(official[name]["winners"])]
    again = api.get(f"/api/v1/polls/{first.pk}/exports/pabulib/").getvalue()
    second = imported(create_poll(organisation, None, {"title": "Second"}), again)
    assert describe_poll(second)["questions"] == describe_poll(first)["questions"]
    assert first.questions.get().options.exclude(category="").exists() == ("Warszawa" in name)


def test_imported_ballots_keep_the_rules_of_the_ballot(organisation):
    poll = budget_poll(organisation, PROJECTS, TICKS | {"within_budget": True}, opened=False)
    failed = start_import(poll, None, SimpleUploadedFile("paper.txt", b"A=B\nA=B=C\n"))
    assert "Ballot 2 of the file breaks a rule of the poll: its projects cost more than the budget" in str(failed.error)
