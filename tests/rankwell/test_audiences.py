"""Readers who ask the gateway at once, with the real pages behind it."""

import asyncio
import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.db import connections
from django.templatetags.static import static
from django.test import Client

from accounts.tokens import issue_token
from polls.core.drafting import update_poll
from rankwell.gateway import Gateway, audiences
from tests.fixtures.people import count_everything, vote
from tests.rankwell.test_gateway import Client as Phone
from tests.rankwell.test_gateway import run

LEAD = "“pizza” leads".encode()


class Counting(WSGIHandler):
    """Counts its passes, and calls `meanwhile` at the end of each."""

    passes, meanwhile = 0, staticmethod(lambda: None)

    def __call__(self, environ, start_response):
        self.passes += 1
        response = super().__call__(environ, start_response)
        self.meanwhile()
        return response


@pytest.fixture
def gateway(db, monkeypatch):
    """Its one thread works inside the test's transaction."""
    connection = connections["default"]
    monkeypatch.setattr(connection, "close_if_unusable_or_obsolete", lambda: None)
    connection.inc_thread_sharing()
    with ThreadPoolExecutor(1, initializer=connections.__setitem__, initargs=("default", connection)) as thread:
        monkeypatch.setattr("rankwell.gateway.ThreadPoolExecutor", lambda _: thread)
        yield Gateway(Counting())
    connection.dec_thread_sharing()


@pytest.fixture
def poll(make_poll):
    poll = make_poll(question={"methods": ["markov"]}, embed_sites=["https://example.org"])
    poll.receipt, poll.page = vote(poll, "pizza>sushi").receipt, f"/p/{poll.pk}/results/"
    count_everything()
    return poll


def together(gateway, address, *headers):
    path, _, query = address.partition("?")

    async def scene():
        return await asyncio.gather(*(Phone().ask(gateway, path, query, each.items()) for each in headers))

    gateway.django.passes = 0
    return run(scene())


def session_of(user):
    client = Client()
    client.force_login(user)
    return {"cookie": f"sessionid={client.cookies['sessionid'].value}"}


@pytest.mark.parametrize("address", ["/p/{}/results/", "/p/{}/embed/results/", "/api/v1/polls/{}/results/"])
def test_one_pass_answers_a_hall_each_by_the_version_that_they_have(gateway, poll, address):
    address = address.format(poll.pk)
    (alone,) = together(gateway, address, {})
    phones = [{"cookie": f"receipt={n}; csrftoken={n}", "accept-language": f"en-GB,x{n}"} for n in range(20)]
    *fresh, behind, current = together(
        gateway, address, *phones, {"if-none-match": '"old"'}, {"if-none-match": alone.headers["ETag"]}
    )
    assert gateway.django.passes == 1
    for each in [*fresh, behind]:
        assert (each.status, each.headers | {"Expires": ""}, each.body) == (
            200,
            alone.headers | {"Expires": ""},
            alone.body,
        )
    assert (current.status, current.body, "no-" in current.headers["Cache-Control"]) == (304, b"", True)


def test_each_gets_their_own_language_and_encoding(gateway, poll):
    ways = [{}, {"accept-language": "de-AT"}, {"cookie": "language=pl"}, {"accept-encoding": "br, gzip"}]
    pages = together(gateway, poll.page, *ways, *ways)
    assert [page.headers["Content-Language"] for page in pages] == ["en", "de", "pl", "en"] * 2
    assert (gzip.decompress(pages[-1].body), gateway.django.passes) == (pages[0].body, len(ways))


@pytest.mark.parametrize(("results", "voter_sees"), [("after_vote", True), ("after_close", False)])
def test_nobody_gets_what_only_another_in_the_crowd_may_see(gateway, poll, owner, results, voter_sees):
    update_poll(poll, owner, {"results": results})
    readers = [{"cookie": f"receipt={poll.receipt}"}, session_of(owner), {}, {"cookie": "voted=forged"}]
    pages = together(gateway, poll.page, *readers, *readers)
    assert [LEAD in page.body for page in pages] == [voter_sees, True, False, False] * 2
    assert [b"csrf" in page.body for page in pages] == [False, True, False, False] * 2
    assert ["voted=" in page.headers.get("Set-Cookie", "") for page in pages] == [voter_sees, False, False, False] * 2

    programs = [{"receipt": poll.receipt}, {"authorization": f"Bearer {issue_token(owner, 'Test')}"}, {}]
    documents = together(gateway, f"/api/v1/polls/{poll.pk}/results/", *programs, *programs)
    assert [each.status == 200 for each in documents] == [voter_sees, True, False] * 2


