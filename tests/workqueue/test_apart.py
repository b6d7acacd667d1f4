"""Real forks, made by a process of its own that acts as a worker."""

import json
import subprocess
import sys

import pytest

from tests.fixtures.servers import prepared_server

WORKER = """
import json, os, threading, time
from rankwell.startup import start_django

start_django()
from django.db import OperationalError
from workqueue import apart, chores, pieces, turns
from workqueue.models import Chore

apart.SHORT_WORK = apart.TICK = 0.02
turns.share_the_worker(forks=True)
worker, seen = os.getpid(), {}


def compute(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass


def await_forks():
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.main_thread():
            thread.join()


@chores.chore
def write_much():
    pieces.write_in_pieces(compute(pieces.PIECE_SECONDS) for _ in range(3))
    seen["finished in the worker"] = os.getpid() == worker


@chores.chore
def meet_an_outage():
    compute(0.1)
    raise OperationalError


def refuse_a_fork():
    raise BlockingIOError(11, "Resource temporarily unavailable")


chores.later(write_much)
await_forks()
seen["left after writing"] = Chore.objects.count()

Chore.objects.create(name="meet_an_outage", arguments={})
for _ in range(2):
    Chore.objects.update(leased_until=None)
    chores.resume_chores()
    await_forks()
seen["attempts after two outages"] = Chore.objects.get().attempts
Chore.objects.all().delete()

os.fork = refuse_a_fork
Chore.objects.create(name="compute", arguments={"seconds": 0.1})
chores.chore(compute)
chores.resume_chores()
seen["left without a fork"] = Chore.objects.count()
print(json.dumps(seen))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_long_writes_go_apart_and_neither_an_outage_nor_a_refused_fork_costs_an_attempt(request):
    server = prepared_server(request)
    server.anonymous.close()
    ran = subprocess.run([sys.executable, "-c", WORKER], env=server.environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout) == {
        "left after writing": 0,
        "attempts after two outages": 1,
        "left without a fork": 0,
    }
