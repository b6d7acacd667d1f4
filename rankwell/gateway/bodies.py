"""A request's body and its reply, passed between the event loop, which has the client, and one of Django's threads."""

import asyncio
import io
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import Any

from rankwell.request_limits import SILENT_SECONDS, BrokenOff

Receive = Callable[[], Awaitable[dict[str, Any]]]
Send = Callable[[dict[str, Any]], Awaitable[None]]

# Long, because a send waits until megabytes of the kernel's buffer have drained.
SENDING_SECONDS = 1800
PIECE_BYTES = 256 << 10
REPLY_BYTES_IN_MEMORY = 2 << 20


class IncomingBody(io.RawIOBase):
    def __init__(self, receive: Receive) -> None:
        self.receive, self.loop = receive, asyncio.get_running_loop()
        self.piece, self.more, self.broken = io.BytesIO(), True, False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        """For Django's thread."""
        while not (size := self.piece.readinto(buffer)) and self.more:
            self.piece = io.BytesIO(asyncio.run_coroutine_threadsafe(self.next_piece(), self.loop).result())
        return size

    async def next_piece(self) -> bytes:
        if not self.broken:
            with suppress(TimeoutError):
                async with asyncio.timeout(SILENT_SECONDS):
                    message = await self.receive()
                if message["type"] == "http.request":
                    self.more = message.get("more_body", False)
                    return bytes(message["body"])
        self.broken = True
        raise BrokenOff


class Reply:
    """Django writes it at full speed, and it is sent meanwhile at the client's."""

    def __init__(self) -> None:
        self.loop, self.ready, self.lock = asyncio.get_running_loop(), asyncio.Event(), threading.Lock()
        self.spool = SpooledTemporaryFile(REPLY_BYTES_IN_MEMORY)  # noqa: SIM115 - `forward` closes it
        self.written = self.sent = 0

    def start(self, status: str, headers: list[tuple[str, str]]) -> None:
        self.head = head_of(status, headers)

    def write(self, pieces: Iterable[bytes]) -> None:
        """For Django's thread. It stops early if the client has gone."""
        for piece in pieces:
            with self.lock:
                if self.spool.closed:
                    return
                self.spool.seek(self.written)
                self.written += self.spool.write(piece)
            if self.written - self.sent >= PIECE_BYTES and not self.ready.is_set():
                self.loop.call_soon_threadsafe(self.ready.set)

    async def forward(self, writing: asyncio.Future[None], receive: Receive, send: Send) -> None:
        """If writing fails this raises before the last piece, so that the client sees a broken download."""
        writing.add_done_callback(lambda _: self.ready.set())
        try:
            await self.ready.wait()
            if writing.done():
                writing.result()
            await send(self.head)
            if writing.done() and self.written <= PIECE_BYTES:
                await send({"type": "http.response.body", "body": self._take()})
            else:
                await _first_of(self._stream(writing, send), _disconnection(receive))
        finally:
            with self.lock:
                self.spool.close()

    async def _stream(self, writing: asyncio.Future[None], send: Send) -> None:
        more = True
        while more:
            await self.ready.wait()
            if finished := writing.done():
                writing.result()
            piece = self._take()
            more = not finished or self.sent < self.written
            try:
                async with asyncio.timeout(SENDING_SECONDS):
                    await send({"type": "http.response.body", "body": piece, "more_body": more})
            except TimeoutError:
                return
            if not writing.done() and self.written - self.sent < PIECE_BYTES:
                self.ready.clear()

    def _take(self) -> bytes:
        with self.lock:
            self.spool.seek(self.sent)
            piece = self.spool.read(PIECE_BYTES)
        self.sent += len(piece)
        return piece


def head_of(status: str, headers: list[tuple[str, str]]) -> dict[str, Any]:
    pairs = [(name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in headers]
    return {"type": "http.response.start", "status": int(status[:3]), "headers": pairs}


async def _disconnection(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


async def _first_of(*coroutines: Coroutine[Any, Any, None]) -> None:
    ended, others = await asyncio.wait(map(asyncio.create_task, coroutines), return_when=asyncio.FIRST_COMPLETED)
    for task in others:
        task.cancel()
    for task in ended:
        task.result()
