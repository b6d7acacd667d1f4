"""One pass through Django answers all who ask for the same thing, so that a hall costs little more than one reader.

That pass is made without anything that could tell its readers apart, so nothing personal can be in its answer.
"""

import asyncio
import io
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any, NamedTuple, Self

from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.http import parse_cookie
from django.middleware.gzip import re_accepts_gzip
from django.utils.translation import get_language_from_request

from polls.web.renderings import PUBLIC_VERSION, SAME_FOR_ALL, VOTED_COOKIE
from rankwell.gateway.bodies import PIECE_BYTES, SENDING_SECONDS, Send, head_of
from rankwell.middleware import scheme_of

Environ = dict[str, Any]

# A request with one of these is answered on its own.
OWN_HEADERS = frozenset(
    ("HTTP_AUTHORIZATION", "HTTP_RECEIPT", "HTTP_IF_MATCH", "HTTP_TRANSFER_ENCODING", "CONTENT_LENGTH", "CONTENT_TYPE")
)
# Of one reader, against whose limit of requests the pass is counted.
OF_THE_CONNECTION = ("SERVER_NAME", "SERVER_PORT", "REMOTE_ADDR", "HTTP_X_FORWARDED_FOR", "HTTP_HOST", "wsgi.errors")
# After a pass for watchers comes a rest, so that rendering their page takes a tenth of the processor.
REST_PER_WORK = 9
# Seconds, for all of a page's audiences together. The most still lets a watcher see a ballot within three.
LEAST_REST, MOST_REST = 0.05, 0.5
# Then voters have the event loop again.
ANSWERS_AT_ONCE = 8


class Audience(NamedTuple):
    """All that Django is told of a request that many have made."""

    scheme: str
    path: str
    query: str
    encoding: str
    host: str = ""
    accept: str = "*/*"
    language: str = ""
    cookies: str = ""

    @classmethod
    def of_file(cls, environ: Environ) -> Self:
        encoding = "gzip" if re_accepts_gzip.search(environ.get("HTTP_ACCEPT_ENCODING", "")) else ""
        return cls(scheme_of(environ), environ["PATH_INFO"], environ["QUERY_STRING"], encoding)

    @classmethod
    def of_page(cls, environ: Environ) -> Self | None:
        """None if the reader may be somebody in particular."""
        cookies = parse_cookie(environ.get("HTTP_COOKIE", ""))
        may_be_known = settings.SESSION_COOKIE_NAME in cookies or CookieStorage.cookie_name in cookies
        if may_be_known and not _version_in(environ).startswith(PUBLIC_VERSION):
            return None
        shared = {name: cookies[name] for name in (settings.LANGUAGE_COOKIE_NAME, VOTED_COOKIE) if name in cookies}
        request: Any = SimpleNamespace(COOKIES=shared, META=environ)
        return cls.of_file(environ)._replace(
            host=environ.get("HTTP_HOST", ""),
            accept=environ.get("HTTP_ACCEPT", "*/*") if environ["PATH_INFO"].startswith("/api/") else "*/*",
            language=get_language_from_request(request),
            cookies="; ".join(f"{name}={value}" for name, value in shared.items()),
        )

    def request(self, one_of_them: Environ) -> Environ:
        return {name: one_of_them[name] for name in OF_THE_CONNECTION if name in one_of_them} | {
            "REQUEST_METHOD": "GET",
            "PATH_INFO": self.path,
            "QUERY_STRING": self.query,
            "HTTP_ACCEPT": self.accept,
            "HTTP_ACCEPT_ENCODING": self.encoding,
            "HTTP_ACCEPT_LANGUAGE": self.language,
            "HTTP_COOKIE": self.cookies,
            "wsgi.url_scheme": self.scheme,
        }


