"""Fifty workers at once on a real server with its background workers, beside release 0.1.0. Needs Linux.

python -m benchmarks.crowd_load sqlite|postgres
"""

import gzip
import http.client
import json
import random
import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.first_release import first_release
from benchmarks.footprint import leaders_of, seconds_used
from benchmarks.measure import Report
from benchmarks.services import services_for
from tests.fixtures.servers import Server

WORKERS, TASKS_EACH = 50, 5
ITEMS, GOLD, SYSTEMS, PROMPTS = 200, 20, 10, 100


def items(numbers, **fields):
    return [{"key": f"k{number}", "label": f"Item {number}", **fields} for number in numbers]


def jobs(is_first_release):
    """By name. The first release has no systems, authors or suggestions, so it runs the same tasks without them."""
    pool = {"options": items(range(ITEMS))}
    gold = [{"options": items(range(at, at + 4)), "gold": [[f"k{at}"]]} for at in range(ITEMS, ITEMS + 4 * GOLD, 4)]
    prompts = [
        {"description": f"Prompt {number}", "options": items(range(SYSTEMS), description="An answer. " * 40)}
        for number in range(PROMPTS)
    ]
    board = {"questions": prompts, "setup": {"items_per_task": 2}}
    ideas = {"questions": [{"options": items(range(ITEMS))}], "setup": {"items_per_task": 2}}
    if not is_first_release:
        board["setup"]["aim"], ideas["allow_suggestions"] = "leaderboard", True
        for option in (option for prompt in prompts for option in prompt["options"]):
            option["system"] = f"system-{option['key']}"
        for number, option in enumerate(ideas["questions"][0]["options"]):
            option["author"] = f"w{number % WORKERS}"
    return {
        "plain": {"questions": [pool], "setup": {}},
        "gold": {"questions": [pool, *gold], "setup": {"gold_every": 4}},
        "leaderboard": board,
        "ideas": ideas,
    }


def best_first(texts):
    """The places of the items, in a careful worker's order."""
    marks = [int(re.search(r"\d+", text)[0]) + random.gauss(0, 3) for text in texts]
    return sorted(range(len(texts)), key=marks.__getitem__)


class Worker:
    def __init__(self, server, job, name):
        self.job, self.name = job, name
        self.connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
        self.headers = {"Accept-Encoding": "gzip", "Content-Type": self.content_type}
        self.enter()

    def close(self):
        self.connection.close()

    def ask(self, path, body, expected):
        self.connection.request("GET" if body is None else "POST", path, body, self.headers)
        response = self.connection.getresponse()
        text = response.read()
        assert response.status == expected, (response.status, text[:500])
        return (gzip.decompress(text) if response.getheader("Content-Encoding") else text).decode()

    def work(self):
        for _ in range(TASKS_EACH):
            self.do_task()


class ApiWorker(Worker):
    content_type = "application/json"

    def post(self, name, **body):
        return json.loads(self.ask(f"/api/v1/polls/{self.job['id']}/{name}/", json.dumps(body).encode(), 201))

    def enter(self):
        code = self.post("workers", external_id=self.name, entry=self.job["entry_secret"])["code"]
        self.headers["Authorization"] = f"Voter {code}"

    def do_task(self):
        task = self.post("assignments")
        order = best_first([option["label"] for option in task["options"]])
        self.post(
            "ballots", assignment=task["id"], answers=[{"ranking": [[task["options"][at]["key"]] for at in order]}]
        )


class PageWorker(Worker):
    content_type = "application/x-www-form-urlencoded"

    def post(self, **fields):
        path = f"/jobs/{self.job['id']}/work/?entry={self.job['entry_secret']}&worker={self.name}"
        self.ask(path, urlencode(fields).encode(), 302)
        self.page = self.ask(path, None, 200)

    def enter(self):
        self.post(step="start")

    def do_task(self):
        order, places = (
            best_first(re.findall(r">(Item \d+)<", self.page)),
            re.findall(r'"number" name="(.*?)"', self.page),
        )
        answer = {places[at]: place for place, at in enumerate(order, 1)} if places else {"q0-best": "AB"[order[0]]}
        self.post(task=re.search(r'name="task" value="(\w+)"', self.page)[1], **answer)


def run(server, services, fields, worker_class):
    """Processor milliseconds for each task with its answer, and tasks a second."""
    setup = fields["setup"] | {"tasks_per_worker": 500, "max_judgments": 100_000}
    poll = server.open_poll(**fields | {"kind": "crowd", "setup": setup})
    job = poll | server.api.get(f"polls/{poll['id']}/job/").json()
    roots = [*services, *leaders_of(server)]
    with ExitStack() as stack, ThreadPoolExecutor(WORKERS) as threads:
        workers = [stack.enter_context(closing(worker_class(server, job, f"w{number}"))) for number in range(WORKERS)]
        server.current_results(poll)  # opening the job is not timed
        before, started = seconds_used(*roots), time.perf_counter()
        done = len(list(threads.map(worker_class.work, workers))) * TASKS_EACH
        seconds, spent = time.perf_counter() - started, seconds_used(*roots) - before
    assert server.api.get(f"polls/{poll['id']}/").json()["ballots"] == done
    server.api.post(f"polls/{poll['id']}/close/").raise_for_status()
    return 1000 * spent / done, done / seconds


def measure(folder, database, *, is_first_release):
    folder.mkdir()
    release = first_release(folder) if is_first_release else {}
    with services_for(database) as services, Server(folder, **release, **services.environment) as server:
        return {
            f"{name}, {interface}": run(server, services.process_ids, fields, worker_class)
            for name, fields in jobs(is_first_release).items()
            for interface, worker_class in (("API", ApiWorker), ("page", PageWorker))
        }


def main(folder, database):
    report = Report()
    first = measure(folder / "first", database, is_first_release=True)
    for name, (cost, rate) in measure(folder / "now", database, is_first_release=False).items():
        first_cost, first_rate = first[name]
        figures = f"{cost:.1f} ms over {first_cost:.1f}, at {rate:.0f} a second against {first_rate:.0f}"
        report.check(f"{name}: {figures}", cost / first_cost, at_most=1 / 3)
    report.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1])
