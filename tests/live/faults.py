"""Casts without a pause while processes and services are killed, then checks that nothing was lost.

The long form: python -m tests.live.faults 60
"""

import os
import random
import signal
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from redis import Redis as RedisClient

from tallying.engine import Profile, count
from tallying.engine.totals import Totals
from tests.fixtures.backends import Postgres, Redis, wait_for
from tests.fixtures.servers import Server

OPTIONS = list("abcde")
VOTERS = 4
MOST_SECONDS = 1800


class Trial:
    def __init__(self, server, postgres, redis, seed):
        self.server, self.postgres, self.redis, self.rng = server, postgres, redis, random.Random(seed)
        self.poll = server.open_poll(OPTIONS)
        self.acknowledged, self.over = {}, threading.Event()
        self.deadline = time.monotonic() + MOST_SECONDS
        self.faults = [
            lambda: self.kill("web"),
            lambda: self.kill("worker"),
            lambda: self.kill("beat"),
            self.kill_one_lane,
            self.kill_redis,
            self.flush_redis,
            self.crash_postgres,
        ]

    def run(self, faults):
        """Returns how many ballots were acknowledged. Every kind of fault comes once before any comes twice."""
        rounds = range(faults // len(self.faults) + 1)
        plan = [fault for _ in rounds for fault in self.rng.sample(self.faults, len(self.faults))][:faults]
        with ThreadPoolExecutor(VOTERS) as pool:
            voting = pool.map(self.vote, [self.rng.random() for _ in range(VOTERS)])
            try:
                for fault in plan:
                    self.await_more_ballots()
                    time.sleep(self.rng.random())
                    fault()
            finally:
                self.over.set()
            list(voting)
        self.check()
        return len(self.acknowledged)

    def vote(self, seed):
        """Like a careful client: without an answer, it sends the same receipt again. It changes one vote in five."""
        rng, receipt = random.Random(seed), None
        while not self.over.wait(0.02):
            receipt = receipt if receipt and rng.random() < 0.2 else f"{rng.getrandbits(128):032x}"
            ranking = rng.sample(OPTIONS, rng.randint(1, 5))
            while not (answer := self.try_cast(ranking, receipt)):
                assert time.monotonic() < self.deadline
                time.sleep(0.1)
            self.acknowledged[answer["tracker"]] = ranking

    def try_cast(self, ranking, receipt):
        try:
            answer = self.server.cast(self.poll, ranking, receipt=receipt)
        except httpx.TransportError:
            return None
        return None if answer.status_code == 503 else answer.raise_for_status().json()

    def await_more_ballots(self):
        before = len(self.acknowledged)
        wait_for(lambda: len(self.acknowledged) >= before + 10)

    def kill(self, name):
        self.server.stop(name, how=signal.SIGKILL)
        self.server.start(name)

    def kill_one_lane(self):
        lane = self.rng.choice(["quick", "slow"])
        os.kill(wait_for(lambda: self.server.children("worker").get(lane)), signal.SIGKILL)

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

    def check(self):
        stored = [key for (key,) in self.server.query("SELECT key FROM tallying_ballot WHERE retired IS NULL")]
        assert sorted(stored) == sorted(self.acknowledged)

        (question,) = self.server.current_results(self.poll)["questions"]
        offline = Profile.from_rankings(list(self.acknowledged.values()), OPTIONS)
        assert (question["ballots"], question["pairwise"]) == (len(stored), Totals.of(offline).pairwise.tolist())
        for method, tolerance in (("markov", 1e-12), ("plackett-luce", 1e-4)):
            assert question["results"][method]["scores"] == pytest.approx(count(offline, method).scores, abs=tolerance)


def run_trial(folder, faults, seed=1):
    """On services of its own, as it crashes them."""
    postgres, redis = Postgres(), Redis()
    try:
        with Server(folder, DATABASE_URL=postgres.new_database(), REDIS_URL=redis.url) as server:
            return Trial(server, postgres, redis, seed).run(faults)
    finally:
        redis.stop()
        postgres.remove()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        ballots = run_trial(Path(scratch), int(sys.argv[1]))
    print(f"After {sys.argv[1]} faults, each of {ballots:,} acknowledged ballots is there once, and results agree.")
