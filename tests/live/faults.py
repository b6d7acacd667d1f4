"""Casts without a pause while processes and services are killed, then checks that nothing was lost.

The long form: python -m tests.live.faults 300 postgres (or sqlite)
"""

import os
import random
import signal
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import httpx
import pytest
from redis import Redis as RedisClient

from tallying.engine import Profile, count
from tallying.engine.totals import Totals
from tests.fixtures.backends import Postgres, Redis, wait_for
from tests.fixtures.servers import Server

OPTIONS = list("abcde")
POLLS = [{}, {"secret": True}, {"access": "roll", "secret": True}, {"access": "roll", "secret": False}]
# Enough for casts to share transactions.
VOTERS_OF_A_POLL = 4
CODES_FOR_A_FAULT = 60
MOST_SECONDS = 3600


class Election:
    """A poll, and the ballots that its voters were told are stored."""

    def __init__(self, server, fields, faults):
        self.server, self.poll = server, server.open_poll(OPTIONS, **fields)
        self.address, self.on_roll = f"polls/{self.poll['id']}", "access" in fields
        self.acknowledged, self.answers = {}, 0
        if self.on_roll:
            made = server.api.post(f"{self.address}/voters/", json={"codes": faults * CODES_FOR_A_FAULT})
            self.codes = made.raise_for_status().json()["codes"]

    def vote(self, rng, over):
        """Like a careful client: without an answer, it sends the same receipt again. It changes one vote in five."""
        deadline, voter = time.monotonic() + MOST_SECONDS, None
        while not over.wait(0.02):
            voter = voter if voter and rng.random() < 0.2 else self.new_voter(rng) or voter
            ranking = rng.sample(OPTIONS, rng.randint(1, 5))
            while not (answer := self.try_cast(ranking, **voter)):
                assert time.monotonic() < deadline
                time.sleep(0.1)
            self.acknowledged[answer["tracker"]] = ranking
            self.answers += 1

    def new_voter(self, rng):
        """None once the roll is used up."""
        with suppress(IndexError):
            return {"receipt": f"{rng.getrandbits(128):032x}", "code": self.codes.pop() if self.on_roll else None}

    def try_cast(self, ranking, **voter):
        try:
            answer = self.server.cast(self.poll, ranking, **voter)
        except httpx.TransportError:
            return None
        return None if answer.status_code == 503 else answer.raise_for_status().json()

    def check(self):
        if not self.poll["secret"]:
            self.check_results()  # from the running totals
        self.server.api.post(f"{self.address}/close/").raise_for_status()
        self.check_results()
        record = wait_for(lambda: (found := self.server.api.get(f"{self.address}/record/")).is_success and found).json()
        assert record["trackers"] == sorted(self.acknowledged)
        assert not self.on_roll or record["turnout"]["voted"] == len(self.acknowledged)

    def check_results(self):
        (question,) = self.server.current_results(self.poll)["questions"]
        offline = Profile.from_rankings(list(self.acknowledged.values()), OPTIONS)
        assert question["ballots"] == len(self.acknowledged)
        assert question["pairwise"] == Totals.of(offline).pairwise.tolist()
        for method, tolerance in (("markov", 1e-12), ("plackett-luce", 1e-4)):
            assert question["results"][method]["scores"] == pytest.approx(count(offline, method).scores, abs=tolerance)


class Trial:
    def __init__(self, server, postgres=None, redis=None):
        self.server, self.postgres, self.redis, self.rng = server, postgres, redis, random.Random(1)
        self.faults = [partial(self.kill, name) for name in server.commands]
        if postgres:
            self.faults += [self.kill_one_lane, self.kill_redis, self.flush_redis, self.crash_postgres]
        else:
            self.faults += [partial(self.kill_child, "serve", name) for name in ("web", "quick")]

    def run(self, faults):
        """Returns how many ballots were acknowledged. Every kind of fault comes once before any comes twice."""
        rounds = range(faults // len(self.faults) + 1)
        plan = [fault for _ in rounds for fault in self.rng.sample(self.faults, len(self.faults))][:faults]
        self.elections, over = [Election(self.server, fields, faults) for fields in POLLS], threading.Event()
        voters = self.elections * VOTERS_OF_A_POLL
        with ThreadPoolExecutor(len(voters)) as pool:
            voting = [pool.submit(each.vote, random.Random(self.rng.random()), over) for each in voters]
            try:
                for fault in plan:
                    self.await_more_ballots()
                    time.sleep(self.rng.random() / 2)
                    fault()
            finally:
                over.set()
                for voter in voting:
                    voter.result()
        for election in self.elections:
            election.check()
        return sum(len(election.acknowledged) for election in self.elections)

    def await_more_ballots(self):
        for election in self.elections:
            wait_for(lambda each=election, before=election.answers: each.answers >= before + VOTERS_OF_A_POLL)

    def kill(self, name):
        self.server.stop(name, how=signal.SIGKILL)
        self.server.start(name)

    def kill_child(self, parent, name):
        with suppress(ProcessLookupError):  # a lane without work may have just left
            os.kill(wait_for(lambda: self.server.children(parent).get(name)), signal.SIGKILL)

    def kill_one_lane(self):
        self.kill_child("worker", self.rng.choice(["quick", "slow"]))

    def kill_redis(self):
        self.redis.stop()
        self.await_more_ballots()
        self.redis.start()

    def flush_redis(self):
        with RedisClient.from_url(self.redis.url) as client:
            client.flushall()

    def crash_postgres(self):
        self.postgres.stop("immediate")
        self.postgres.start()


def run_trial(folder, faults, database):
    """On services of its own, as it crashes them."""
    if database == "sqlite":
        with Server(folder) as server:
            return Trial(server).run(faults)
    postgres, redis = Postgres(), Redis()
    try:
        with Server(folder, DATABASE_URL=postgres.new_database(), REDIS_URL=redis.url) as server:
            return Trial(server, postgres, redis).run(faults)
    finally:
        redis.stop()
        postgres.remove()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        ballots = run_trial(Path(scratch), int(sys.argv[1]), sys.argv[2])
    print(f"After {sys.argv[1]} faults, each of {ballots:,} acknowledged ballots is there once, and results agree.")