@dataclass
class Answer:
    status: str
    headers: list[tuple[str, str]]
    body: bytes
    processor_seconds: float

    @classmethod
    def of(cls, django: Any, environ: Environ) -> Self:
        """For Django's thread."""
        started, heads = time.thread_time(), []
        environ["wsgi.input"] = io.BytesIO()
        response = django(environ, lambda status, headers: heads.append((status, headers)))
        try:
            body = b"".join(response)
        finally:
            response.close()
        return cls(*heads[0], body, time.thread_time() - started)

    def header(self, name: str) -> str:
        return next((value for each, value in self.headers if each == name), "")

    async def send(self, environ: Environ, send: Send) -> None:
        if self._version and self._version == _version_in(environ):
            await send(self._unchanged_head)
            await send({"type": "http.response.body", "body": b""})
            return
        await send(self._head)
        if len(self.body) <= PIECE_BYTES:
            await send({"type": "http.response.body", "body": self.body})
            return
        # In pieces, or each slow client would hold a copy.
        for start in range(0, len(self.body), PIECE_BYTES):
            piece, more = self.body[start : start + PIECE_BYTES], start + PIECE_BYTES < len(self.body)
            try:
                async with asyncio.timeout(SENDING_SECONDS):
                    await send({"type": "http.response.body", "body": piece, "more_body": more})
            except TimeoutError:
                return

    @cached_property
    def _version(self) -> str:
        return self.header("ETag").removeprefix("W/")

    @cached_property
    def _head(self) -> dict[str, Any]:
        return head_of(self.status, self.headers)

    @cached_property
    def _unchanged_head(self) -> dict[str, Any]:
        of_the_body = ("Content-Length", "Content-Encoding", "Content-Type")
        return head_of("304", [(name, value) for name, value in self.headers if name not in of_the_body])


Ask = Callable[[Environ], Awaitable[Answer]]


class Reader(NamedTuple):
    environ: Environ
    answer: asyncio.Future[Answer | None]


class Audiences:
    """Each reader is answered by a pass that starts after they asked, so no answer and no right to it is ever stale."""

    def __init__(self, ask: Ask) -> None:
        self.ask = ask
        self.waiting: dict[str, dict[Audience, list[Reader]]] = {}  # by path, while it has readers
        self.running: set[asyncio.Task[None]] = set()

    async def answer(self, environ: Environ) -> Answer | None:
        """None if this reader needs a pass of their own."""
        if not (audience := Audience.of_page(environ)):
            return None
        if audience.path not in self.waiting:
            self.waiting[audience.path] = {}
            self.running.add(task := asyncio.create_task(self._run(audience.path)))
            task.add_done_callback(self.running.discard)
        reader = Reader(environ, asyncio.get_running_loop().create_future())
        self.waiting[audience.path].setdefault(audience, []).append(reader)
        return await reader.answer

    async def _run(self, path: str) -> None:
        waiting = self.waiting[path]
        while waiting:
            audience = next(iter(waiting))
            readers = waiting.pop(audience)
            work = await self._serve(audience, readers)
            # Nobody notices a short wait for a page that only follows changes. A lone reader has none.
            if (len(readers) > 1 or waiting) and any(_version_in(reader.environ) for reader in readers):
                turns = len(waiting.keys() | {audience})
                await asyncio.sleep(min(max(REST_PER_WORK * work, LEAST_REST / turns), MOST_REST / turns))
        del self.waiting[path]

    async def _serve(self, audience: Audience, readers: list[Reader]) -> float:
        """Returns the processor time that Django took."""
        is_alone = len(readers) == 1
        request = readers[0].environ if is_alone else audience.request(readers[0].environ)
        versions = {_version_in(reader.environ) for reader in readers}
        if not is_alone and len(versions) == 1:
            request["HTTP_IF_NONE_MATCH"] = versions.pop()
        try:
            answer = await self.ask(request)
        except Exception:  # each reader's own pass will meet it again, and report it
            answer = None
        for number, reader in enumerate(readers, 1):
            if not reader.answer.cancelled():
                reader.answer.set_result(answer if is_alone or request.get(SAME_FOR_ALL) else None)
            if number % ANSWERS_AT_ONCE == 0:
                await asyncio.sleep(0)
        return answer.processor_seconds if answer else 0


class StaticFiles:
    """Keeps those whose address names their content. They cannot change, and there are only so many."""

    def __init__(self, ask: Ask) -> None:
        self.ask = ask
        self.kept: dict[Audience, Answer] = {}

    async def answer(self, environ: Environ) -> Answer:
        audience = Audience.of_file(environ)
        if audience in self.kept:
            return self.kept[audience]
        answer = await self.ask(audience.request(environ))
        if "immutable" in answer.header("Cache-Control") and len(answer.body) <= PIECE_BYTES:
            self.kept[audience] = answer
        return answer


def may_share(environ: Environ) -> bool:
    is_plain_version = not any(sign in _version_in(environ) for sign in ",*")
    return environ["REQUEST_METHOD"] == "GET" and OWN_HEADERS.isdisjoint(environ) and is_plain_version


def _version_in(environ: Environ) -> str:
    return str(environ.get("HTTP_IF_NONE_MATCH", "")).removeprefix("W/")
