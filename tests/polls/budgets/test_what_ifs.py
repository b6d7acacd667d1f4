"""Trying other terms, through the API and the pages."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from accounts.models import User
from polls.budgets import what_ifs
from polls.budgets.what_ifs import count_what_ifs
from polls.core.lifecycle import delete_poll
from polls.core.withdrawal import withdraw_option
from polls.models.what_if import WhatIf
from tallying.recount.results import stored_document
from tests.fixtures.budgets import budget_poll, counted, dinner_poll, project_poll
from tests.fixtures.elections import finish, vote_by_codes
from tests.fixtures.people import api_client, vote
from tests.support import DINNER, DINNER_OPTIONS
from workqueue.attempts import MAX_ATTEMPTS


@pytest.fixture
def api(organiser):
    return api_client(organiser)


@pytest.fixture
def poll(organisation):
    return dinner_poll(organisation, currency="EUR")


def address(poll, number=""):
    return f"/api/v1/polls/{poll.pk}/what-ifs/{number}{'/' * bool(number)}"


def tried(api, poll, **terms):
    number = api.post(address(poll), terms).json()["id"]
    count_what_ifs()
    return api.get(address(poll, number)).json()


def amounts_in(what_if):
    (question,) = what_if["result"]["questions"]
    return question["results"][question["official"]]["amounts"]


def test_a_worker_counts_it_and_the_official_result_is_untouched(api, poll):
    official = counted(poll)["markov"]["amounts"]
    before = stored_document(poll.box)
    asked = api.post(address(poll), {"caps": {"fried chicken": "400"}})
    assert (asked.status_code, asked.json()["status"], "result" in asked.json()) == (202, "waiting", False)
    count_what_ifs()
    done = api.get(address(poll, asked.json()["id"])).json()
    assert (done["status"], done["current"], done["caps"]) == ("done", True, {"fried chicken": "400.00"})
    assert list(amounts_in(done).values()) == [40000, 39442, 16972, 3586]
    assert done["official"]["amounts"] == official
    assert stored_document(poll.box) == before
    assert not poll.questions.get().options.exclude(cap=None)


def test_limits_that_are_not_named_stay_and_null_removes_one(api, organisation):
    options = [{"label": "sushi", "cap": "100"}, {"label": "fried chicken", "cap": "100"}, *DINNER_OPTIONS[2:]]
    amounts = amounts_in(tried(api, dinner_poll(organisation, options), budget="2000", caps={"sushi": None}))
    assert (amounts["fried chicken"], sum(amounts.values())) == (10000, 200000)
    assert amounts["sushi"] > 100000


def test_another_budget_funds_other_projects(api, organisation):
    poll = project_poll(organisation)
    assert amounts_in(tried(api, poll, budget="130")) == {"A": 6000, "B": 4000, "C": 3000, "D": 0}
    assert "cannot have a floor or a cap" in api.post(address(poll), {"caps": {"A": "5"}}).json()["detail"]


def test_the_same_terms_are_counted_once_until_the_ballots_change(api, poll):
    first = tried(api, poll, budget="500")
    assert tried(api, poll, budget="500.00") == first
    vote(poll, "pizza")
    assert api.get(address(poll, first["id"])).json()["current"] is False
    assert tried(api, poll, budget="500")["result"]["ballots"] == 5


def test_an_option_may_be_withdrawn_while_it_waits(api, poll):
    number = api.post(address(poll), {"floors": {"pizza": "900", "Indian": "100"}}).json()["id"]
    withdraw_option(poll, None, 0, "pizza")
    count_what_ifs()
    amounts = amounts_in(api.get(address(poll, number)).json())
    assert ("pizza" in amounts, amounts["Indian"]) == (False, 10000)


@pytest.mark.parametrize(
    ("terms", "status", "code"),
    [
        ({}, 400, "nothing_changed"),
        ({"budget": "1000", "caps": {"pizza": None}}, 400, "nothing_changed"),
        ({"budget": "0"}, 400, "invalid_budget"),
        ({"budget": "1e999"}, 400, "invalid_amount"),
        ({"floors": {"pizza": "1000.01"}}, 400, "invalid_budget"),
        ({"caps": {"no such option": "5"}}, 400, "unknown_option"),
        ({"caps": {"tacos\0\ud800": "5"}}, 400, "invalid"),
        ({"caps": {"pizza": ["5"]}}, 400, "invalid"),
        ({"costs": {}}, 400, "invalid"),
        ({"question": 1, "budget": "5"}, 404, "not_found"),
    ],
)
def test_bad_terms_are_refused_at_once(api, poll, terms, status, code):
    response = api.post(address(poll), json.dumps(terms), content_type="application/json")
    assert (response.status_code, response.json()["code"], WhatIf.objects.count()) == (status, code, 0)


def test_it_needs_a_budget_and_ballots(api, organisation, make_poll):
    assert api.post(address(make_poll()), {"budget": "5"}).json()["code"] == "no_budget"
    assert api.post(address(budget_poll(organisation)), {"budget": "5"}).json()["code"] == "no_ballots"


def test_only_organisers_ask_and_only_the_team_reads(api, poll, observer, stranger, client):
    number = tried(api, poll, budget="500")["id"]
    pages = reverse("new_what_if", args=[poll.pk, 1]), reverse("what_if", args=[poll.pk, number])
    for user, asks, reads in [(None, 401, 401), (stranger, 404, 404), (observer, 403, 200)]:
        other = api_client(user)
        assert other.post(address(poll), {"budget": "7"}).status_code == asks
        assert [other.get(each).status_code for each in (address(poll), address(poll, number))] == [reads] * 2
        if user:
            client.force_login(user)
        assert client.post(pages[0], {"budget": "7"}).status_code == (asks if user else 302)
        assert [client.get(each).status_code for each in pages] == [reads if user else 302] * 2
    theirs = dinner_poll(stranger.memberships.get().organisation)
    assert api_client(stranger).get(address(theirs, number)).status_code == 404
    assert api.get(address(poll, 10**30)).status_code == 404
    assert WhatIf.objects.count() == 1


@pytest.mark.parametrize(("ballots", "after"), [(2, 403), (4, 202)])
def test_a_secret_poll_has_none_while_it_is_sealed(api, organisation, organiser, client, ballots, after):
    poll = budget_poll(organisation, access="roll")
    vote_by_codes(poll, *DINNER[:ballots])
    assert api.post(address(poll), {"budget": "5"}).json()["code"] == "sealed"
    client.force_login(organiser)
    assert client.post(reverse("new_what_if", args=[poll.pk, 1]), {"budget": "5"}).status_code == 403
    assert not WhatIf.objects.exists()
    finish(poll)
    assert api.post(address(poll), {"budget": "5"}).status_code == after


def test_few_may_wait_and_only_the_latest_are_kept(api, poll, monkeypatch):
    monkeypatch.setattr(what_ifs, "MOST_KEPT", 3)
    assert [api.post(address(poll), {"budget": str(sum)}).status_code for sum in range(1, 5)] == [202, 202, 202, 429]
    count_what_ifs()
    api.post(address(poll), {"budget": "4"})
    assert [each["budget"] for each in api.get(address(poll)).json()["results"]] == ["4.00", "3.00", "2.00"]
    delete_poll(poll, None)
    assert not WhatIf.objects.exists()


def test_a_count_that_keeps_failing_ends_as_a_failure_that_the_operator_sees(api, poll, monkeypatch, client):
    monkeypatch.setattr(what_ifs, "result_document", lambda *_: 1 / 0)
    number = api.post(address(poll), {"budget": "5"}).json()["id"]
    for _attempt in range(MAX_ATTEMPTS):
        assert WhatIf.objects.filter(status="waiting").update(leased_until=None)
        count_what_ifs()
    assert api.get(address(poll, number)).json()["status"] == "failed"
    client.force_login(User.objects.create_superuser("operator@example.org"))
    assert "The count failed with ZeroDivisionError" in client.get(reverse("admin:polls_whatif_changelist")).text


def test_the_page_waits_then_shows_what_would_change(client, organiser, poll):
    client.force_login(organiser)
    form = reverse("new_what_if", args=[poll.pk, 1])
    refused = client.post(form, {"budget": "1k", "floor-2": "€1,500"})
    assert (refused.status_code, 'value="€1,500"' in refused.text) == (400, True)
    assert "more than the budget of €1,000.00" in refused.text

    waiting = client.post(form, {"budget": "1k", "cap-1": "400 €"}, follow=True)
    assert "Counting…" in waiting.text
    count_what_ifs()
    page = client.get(waiting.request["PATH_INFO"])
    assert "With at most €400.00 for “fried chicken”" in page.text
    assert ["sushi", "€365.04", "€394.42"] in page.context["differences"].sheet.rows


def test_the_lists_take_as_many_queries_however_long(api, client, organiser, poll):
    client.force_login(organiser)
    queries = []
    for budget in ("1", "2", "3"):
        api.post(address(poll), {"budget": budget})
        with CaptureQueriesContext(connection) as captured:
            assert api.get(address(poll)).status_code == 200
            assert client.get(reverse("new_what_if", args=[poll.pk, 1])).status_code == 200
        queries.append(len(captured))
    assert queries[1] == queries[2]
