"""Runs child processes, restarts those that die, and stops them all together."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

STOP_SECONDS = 5
RESTART_PAUSE = 1.0
LIFELINE = "RANKWELL_SUPERVISED"


def supervise(commands: Mapping[str, Sequence[str]], on_tick: Callable[[], None] = lambda: None) -> None:
    """Runs each of these `rankwell` commands until Ctrl-C or SIGTERM."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    children = {name: _start(arguments) for name, arguments in commands.items()}
    try:
        while not stopping.wait(0.1):
            on_tick()
            for name, child in children.items():
                if child.poll() is not None and not stopping.wait(RESTART_PAUSE):
                    print(f"The {name} stopped with status {child.returncode}. Restarting it.", file=sys.stderr)
                    _stop([child])
                    children[name] = _start(commands[name])
    finally:
        _stop(list(children.values()))


def follow_supervisor() -> None:
    """In a child: die with the supervisor, even after `kill -9`, and not stay behind holding its port."""

    def wait_for_end_of_input() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.killpg(0, signal.SIGKILL)

    if os.environ.pop(LIFELINE, None):
        threading.Thread(target=wait_for_end_of_input, daemon=True).start()


def _start(arguments: Sequence[str]) -> subprocess.Popen[bytes]:
    # A process group of its own, so that it can be ended together with the processes that it starts.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "rankwell", *arguments],
        stdin=subprocess.PIPE,
        stdout=sys.stderr,
        env=os.environ | {LIFELINE: "1"},
        start_new_session=True,
    )


def _stop(children: Sequence[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
    deadline = time.monotonic() + STOP_SECONDS
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.wait(max(0, deadline - time.monotonic()))
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        child.communicate()
