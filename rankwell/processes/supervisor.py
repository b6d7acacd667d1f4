"""Runs child processes, restarts those that die, and stops them all together."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from rankwell.processes.children import Child, stop
from workqueue.sweeps import await_waking

TICK_SECONDS = 0.1
RESTART_PAUSE = 1.0


class Role(NamedTuple):
    title: str
    run: Callable[[], None]


def supervise(
    roles: Mapping[str, Role],
    wanted: Callable[[list[str]], Iterable[str]] = list,
    on_tick: Callable[[], None] = lambda: None,
) -> None:
    """Until Ctrl-C or SIGTERM, starts those of the roles without a process that are `wanted`. By default, all are."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    children: dict[str, Child] = {}
    resting_until = dict.fromkeys(roles, 0.0)
    woken = False

    def note_failure(name: str, what: str) -> None:
        print(f"The {roles[name].title} {what}. Restarting it.", file=sys.stderr)
        resting_until[name] = time.monotonic() + RESTART_PAUSE

    try:
        while not stopping.is_set():
            for name in [name for name, child in children.items() if child.status is not None]:
                child = children.pop(name)
                if child.status:
                    note_failure(name, f"stopped with status {child.status}")
                stop([child])
            vacant = [name for name in roles if name not in children and resting_until[name] <= time.monotonic()]
            for name in wanted(vacant):
                try:
                    children[name] = Child(name, roles[name].run)
                except OSError as error:  # the machine is out of memory, which need not stop the voting
                    note_failure(name, f"could not start: {error.strerror}")
            on_tick()
            if woken:  # a hall would wake it for every ballot
                time.sleep(TICK_SECONDS)
            woken = await_waking(0 if woken else TICK_SECONDS)
    finally:
        stop(list(children.values()))
