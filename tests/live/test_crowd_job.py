"""A crowd job on the real server, with its real workers counting and planning behind it."""

import json
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
from scipy.stats import kendalltau

from tallying.engine.crowd.simulation import CROWDS, SimulatedCrowd
from tallying.formats import read
from tallying.formats.pile import named_tiers
from tests.support import ROOT

TRUTH = {f"item {number}": score for number, score in enumerate(np.linspace(3, -3, 20))}
GOLD = {f"gold {number}": 6 - 4 * number for number in range(4)}
WORKERS = 50


class SimulatedWorker:
    """Now and then they skip, undo or send twice. `accepted` has what the server acknowledged."""

    def __init__(self, client, job, number):
        self.client, self.job, self.number, self.accepted = client, job, number, {}
        self.crowd = SimulatedCrowd(CROWDS["A"], seed=1)
        self.crowd.random = np.random.default_rng(number)
        self.name, self.headers = self.crowd.ids[number], {}
        entered = self.post("workers/", 201, external_id=self.name, entry=job["entry_secret"]).json()
        self.headers = {"Authorization": f"Voter {entered['code']}"}

    def post(self, path, *expected, **body):
        response = self.client.post(f"polls/{self.job['id']}/{path}", json=body, headers=self.headers)
        assert response.status_code in expected, response.text
        assert response.status_code != 409 or response.json()["code"] in ("paused", "closed"), response.text
        return response

    def work(self):
        """Does a task if there is one, and returns whether there may be more."""
        given = self.post("assignments/", 201, 204, 409)
        if given.status_code == 201:
            self._do(given.json(), whim=self.crowd.random.random())
        return given.status_code != 204

    def _do(self, task, whim):
        labels = {option["key"]: option["label"] for option in task["options"]}
        ranking = self.crowd.rank(self.number, {key: (TRUTH | GOLD)[label] for key, label in labels.items()})
        ballot = {"assignment": task["id"], "answers": [{"ranking": ranking}]}
        if whim < 0.05:
            self.post(f"assignments/{task['id']}/skip/", 204)
        elif self.post("ballots/", 201, 409, **ballot).status_code == 201:
            self.accepted[task["id"]] = [self.name, [[labels[key] for key in tier] for tier in ranking]]
            if whim > 0.9:
                self.post("ballots/", 200, 409, **ballot)
            elif whim > 0.85 and self.post(f"assignments/{task['id']}/undo/", 200, 409).status_code == 200:
                del self.accepted[task["id"]]
                self.post(f"assignments/{task['id']}/skip/", 204)


def test_fifty_workers_at_once_until_the_job_settles(each_server):
    server, gold = each_server, {"options": list(GOLD), "gold": [[name] for name in GOLD]}
    setup = {"close_when_settled": True, "tasks_per_worker": 40, "gold_every": 3}
    poll = server.open_poll(kind="crowd", setup=setup, questions=[{"options": sorted(TRUTH)}, gold])
    path = f"polls/{poll['id']}/job/"
    job = poll | server.api.get(path).json()
    with ExitStack() as stack, ThreadPoolExecutor(WORKERS) as threads:
        clients = [stack.enter_context(server.client()) for _ in range(WORKERS)]
        workers = list(threads.map(SimulatedWorker, clients, [job] * WORKERS, range(WORKERS)))
        # In bursts, or on a slow machine they would do far more work than it takes before a count could say so.
        while any(list(threads.map(SimulatedWorker.work, workers))):
            server.current_results(poll)
        codes = set(threads.map(lambda worker: worker.post("finish/", 200).json()["completion_code"], workers))
    accepted = {task: answer for worker in workers for task, answer in worker.accepted.items()}

    results = server.current_results(poll)
    assert (results["settled"], results["final"], results["ballots"]) == (True, True, len(accepted))
    assert sum(worker["judgments"] for worker in results["workers"].values()) == len(accepted)
    exported = list(map(json.loads, server.api.get(f"{path}files/judgments.jsonl").text.splitlines()))
    assert {row["judgment"]: [row["worker"], row["ranking"]] for row in exported} == accepted
    assert len({(row["worker"], frozenset(row["shown"])) for row in exported}) == len(accepted)
    scores = results["questions"][0]["results"]["crowd"]["scores"]
    assert kendalltau([scores[name] for name in TRUTH], list(TRUTH.values())).statistic > 0.5
    approved, idle = (server.api.get(f"{path}files/{name}.txt").text.split() for name in ("approve", "unanswered"))
    assert (set(approved), len(approved + idle)) == ({name for name, _ranking in accepted.values()}, WORKERS)
    assert codes == {job["completion_code"]}
    assert '"ERROR"' not in server.log


def test_the_caps_are_exact_when_all_ask_and_answer_twice_at_once(each_server):
    server, setup = each_server, {"max_judgments": 25, "tasks_per_worker": 3}
    poll = server.open_poll(kind="crowd", setup=setup, questions=[{"options": sorted(TRUTH)}])
    job = poll | server.api.get(f"polls/{poll['id']}/job/").json()
    workers = [SimulatedWorker(server.anonymous, job, number) for number in range(10)]

    def ask(worker):
        return worker, worker.post("assignments/", 201, 204)

    def answer(worker, task, step):
        ranking = [[option["key"]] for option in task["options"][::step]]
        return worker.post("ballots/", 200, 201, assignment=task["id"], answers=[{"ranking": ranking}]).status_code

    with ThreadPoolExecutor(WORKERS) as threads:
        given = [(worker, reply.json()) for worker, reply in threads.map(ask, workers * 5) if reply.content]
        statuses = list(threads.map(lambda each: answer(*each), [(*task, step) for task in given for step in (1, -1)]))
    assert (len(given), statuses.count(201)) == (25, 25)
    assert max(Counter(worker for worker, _task in given).values()) == 3
    files = (f"polls/{poll['id']}/{path}" for path in ("job/files/judgments.csv", "exports/csv/"))
    noted, counted = (read(server.api.get(path).content, "file.csv").election.questions[0].profile for path in files)
    orders = (sorted(named_tiers(ballot, each.options) for ballot in each) for each in (noted, counted))
    assert next(orders) == next(orders)


def test_the_script_in_the_manual(each_server):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    (script,) = (each for each in blocks if "httpx" in each)
    token = each_server.api.headers["Authorization"].removeprefix("Bearer ")
    environment = {"RANKWELL_URL": each_server.url, "RANKWELL_TOKEN": token}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True, timeout=120)
    assert printed.strip().splitlines() == [re.search(r"# (\[.*\])", script)[1], *(f"simulated-{n}" for n in "123")]
