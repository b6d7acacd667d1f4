import gzip
import time
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event

import pytest
from django.contrib.messages import INFO
from django.contrib.messages.storage.base import Message
from django.contrib.messages.storage.cookie import CookieStorage
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from polls.core.drafting import update_poll
from polls.core.look import set_colour
from polls.core.translations import save_translations
from polls.web.renderings import Renderings
from tests.fixtures.people import count_everything, vote

LEAD = "“pizza” leads"


@pytest.fixture
def poll(make_poll, owner):
    poll = make_poll(question={"methods": ["markov"]})
    update_poll(poll, owner, {"embed_sites": ["https://example.org"]})
    poll.receipt = vote(poll, "pizza>sushi").receipt
    count_everything()
    return poll


def read(poll, client=None, name="results", **query):
    return (client or Client()).get(reverse(name, args=[poll.pk]), query)


def test_readers_share_one_rendering_for_each_count_language_and_frame(poll):
    ways = [{}, {"language": "de"}, {"name": "embedded_results"}]
    first, second = ([read(poll, **way) for way in ways] for _ in range(2))
    assert [bool(page.templates) for page in first + second] == [True] * 3 + [False] * 3
    assert [page.text for page in first] == [page.text for page in second]
    assert ["embedded.js" in page.text for page in second] == [False, False, True]
    assert 'lang="de" dir' in read(poll, Client(headers={"Accept-Language": "de"})).text

    vote(poll, "sushi")
    assert "still counting" in read(poll).text
    vote(poll, "sushi")
    assert not read(poll).templates
    count_everything()
    assert "“sushi” leads" in read(poll).text


@pytest.mark.parametrize("query", [{}, {"language": "de"}])
def test_the_compressed_page_is_the_same_page(poll, query):
    for _ in range(2):
        packed = read(poll, Client(headers={"Accept-Encoding": "gzip, br"}), **query)
        assert (packed["Content-Encoding"], "Accept-Encoding" in packed["Vary"]) == ("gzip", True)
        assert gzip.decompress(packed.content) == read(poll, **query).content


def test_a_kept_page_goes_only_to_those_who_may_see_it(poll, owner):
    assert LEAD in read(poll).text
    update_poll(poll, owner, {"results": "after_vote"})
    voter = Client()
    voter.cookies["receipt"] = poll.receipt
    for _ in range(2):
        shown, refused = read(poll, voter), read(poll)
        assert (LEAD in shown.text, poll.receipt in shown.text) == (True, False)
        assert (refused.status_code, "pizza" in refused.text) == (403, False)
    update_poll(poll, owner, {"results": "organisers"})
    assert read(poll, voter).status_code == 403


def test_a_voters_mark_shows_the_results_of_one_poll_for_an_hour(poll, make_poll, owner, monkeypatch):
    update_poll(poll, owner, {"results": "after_vote"})
    voter, marked, forger = Client(), Client(), Client()
    voter.cookies["receipt"] = poll.receipt
    marked.cookies["voted"] = mark = read(poll, voter).cookies["voted"].value
    forger.cookies["voted"] = "9" + mark
    assert [read(poll, each).status_code for each in (marked, forger)] == [200, 403]
    assert read(make_poll(results="after_vote"), marked).status_code == 403
    later = time.time() + 3601
    monkeypatch.setattr(time, "time", lambda: later)
    assert [read(poll, each).status_code for each in (marked, voter)] == [403, 200]


def test_the_api_keeps_its_document_and_follows_each_change(poll, owner):
    def document(**headers):
        return read(poll, Client(headers=headers), "api:results")

    first = document()
    with CaptureQueriesContext(connection) as queries:
        assert gzip.decompress(document(accept_encoding="gzip").content) == first.content
    assert '"body"' not in " ".join(query["sql"] for query in queries)
    vote(poll, "sushi")
    count_everything()
    assert (first.json()["ballots"], document().json()["ballots"]) == (1, 2)
    update_poll(poll, owner, {"results": "organisers"})
    assert document().status_code == 403


def test_nothing_personal_is_kept(poll, owner, stranger):
    organiser, signed_in, told, carrier = Client(), Client(), Client(), HttpResponse()
    organiser.force_login(owner)
    signed_in.force_login(stranger)
    CookieStorage(HttpRequest())._store([Message(INFO, "For you alone")], carrier)
    for _ in range(2):
        assert "csrfmiddlewaretoken" in read(poll, organiser).text
        assert "my-own-code" in read(poll, code="my-own-code").text
        told.cookies["messages"] = carrier.cookies["messages"].value
        assert "For you alone" in read(poll, told).text
        for text in (read(poll, signed_in).text, read(poll).text):
            assert LEAD in text
            for personal in ("csrf", "meeting room", "my-own-code", "For you alone", stranger.email):
                assert personal not in text


def test_a_change_of_title_settings_look_or_translation_shows_at_once(poll, owner):
    changes = {
        "Supper": lambda: update_poll(poll, owner, {"title": "Supper"}),
        "Abendessen": lambda: save_translations(poll, {"de": {"Supper": "Abendessen"}}),
        "7a1f5c": lambda: set_colour(poll.organisation, owner, "#7a1f5c"),
    }
    for sign, change in changes.items():
        assert sign not in read(poll, language="de").text
        change()
        assert sign in read(poll, language="de").text
    assert "Simulated ballots" not in read(poll).text
    poll.simulated = True
    poll.save()
    assert "Simulated ballots" in read(poll).text


def test_simultaneous_readers_wait_for_one_rendering_and_other_pages_do_not():
    pages, finish, calls = Renderings(100), Event(), []

    def render():
        calls.append(1)
        assert finish.wait(30)
        return b"page"

    with ThreadPoolExecutor(4) as threads:
        readers = [threads.submit(pages.get, "a", render) for _ in range(4)]
        assert not wait(readers, timeout=0.1).done
        assert pages.get("b", lambda: b"other") == b"other"
        finish.set()
    assert ([reader.result() for reader in readers], calls) == ([b"page"] * 4, [1])


def test_a_failure_is_not_kept():
    pages = Renderings(100)
    with pytest.raises(ZeroDivisionError):
        pages.get("a", lambda: 1 / 0)
    assert pages.get("a", lambda: b"page") == b"page"


def test_the_page_read_longest_ago_makes_room():
    pages = Renderings(10)
    for key in "abac":
        pages.get(key, lambda: b"four")
    assert pages.get("huge", lambda: bytes(11)) == bytes(11)
    assert (list(pages.kept), pages.kept_bytes, pages.under_way) == (["a", "c"], 8, {})
