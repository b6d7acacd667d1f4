import asyncio
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.decorators import login_not_required
from django.core.handlers.wsgi import WSGIHandler
from django.http import JsonResponse, StreamingHttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from rankwell.gateway import THREADS, Gateway, bodies
from rankwell.gateway.bodies import PIECE_BYTES, REPLY_BYTES_IN_MEMORY
from rankwell.request_limits import MAX_ANONYMOUS_BYTES
from rankwell.views import bad_request

pytestmark = pytest.mark.urls(__name__)

LARGE = [bytes([number]) * (REPLY_BYTES_IN_MEMORY // 7) for number in range(20)]
client_has_a_piece, making_stopped = threading.Event(), threading.Event()
released = threading.Event()
SLOW_ROUTES = ("slow", "media/slow", "api/media/", "jobs/x/items/", "p/x/results/", "p/x/embed/results/")
SLOW_ROUTES += ("polls/x/voters/",)
MULTIPART = [("content-type", "multipart/mixed")]


@csrf_exempt
def echo(request, name):
    seen = {"name": name, "query": request.GET.dict(), "form": request.POST.dict(), "cookies": request.COOKIES}
    return JsonResponse(seen | {"client": request.META["REMOTE_ADDR"]})


def failing_midway():
    yield bytes(PIECE_BYTES)
    assert client_has_a_piece.wait(30)
    raise OSError("The disk is full.")


def endless():
    try:
        while True:
            yield bytes(PIECE_BYTES)
            time.sleep(0.01)
    finally:
        making_stopped.set()


handler400 = bad_request
urlpatterns = [
    path("endless", lambda _: StreamingHttpResponse(endless())),
    path("api/echo/<name>", echo),
    *(path(route, lambda _: JsonResponse({"released": released.wait(30)})) for route in SLOW_ROUTES),
    path("large", lambda _: StreamingHttpResponse(LARGE)),
    path("failing", lambda _: StreamingHttpResponse(failing_midway())),
]
for route in urlpatterns:
    login_not_required(route.callback)


class Client:
    """Sends its pieces and then the ending, or without one falls silent. It reads only while `reading` is set."""

    def __init__(self, *pieces, ending=None):
        self.messages = [{"type": "http.request", "body": piece, "more_body": True} for piece in pieces]
        self.messages += [ending] if ending else []
        self.reading, self.body, self.complete = asyncio.Event(), b"", False
        self.reading.set()

    async def ask(self, gateway, path, query="", headers=(), length=0):
        form = [("content-type", "application/x-www-form-urlencoded"), ("content-length", str(length))]
        headers = [("host", "testserver"), *headers, *(form if length else ())]
        scope = {
            "method": "POST" if length else "GET",
            "scheme": "http",
            "path": path,
            "query_string": query.encode(),
            "headers": [(name.encode(), value.encode()) for name, value in headers],
            "server": ("127.0.0.1", "80"),
            "client": ("127.0.0.1", "1234"),
        }
        await gateway(scope, self.receive, self.send)
        return self

    async def receive(self):
        return self.messages.pop(0) if self.messages else await asyncio.Future()

    async def send(self, message):
        if message["type"] == "http.response.start":
            self.status = message["status"]
            self.headers = {name.decode(): value.decode() for name, value in message["headers"]}
            return
        await self.reading.wait()
        self.body += message.get("body", b"")
        self.complete = not message.get("more_body")
        client_has_a_piece.set()


def run(coroutine):
    """In a thread of its own, as a browser test may have left its event loop in this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, asyncio.wait_for(coroutine, 30)).result()


@pytest.fixture
def gateway():
    return Gateway(WSGIHandler())


@pytest.mark.parametrize("size", [1, PIECE_BYTES, MAX_ANONYMOUS_BYTES])
def test_django_sees_the_request_as_it_was_sent(settings, size):
    settings.TRUSTED_PROXIES = ["127.0.0.1"]
    client = Client(b"a=", b"", b"x" * size, ending={"type": "http.request", "body": b"&b=2"})
    headers = [("cookie", "c=1"), ("cookie", "d=2"), ("x-forwarded-for", "192.0.2.1"), ("x_forwarded_for", "192.0.2.2")]
    run(client.ask(Gateway(WSGIHandler()), "/api/echo/café", "q=é", headers, length=size + 6))
    assert json.loads(client.body) == {
        "name": "café",
        "query": {"q": "é"},
        "form": {"a": "x" * size, "b": "2"},
        "cookies": {"c": "1", "d": "2"},
        "client": "192.0.2.1",
    }


@pytest.mark.parametrize("ending", [None, {"type": "http.disconnect"}])
@pytest.mark.parametrize("length", [100, MAX_ANONYMOUS_BYTES + 1])
def test_half_a_body_is_not_taken_for_a_shorter_one(gateway, monkeypatch, ending, length):
    monkeypatch.setattr(bodies, "SILENT_SECONDS", 0.05)
    client = run(Client(b"a=1&b=", ending=ending).ask(gateway, "/api/echo/x", length=length))
    assert (client.status, json.loads(client.body)["code"]) == (408, "timed_out")


@pytest.mark.parametrize(
    ("parameter", "status"),
    [(f"charset={name}", 400) for name in ("hex", "rot13", "utf-7", "unicode_escape", "unheard-of")]
    + [("charset*=hex''%41", 400), ("name*=unheard-of''%41", 400)]
    + [(f"charset={name}", 200) for name in ("UTF8", "US-ASCII", "ISO-8859-1")],
)
def test_only_a_charset_that_makes_safe_text_is_taken(gateway, parameter, status):
    client = run(Client().ask(gateway, "/api/echo/x", "q=%41", [("content-type", f"text/plain; {parameter}")]))
    assert client.status == status


def test_paused_downloads_hold_up_nobody_and_arrive_whole(gateway):
    async def scene():
        paused = [Client() for _ in range(2 * THREADS)]
        for client in paused:
            client.reading.clear()
        downloads = asyncio.gather(*(client.ask(gateway, "/large") for client in paused))
        await asyncio.sleep(0)
        assert (await Client().ask(gateway, "/api/echo/x")).status == 200
        for client in paused:
            client.reading.set()
        return await downloads

    assert all(client.complete and client.body == b"".join(LARGE) for client in run(scene()))


@pytest.mark.parametrize(
    ("path", "headers", "next_headers"),
    [
        ("/media/slow", [], []),
        ("/p/x/results/", [], []),
        ("/p/x/embed/results/", [], []),
        ("/slow", MULTIPART, []),
        ("/slow", [("authorization", "Bearer x")], []),
        ("/polls/x/voters/", [], []),
        ("/api/media/", MULTIPART, MULTIPART),
        ("/jobs/x/items/", MULTIPART, MULTIPART),
    ],
)
def test_long_requests_hold_up_no_voter_and_conversions_no_editor(gateway, path, headers, next_headers):
    async def scene():
        released.clear()
        waiting = asyncio.gather(*(Client().ask(gateway, path, headers=headers) for _ in range(2 * THREADS)))
        await asyncio.sleep(0)
        assert (await Client().ask(gateway, "/api/echo/x", headers=next_headers)).status == 200
        released.set()
        return await waiting

    assert all(json.loads(client.body)["released"] for client in run(scene()))


def test_a_download_that_nobody_reads_is_dropped(gateway, monkeypatch):
    monkeypatch.setattr(bodies, "SENDING_SECONDS", 0.05)
    client = Client()
    client.reading.clear()
    assert not run(client.ask(gateway, "/large")).complete


def test_a_download_starts_before_it_is_all_made_and_does_not_look_whole_if_it_fails(gateway):
    client_has_a_piece.clear()
    client = Client()
    with pytest.raises(OSError, match="disk is full"):
        run(client.ask(gateway, "/failing"))
    assert (len(client.body), client.complete) == (PIECE_BYTES, False)


def test_a_cancelled_download_is_made_no_further(gateway):
    assert not run(Client(ending={"type": "http.disconnect"}).ask(gateway, "/endless")).complete
    assert making_stopped.wait(30)
