"""A phone that asks what a browser asks, cheaply enough for thousands to share the server's processors.

tests/browser/test_hall.py holds it against Chromium.
"""

import asyncio
import gzip
import html
import re
import time
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlencode

CONNECTIONS = 6
PERIOD = 1.5  # as in live.js
HEADERS = (
    "Host: 127.0.0.1:{port}\r\nConnection: keep-alive\r\nAccept: */*\r\nAccept-Encoding: gzip, deflate\r\n"
    "User-Agent: Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Mobile Safari/537.36\r\n"
    "Accept-Language: {language}\r\nReferer: http://127.0.0.1:{port}/\r\n"
)
FILE = re.compile(r'<(?:link|script|img)\s[^>]*?(?:href|src)="(/[^"]+)"')
HIDDEN_FIELD = re.compile(r'<input type="hidden" name="([^"]+)" value="([^"]*)"')
# The meeting room's turnout, or the status above the results.
BALLOTS_SHOWN = re.compile(r'(?:id="turnout">\s*<span class="stat">|</span>\s*<span class="muted">)([\d,.\s]+)')
PLACE_FIELD = re.compile(r'<input type="number" name="([^"]+)"')


class Reply(NamedTuple):
    status: int
    head: str
    body: bytes

    @property
    def text(self):
        return _text_of(self.body)


class Results(NamedTuple):
    version: str
    ballots: int
    files: list[str]


class Phone:
    def __init__(self, port, language, cookies=()):
        self.port, self.headers = port, HEADERS.format(port=port, language=language)
        self.cookies, self.cached, self.idle = dict(cookies), set(), []
        self.turns = asyncio.Semaphore(CONNECTIONS)

    async def open_ballot(self, address):
        page = (await self.ask(address)).text
        await self._load(FILE.findall(page))
        return page

    async def cast(self, page, draw):
        """As ballot.js does, up to the confirmation."""
        names = PLACE_FIELD.findall(page)
        places = zip(names, draw.sample(range(1, len(names) + 1), len(names)), strict=True)
        address = re.search(r'<form class="ballot" method="post" action="([^"]+)"', page)[1]
        headers = f"Content-Type: application/x-www-form-urlencoded\r\nOrigin: http://127.0.0.1:{self.port}\r\n"
        reply = await self.ask(address, headers, urlencode(dict(HIDDEN_FIELD.findall(page)) | dict(places)))
        if reply.status == 302:
            reply = await self.ask(re.search(r"\nlocation: (\S+)", reply.head)[1])
        assert 'id="tracker"' in reply.text, reply.head

    async def watch(self, address):
        """As live.js does. Yields the number of ballots on each page that arrives, until one can change no more."""
        shown = _results_in((await self.ask(address)).body)
        await self._load(shown.files)
        yield shown.ballots
        pause = PERIOD
        while shown.version:
            await asyncio.sleep(pause)
            started = time.monotonic()
            reply = await self.ask(address, f"If-None-Match: {shown.version}\r\nCache-Control: no-cache\r\n")
            if reply.status != 304:
                shown = _results_in(reply.body)
                yield shown.ballots
            taken = time.monotonic() - started
            pause = max(PERIOD - taken, taken)

    async def ask(self, address, headers="", form=""):
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        headers += f"Cookie: {cookies}\r\n" * bool(cookies) + f"Content-Length: {len(form)}\r\n" * bool(form)
        request = f"{'POST' if form else 'GET'} {address} HTTP/1.1\r\n{self.headers}{headers}\r\n{form}"
        async with self.turns:
            reply = await self._exchange(request.encode())
        if "set-cookie" in reply.head:
            self.cookies.update(re.findall(r"\nset-cookie: ([^=]+)=([^;]*)", reply.head))
        assert reply.status in (200, 302, 304) or (reply.status == 403 and "etag" in reply.head), reply.head
        return reply

    def close(self):
        for _reader, writer in self.idle:
            writer.close()

    async def _load(self, files):
        new = set(files) - self.cached
        self.cached |= new
        await asyncio.gather(*map(self.ask, new))

    async def _exchange(self, request):
        """A browser tries again when the server has closed a connection that lay idle."""
        is_new = not self.idle
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port) if is_new else self.idle.pop()
        try:
            writer.write(request)
            head = (await reader.readuntil(b"\r\n\r\n")).decode()
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()
            if is_new:
                raise
            return await self._exchange(request)
        length = re.search(r"\ncontent-length: (\d+)", head)
        assert length or head[9:12] == "304", head
        body = await reader.readexactly(int(length[1])) if length else b""
        self.idle.append((reader, writer))
        return Reply(int(head[9:12]), head, body)


def _text_of(body):
    return (gzip.decompress(body) if body.startswith(b"\x1f\x8b") else body).decode()


@lru_cache(maxsize=64)
def _results_in(body):
    page = _text_of(body)
    ballots = BALLOTS_SHOWN.search(page)
    version = html.unescape(re.search(r'data-version="([^"]*)"', page)[1])
    return Results(version, int(re.sub(r"\D", "", ballots[1])) if ballots else 0, FILE.findall(page))
