"""The Celery workers, one for each lane. Without Redis, a lane has a process only while it has work."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib import import_module
from itertools import islice
from typing import TYPE_CHECKING, Any

from celery import platforms, signals
from celery.exceptions import SecurityWarning

from rankwell.celery import BROKER_URL, IN_MEMORY, LANES, app
from rankwell.processes.children import FORKS
from rankwell.processes.supervisor import Role, supervise
from workqueue.sweeps import start_turn

if TYPE_CHECKING:
    from workqueue.lookout import Lookout

IDLE_SECONDS = 3
# What a worker would import as it starts.
CELERY_PARTS = [
    *(f"celery.app.{name}" for name in ("amqp", "control", "events", "log")),
    *(f"celery.worker.{name}" for name in ("autoscale", "components", "consumer", "strategy")),
    "celery.apps.worker",
    "celery.concurrency.solo",
    "celery.events.dispatcher",
    "kombu.transport.memory",
]


def supervise_workers(others: Mapping[str, Role], on_tick: Callable[[], None] = lambda: None) -> None:
    """Runs the workers, and these other processes beside them."""
    on_demand, lookout = FORKS and BROKER_URL == IN_MEMORY, new_lookout()
    _do_once_for_all_workers()
    lanes = {lane: Role(f"{lane} worker", partial(run_worker, lane, leaves=on_demand)) for lane in LANES}

    def wanted(vacant: list[str]) -> Iterator[str]:
        yield from (name for name in vacant if name in others or not on_demand)
        if on_demand and (absent := [name for name in vacant if name in lanes]):
            # One in each tick, so that on a single core the official result comes first.
            yield from islice(lookout.lanes_with_work(absent), 1)

    supervise({**others, **lanes}, wanted, on_tick)


def run_worker(lane: str, *, leaves: bool = False) -> None:
    """A solo pool counts in the main thread, where a time limit can interrupt it."""
    signals.worker_ready.connect(_stop_at_once)
    signals.worker_ready.connect(lambda **_: import_module("workqueue.turns").share_the_worker(forks=FORKS), weak=False)
    signals.worker_ready.connect(lambda **_: start_turn(lane), weak=False)
    if BROKER_URL == IN_MEMORY:
        _feed_from_within(lane, leaves)
    quiet = dict.fromkeys(["quiet", "without_gossip", "without_mingle", "without_heartbeat"], True)
    worker = app.Worker(pool="solo", queues=[lane], hostname=f"{lane}-{os.getpid()}@%h", loglevel="WARNING", **quiet)
    worker.start()
    raise SystemExit(worker.exitcode)


def new_lookout() -> "Lookout":
    """Django must have started."""
    app.loader.import_default_modules()
    return import_module("workqueue.lookout").Lookout(LANES)


def _do_once_for_all_workers() -> None:
    for name in CELERY_PARTS:
        import_module(name)
    app.finalize()
    app.backend  # noqa: B018 - finding it reads the metadata of every installed package
    _rehearse_a_count()
    # The warning about running as root.
    platforms.check_privileges(app.conf.accept_content)  # type: ignore[attr-defined]
    warnings.simplefilter("ignore", SecurityWarning)


def _rehearse_a_count() -> None:
    """A first count loads its methods and its words, which takes longer than the count."""
    engine = import_module("tallying.engine")
    engine.count(engine.Profile.from_rankings([["a", "b"]], ["a", "b"]), "markov").to_json()
    import_module("tallying.engine.registry").get_method("plackett-luce")


def _feed_from_within(lane: str, leaves: bool) -> None:
    """Without Redis no other process can reach this worker's queue, so it starts its own turns."""
    lookout = new_lookout()

    def await_work(**_: Any) -> None:
        idle_since = time.monotonic()
        while not any(lookout.lanes_with_work([lane])):
            if leaves and time.monotonic() > idle_since + IDLE_SECONDS:
                if _may_leave():
                    os._exit(0)
                idle_since = time.monotonic()
            time.sleep(LANES[lane] / 2)
        start_turn(lane)

    signals.task_postrun.connect(await_work, weak=False)


def _may_leave() -> bool:
    """Not while a thread works on, or a lease is about to end: its work may be this worker's."""
    working = [each for each in threading.enumerate() if not each.daemon and each is not threading.main_thread()]
    return not (working or import_module("workqueue.lookout").lease_ends_soon())


def _stop_at_once(**_: Any) -> None:
    """Celery would finish a long count first. There is no need: its lease runs out, and it is done again."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))
