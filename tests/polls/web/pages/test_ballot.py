import re
from datetime import UTC, datetime

import pytest
from django.db import OperationalError
from django.test import Client
from django.urls import reverse

from polls.core.lifecycle import close_poll
from polls.elections.roll.handouts import make_codes
from polls.models import Option
from polls.web.pages.ballot.cookies import browser_has_voted
from tallying.recount.results import stored_document
from tests.fixtures.people import count_everything, vote

ABC = ["A", "B", "C"]


def address(poll):
    return reverse("vote", args=[poll.pk])


def hidden_fields(page):
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.text))


def submit(page, *places, **more):
    """Posts the page's form, with a place for each option in the poll's order."""
    fields = hidden_fields(page) | {f"q0-{position}": place for position, place in enumerate(places)} | more
    return page.client.post(address(page.context["poll"]), fields, follow=True)


def shown_order(page):
    return re.findall(r'class="option-label"[^>]*>([^<]*)<', page.text)


def counted(poll):
    count_everything()
    poll.box.refresh_from_db()
    document = stored_document(poll.box)
    return document["ballots"], document["questions"][0]["pairwise"]


@pytest.fixture
def roll_poll(make_poll, owner):
    """Makes a poll with one voter, and a function that opens that voter's ballot in a new browser."""

    def make(**fields):
        poll = make_poll(ABC, access="roll", **fields)
        code = make_codes(poll, owner, 1)[0].code
        return poll, lambda: Client().post(address(poll), {"code": code})

    return make


def test_typed_places_may_tie_and_skip_numbers(client, make_poll):
    poll = make_poll([*ABC, "D"])
    assert "Your vote is counted" in submit(client.get(address(poll)), "10", " 2", "10", "").text
    assert counted(poll) == (1, [[0, 0, 0, 1], [1, 0, 1, 1], [0, 0, 0, 1], [0, 0, 0, 0]])


def test_a_browser_has_one_ballot_however_often_it_posts(client, make_poll):
    poll = make_poll(ABC)
    first_tab, second_tab = client.get(address(poll)), Client().get(address(poll))
    second_tab.client = client
    submit(first_tab, 1, 2, 3)
    assert "replaced" not in submit(first_tab, 1, 2, 3).text
    assert "replaced your earlier one" in submit(second_tab, 3, 2, 1).text
    assert "Your vote is counted" in client.get(address(poll)).text
    assert counted(poll) == (1, [[0, 0, 0], [1, 0, 0], [1, 1, 0]])


def test_a_vote_can_be_changed_only_where_the_poll_allows(client, make_poll):
    changing = submit(submit(client.get(address(make_poll(ABC))), 1, 2, 3))
    assert "You are changing your vote" in changing.text
    fixed = make_poll(ABC, allow_changes=False)
    ballot = Client().get(address(fixed))
    assert "Change my vote" not in submit(ballot, 1).text
    assert submit(ballot, "", 1).status_code == 409
    assert counted(fixed) == (1, [[0, 1, 1], [0, 0, 0], [0, 0, 0]])


@pytest.mark.parametrize(
    ("question", "places", "fault"),
    [
        ({}, ["", "", ""], "or tick the box to abstain"),
        ({"allow_ties": False}, ["1", "1", ""], "does not allow ties"),
        ({"min_ranks": 2}, ["", "1", ""], "at least 2"),
        ({"max_ranks": 1}, ["2", "1", ""], "at most 1"),
        ({}, ["1", "first", ""], "Give “B” a place"),
        ({}, ["1", "0", "9" * 5000], "Give “B” a place"),
    ],
)
def test_a_refused_ballot_comes_back_as_it_was_sent(client, make_poll, question, places, fault):
    poll = make_poll(ABC, question=question)
    page = submit(client.get(address(poll)), *places)
    assert (page.status_code, counted(poll)[0]) == (400, 0)
    assert fault in page.text
    assert all(f'name="q0-{position}" value="{place}"' in page.text for position, place in enumerate(places))


def test_a_ballot_is_kept_when_the_database_is_busy_or_the_poll_has_closed(client, make_poll, owner, monkeypatch):
    def busy(*_arguments, **_options):
        raise OperationalError("database is locked")

    poll = make_poll(ABC)
    ballot = client.get(address(poll))
    with monkeypatch.context() as patch:
        patch.setattr("tallying.box.cast_all", busy)
        pages = [submit(ballot, 2, 1)]
    close_poll(poll, owner)
    pages.append(submit(ballot, 2, 1))
    assert [page.status_code for page in pages] == [503, 409]
    assert all('name="q0-0" value="2"' in page.text and "was not cast" in page.text for page in pages)


def test_a_secret_ballot_is_kept_while_the_server_has_the_wrong_key(client, make_poll, settings):
    poll, key = make_poll(ABC, secret=True), settings.SECRET_KEY
    vote(poll, "A")
    ballot = client.get(address(poll))
    settings.SECRET_KEY = "another key"
    page = submit(ballot, 2, 1)
    assert (page.status_code, "key has changed" in page.text, 'name="q0-0" value="2"' in page.text) == (503, True, True)
    settings.SECRET_KEY = key
    assert "Your vote is counted" in submit(page, 2, 1).text