def test_those_who_have_voted_are_one_audience(gateway, poll, owner):
    update_poll(poll, owner, {"results": "after_vote"})
    (first,) = together(gateway, poll.page, {"cookie": f"receipt={poll.receipt}"})
    mark = first.headers["Set-Cookie"].partition(";")[0]
    pages = together(gateway, poll.page, *({"cookie": f"receipt={n}; {mark}"} for n in range(5)))
    assert ([LEAD in page.body for page in pages], gateway.django.passes) == ([True] * 5, 1)


def test_the_signed_in_share_a_public_page_and_never_the_teams(gateway, poll, owner, stranger):
    for user, passes in ((stranger, 1), (owner, 3)):
        session = session_of(user)
        (page,) = together(gateway, poll.page, session)
        following = together(gateway, poll.page, *[session | {"if-none-match": page.headers["ETag"]}] * 3)
        assert ({each.status for each in following}, gateway.django.passes) == ({304}, passes)


def test_who_asks_during_a_pass_is_not_given_its_answer(gateway, poll, owner):
    async def scene():
        loop, late = asyncio.get_running_loop(), []

        def hide_and_ask():
            gateway.django.meanwhile = lambda: None
            update_poll(poll, owner, {"results": "organisers"})
            late.append(asyncio.run_coroutine_threadsafe(Phone().ask(gateway, poll.page), loop))

        gateway.django.meanwhile = hide_and_ask
        early = await asyncio.gather(*(Phone().ask(gateway, poll.page) for _ in range(2)))
        return [each.status for each in [*early, await asyncio.wrap_future(late[0])]]

    assert run(scene()) == [200, 200, 403]
    assert gateway.audiences.waiting == {}


def test_a_failed_pass_leaves_nobody_waiting(gateway, poll):
    def fail_once():
        gateway.django.meanwhile = lambda: None
        raise OSError

    gateway.django.meanwhile = fail_once
    assert [page.status for page in together(gateway, poll.page, {}, {})] == [200, 200]


def test_a_long_page_arrives_whole(gateway, poll, monkeypatch):
    (whole,) = together(gateway, poll.page, {})
    monkeypatch.setattr(audiences, "PIECE_BYTES", 1000)
    assert [(page.body, page.complete) for page in together(gateway, poll.page, {}, {})] == [(whole.body, True)] * 2


def test_a_static_file_is_kept_only_under_the_address_that_names_its_content(gateway):
    address = static("rankwell/site.js")
    for asked, is_kept in ((address, True), (address + "0", False), (address.partition("?")[0], False)):
        (plain,), (packed,) = (together(gateway, asked, way) for way in ({}, {"accept-encoding": "gzip"}))
        (again,) = together(gateway, asked, {})
        assert b"use strict" in plain.body == gzip.decompress(packed.body) == again.body
        assert ("immutable" in again.headers["Cache-Control"], gateway.django.passes == 0) == (is_kept, is_kept)


def test_a_kept_file_does_not_spare_plain_http_its_redirect(gateway, settings):
    settings.SECURE_SSL_REDIRECT, settings.TRUSTED_PROXIES = True, ["127.0.0.1"]
    gateway, ways = Gateway(Counting()), [{"x-forwarded-proto": "https"}, {}]
    assert [together(gateway, static("rankwell/site.js"), way)[0].status for way in ways] == [200, 301]


def test_watchers_do_not_use_up_the_voters_allowance(poll, client, settings, monkeypatch):
    monkeypatch.setattr("rankwell.middleware.time.time", lambda: 600.0)
    settings.REQUESTS_PER_MINUTE = 2
    assert [client.get(poll.page).status_code for _ in range(3)] == [200, 200, 429]
    assert client.get(f"/p/{poll.pk}/").status_code == 200
