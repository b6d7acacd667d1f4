"""Runs child processes, restarts those that die, and stops them all together."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from rankwell.processes.children import Child, stop

TICK_SECONDS = 0.05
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
    try:
        while not stopping.is_set():
            for name in [name for name, child in children.items() if child.status is not None]:
                child = children.pop(name)
                if status := child.status:
                    print(f"The {roles[name].title} stopped with status {status}. Restarting it.", file=sys.stderr)
                    resting_until[name] = time.monotonic() + RESTART_PAUSE
                stop([child])
            vacant = [name for name in roles if name not in children and resting_until[name] <= time.monotonic()]
            for name in wanted(vacant):
                children[name] = Child(name, roles[name].run)
            on_tick()
            time.sleep(TICK_SECONDS)
    finally:
        stop(list(children.values()))