def test_abstaining_takes_a_tick(client, make_poll):
    poll, tick = make_poll(ABC), {"q0-abstain": "on"}
    ballot = client.get(address(poll))
    assert "both answered and abstained" in submit(ballot, 1, **tick).text
    assert "Your vote is counted" in submit(ballot, **tick).text
    assert counted(poll) == (1, [[0] * 3] * 3)
    assert submit(client.get(address(make_poll(ABC, question={"allow_abstain": False}))), **tick).status_code == 400


def test_each_voter_has_their_own_steady_order(client, make_poll):
    names = [f"Option {number}" for number in range(20)]
    poll = make_poll(names)
    mine, again, theirs = (shown_order(browser.get(address(poll))) for browser in (client, client, Client()))
    assert sorted(mine) == sorted(names)
    assert names != mine == again != theirs


def test_the_ballot_states_its_terms(client, make_poll, roll_poll):
    poll = make_poll(ABC, closes_at=datetime(2127, 6, 10, 16, tzinfo=UTC), time_zone="Europe/Paris")
    Option.objects.filter(key="B").update(withdrawn=True)
    page = client.get(address(poll))
    assert '<time datetime="2127-06-10T16:00:00+00:00" data-local>Tue 10 Jun 2127, 18:00 CEST</time>' in page.text
    assert "“B” has been withdrawn" in page.text
    assert sorted(shown_order(page)) == ["A", "C"]
    assert "Your ballot is secret" in roll_poll()[1]().text
    assert "Your ballot is not secret" in roll_poll(secret=False)[1]().text


def test_a_poll_that_is_not_open_says_so_and_shows_no_options(client, make_poll, owner):
    draft, closed = make_poll(opened=False), make_poll()
    close_poll(closed, owner)
    for poll, message in ((draft, "has not opened yet"), (closed, "Voting has closed")):
        page = client.get(address(poll))
        assert message in page.text
        assert "sushi" not in page.text


def test_markup_in_a_poll_stays_text(client, make_poll):
    markup = '"><b>x</b>'
    question = {"title": markup + "?", "description": markup}
    poll = make_poll([{"key": markup, "description": markup}, "b"], question=question, title=markup, description=markup)
    page = client.get(address(poll))
    assert "&lt;b&gt;x" in page.text
    assert "<b>" not in page.text + submit(page, "no").text + submit(page, 1).text


def test_the_ballot_takes_the_same_queries_at_any_size(client, make_poll, django_assert_num_queries):
    for size in (1, 6):
        poll = make_poll(questions=[{"options": [f"o{number}" for number in range(10 * size)]}] * size)
        with django_assert_num_queries(4):  # one of them for the organisation's look
            Client().get(address(poll))


def test_a_roll_polls_plain_link_asks_for_a_code(client, roll_poll):
    poll, _open_ballot = roll_poll()
    assert client.get(address(poll)).url == reverse("enter_code", args=[poll.pk])
    assert client.post(address(poll), {"code": "wrong", "step": "cast", "q0-0": 1}).status_code == 403


def test_a_roll_voter_changes_their_vote_only_with_the_receipt(roll_poll):
    poll, open_ballot = roll_poll(secret=False)
    ballot, other_tab = open_ballot(), open_ballot()
    receipt = hidden_fields(ballot)["receipt"]
    assert f'id="receipt" value="{receipt}"' in submit(ballot, 1, 2, 3).text
    assert "Your vote is counted" in submit(ballot, 1, 2, 3).text
    assert submit(other_tab, 2, 1, 3).status_code == 409

    later = open_ballot()
    assert "You have already voted" in later.text
    assert receipt not in later.text
    assert "not the receipt of your ballot" in submit(later, receipt="f" * 32).text
    assert "replaced your earlier one" in submit(submit(later, receipt=f" {receipt} "), 3, 2, 1).text
    assert counted(poll) == (1, [[0, 0, 0], [1, 0, 0], [1, 1, 0]])


def test_a_roll_voter_leaves_no_receipt_or_code_in_the_browser(roll_poll):
    _poll, open_ballot = roll_poll(secret=False, results="after_vote")
    ballot = open_ballot()
    done, form = submit(ballot, 1), hidden_fields(ballot)
    assert set(done.client.cookies) == {"csrftoken", "voted"}
    assert not any(form[name] in done.client.cookies.output() for name in ("receipt", "code"))
    assert (done.redirect_chain, done["Referrer-Policy"]) == ([], "strict-origin")
    assert "no-store" in done["Cache-Control"]


def test_only_the_browser_that_voted_has_voted(make_poll, roll_poll):
    def has_voted(browser, poll):
        return browser_has_voted(browser.get(address(poll)).wsgi_request, poll)

    link, (roll, open_ballot) = make_poll(ABC), roll_poll(secret=False, results="after_vote")
    vote(link, "A>B")
    for poll, ballot in ((link, Client().get(address(link))), (roll, open_ballot())):
        assert not has_voted(ballot.client, poll)
        submit(ballot, 1)
        assert has_voted(ballot.client, poll)
        assert not has_voted(ballot.client, roll_poll()[0])
