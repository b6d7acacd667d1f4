"""Child processes. On Linux they are forked, so they start at once and share what their parent has imported."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

import click
from django.db import connection

from rankwell.startup import start_django

# macOS's own libraries may crash in a forked child.
FORKS = sys.platform == "linux"
STOP_SECONDS = 5
# Where Linux keeps the name that `top` shows.
OWN_NAME = Path("/proc/self/comm")

Value = TypeVar("Value")


class Child:
    """Runs a function with Django started, in a process group that ends with it and with this process."""

    def __init__(self, name: str, run: Callable[[], None]) -> None:
        # Neither a database's connection nor its pool's threads survive a fork.
        connection.close()
        if connection.vendor == "postgresql":
            connection.close_pool()  # type: ignore[attr-defined]
        context: Any = multiprocessing.get_context("fork" if FORKS else "spawn")
        self.process = context.Process(target=_live, args=[name, run, *_lifeline()])
        # The child's collector would write to every object, and so copy the memory that it shares.
        gc.freeze()
        try:
            self.process.start()
        finally:
            gc.unfreeze()

    @property
    def status(self) -> int | None:
        """None while it runs."""
        return self.process.exitcode


def stop(children: Sequence[Child]) -> None:
    running = [child for child in children if child.status is None]
    for child in running:
        child.process.terminate()
    deadline = time.monotonic() + STOP_SECONDS
    # `join` would also wait for the processes that a child has forked.
    while any(child.status is None for child in running) and time.monotonic() < deadline:
        time.sleep(0.01)
    for child in children:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.process.pid, signal.SIGKILL)
        child.process.kill()
        child.process.join()
        child.process.close()


def in_child(work: Callable[[], Value]) -> Value:
    """Waits for its value. Neither the memory that it takes nor any thread that it starts stays here."""
    answers, answering = multiprocessing.Pipe(duplex=False)
    with answers:
        with answering:
            child = Child("setup", partial(_answer, work, answering))
        try:
            answer = answers.recv()
        except EOFError:
            raise click.ClickException("Rankwell could not start.") from None
        finally:
            stop([child])
    if isinstance(answer, click.ClickException):
        raise answer
    return answer


def _answer(work: Callable[[], object], answering: Connection) -> None:
    try:
        answer = work()
    except click.ClickException as refusal:
        answer = refusal
    answering.send(answer)


@cache
def _lifeline() -> tuple[Any, Any]:
    """A pipe into which nothing is written. It ends when this process does, even by `kill -9`."""
    return multiprocessing.Pipe(duplex=False)


def _live(name: str, run: Callable[[], None], lifeline: Connection, parents_end: Connection) -> None:
    def die_with_parent() -> None:
        lifeline.poll(None)
        os.killpg(0, signal.SIGKILL)

    os.setpgid(0, 0)
    parents_end.close()
    threading.Thread(target=die_with_parent, daemon=True).start()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with suppress(OSError):
        OWN_NAME.write_text(f"rankwell {name}")
    if not FORKS:
        start_django()
    run()
