"""Does the waiting for clients, so that Django's few threads never do.

Under granian's own WSGI a thread waits for as long as its client does, and four phones that lose their signal while
sending a ballot stop all voting. Django's ASGI handler starts a thread for each request and holds exports in memory.
Waitress buffers as well and as cheaply, but visits every connection for each request: 2,000 idle ones make an empty
view six times as costly. It also stores a stranger's whole upload before Django can refuse it (benchmarks/gateway.py).
"""

import asyncio
import io
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler

from rankwell.gateway.audiences import Answer, Audiences, StaticFiles, may_share
from rankwell.gateway.bodies import PIECE_BYTES, IncomingBody, Receive, Reply, Send
from rankwell.gateway.long_work import LongWork
from rankwell.middleware import WATCHED_PATH
from rankwell.request_limits import BROKEN_OFF, MAX_ANONYMOUS_BYTES, BrokenOff, screen_content_type

# More than one, so that a slow answer does not hold up the rest. Many more make the slowest answers take seconds.
THREADS = 4
# They mostly wait, and casts and crowd tasks that wait share one transaction.
CASTING_THREADS = 32
CASTING_PATH = re.compile(r"/api/v1/polls/[^/]+/(ballots|assignments)/|/jobs/[^/]+/work/")
# What an organiser or the operator asks for may take many seconds. In the API, their token gives them away.
TEAM_PREFIXES = ("/polls/", "/jobs/", "/admin/")
MEDIA_THREADS = 2
MEDIA_PREFIX = "/media/"
WATCHING_THREADS = 2
# Uploads to these may wait minutes for their media to convert, so they get only some of the uploads' threads.
CONVERTING_PATH = re.compile(r".*/(items|media)/")
CONVERTING_THREADS = 2


class Gateway:
    def __init__(self, django: WSGIHandler) -> None:
        self.django = django
        self.threads, self.upload_threads = ThreadPoolExecutor(THREADS), ThreadPoolExecutor(THREADS)
        self.team_threads = ThreadPoolExecutor(THREADS)
        self.long_work = LongWork()
        self.media_threads = ThreadPoolExecutor(MEDIA_THREADS)
        self.watching_threads = ThreadPoolExecutor(WATCHING_THREADS)
        self.casting_threads = ThreadPoolExecutor(CASTING_THREADS)
        self.converting = asyncio.Semaphore(CONVERTING_THREADS)
        self.audiences = Audiences(partial(self._ask, self.watching_threads))
        self.static_files = StaticFiles(partial(self._ask, self.threads))

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        environ = _environ(scope)
        if answer := await self._shared_answer(environ):
            await answer.send(environ, send)
        else:
            await self._pass_on(environ, receive, send)

    async def _shared_answer(self, environ: dict[str, Any]) -> Answer | None:
        if not may_share(environ):
            return None
        if environ["PATH_INFO"].startswith(settings.STATIC_URL) and environ["QUERY_STRING"]:
            return await self.static_files.answer(environ)
        return await self.audiences.answer(environ) if WATCHED_PATH.fullmatch(environ["PATH_INFO"]) else None

    async def _ask(self, threads: ThreadPoolExecutor, environ: dict[str, Any]) -> Answer:
        return await asyncio.get_running_loop().run_in_executor(threads, Answer.of, self.django, environ)

    async def _pass_on(self, environ: dict[str, Any], receive: Receive, send: Send) -> None:
        body, reply = IncomingBody(receive), Reply()
        length = int(environ.get("CONTENT_LENGTH", "0").partition(",")[0])
        with SpooledTemporaryFile(PIECE_BYTES) as arrived:
            if length > MAX_ANONYMOUS_BYTES or "HTTP_TRANSFER_ENCODING" in environ:
                # Django may refuse it unread. If not, it waits for it in a thread that voters do not need.
                threads, environ["wsgi.input"] = self.upload_threads, io.BufferedReader(body)
            else:
                threads, environ["wsgi.input"] = self._threads_for(environ), arrived
                try:
                    while length and body.more:
                        arrived.write(await body.next_piece())
                except BrokenOff:
                    environ[BROKEN_OFF] = True
                arrived.seek(0)
            may_convert = threads is self.upload_threads and CONVERTING_PATH.fullmatch(environ["PATH_INFO"])
            async with self.converting if may_convert else nullcontext():
                writing = asyncio.get_running_loop().run_in_executor(threads, self._answer, environ, reply)
                if threads in (self.team_threads, self.upload_threads):
                    self.long_work.add(writing)
                await reply.forward(writing, receive, send)

    def _threads_for(self, environ: dict[str, Any]) -> ThreadPoolExecutor:
        """Voters wait behind no video, no watcher, no organiser and no upload, which may be slow to convert."""
        if environ["PATH_INFO"].startswith(MEDIA_PREFIX):
            return self.media_threads
        if CASTING_PATH.fullmatch(environ["PATH_INFO"]):
            return self.casting_threads
        if WATCHED_PATH.fullmatch(environ["PATH_INFO"]):
            return self.watching_threads
        if environ.get("CONTENT_TYPE", "").startswith("multipart/"):
            return self.upload_threads
        has_token = environ.get("HTTP_AUTHORIZATION", "").lower().startswith("bearer")
        return self.team_threads if has_token or environ["PATH_INFO"].startswith(TEAM_PREFIXES) else self.threads

    def _answer(self, environ: dict[str, Any], reply: Reply) -> None:
        screen_content_type(environ)
        response = self.django(environ, reply.start)  # type: ignore[arg-type]
        try:
            reply.write(response)
        finally:
            response.close()


def _environ(scope: dict[str, Any]) -> dict[str, Any]:
    environ = {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.errors": sys.stderr,
        "wsgi.input_terminated": True,
    }
    for name, value in scope["headers"]:
        # X_Forwarded_For would get past a proxy, and then be taken for its X-Forwarded-For.
        if b"_" not in name:
            key = name.decode().upper().replace("-", "_")
            key = key if key in ("CONTENT_LENGTH", "CONTENT_TYPE") else f"HTTP_{key}"
            earlier = environ[key] + ("; " if key == "HTTP_COOKIE" else ",") if key in environ else ""
            environ[key] = earlier + value.decode("latin-1")
    return environ
