"""A crowd job on the real server, with its real workers counting and planning behind it."""

import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.stats import kendalltau

from tallying.engine.crowd.simulation import CROWDS, SimulatedCrowd
from tests.support import ROOT

TRUTH = {f"item {number}": score for number, score in enumerate(np.linspace(3, -3, 20))}
GOLD = {f"gold {number}": 6 - 4 * number for number in range(4)}
WORKERS = 50


def work(server, job, number):
    """Works until there is no more, now and then skipping, undoing or sending twice. Returns what was acknowledged."""
    crowd, accepted = SimulatedCrowd(CROWDS["A"], seed=1), {}
    crowd.random = np.random.default_rng(number)
    with server.client() as client:

        def post(path, *expected, **body):
            response = client.post(f"polls/{job['id']}/{path}", json=body)
            assert response.status_code in expected, response.text
            assert response.status_code != 409 or response.json()["code"] in ("paused", "closed"), response.text
            return response

        entered = post("workers/", 201, external_id=crowd.ids[number], entry=job["entry_secret"]).json()
        client.headers["Authorization"] = f"Voter {entered['code']}"
        yield
        while (given := post("assignments/", 201, 204, 409)).status_code != 204:
            time.sleep(0.5)
            if given.status_code == 409:
                continue
            task, whim = given.json(), crowd.random.random()
            if whim < 0.05:
                post(f"assignments/{task['id']}/skip/", 204)
                continue
            labels = {option["key"]: option["label"] for option in task["options"]}
            ranking = crowd.rank(number, {key: (TRUTH | GOLD)[label] for key, label in labels.items()})
            ballot = {"assignment": task["id"], "answers": [{"ranking": ranking}]}
            if post("ballots/", 201, 409, **ballot).status_code == 409:
                continue
            accepted[task["id"]] = [crowd.ids[number], [[labels[key] for key in tier] for tier in ranking]]
            if whim > 0.9:
                post("ballots/", 200, 409, **ballot)
            elif whim > 0.85 and post(f"assignments/{task['id']}/undo/", 200, 409).status_code == 200:
                del accepted[task["id"]]
                post(f"assignments/{task['id']}/skip/", 204)
        assert post("finish/", 200).json()["completion_code"] == job["completion_code"]
        yield accepted


def test_fifty_workers_at_once_until_the_job_settles(each_server):
    server, gold = each_server, {"options": list(GOLD), "gold": [[name] for name in GOLD]}
    setup = {"close_when_settled": True, "tasks_per_worker": 500, "gold_every": 3}
    poll = server.open_poll(kind="crowd", setup=setup, questions=[{"options": sorted(TRUTH)}, gold])
    path = f"polls/{poll['id']}/job/"
    job = poll | server.api.get(path).json()
    workers = [work(server, job, number) for number in range(WORKERS)]
    with ThreadPoolExecutor(WORKERS) as threads:
        list(threads.map(next, workers))  # all have entered before the job can end
        accepted = {task: answer for (each,) in threads.map(list, workers) for task, answer in each.items()}

    results = server.current_results(poll)
    assert (results["settled"], results["final"], results["ballots"]) == (True, True, len(accepted))
    assert sum(worker["judgments"] for worker in results["workers"].values()) == len(accepted)
    exported = list(map(json.loads, server.api.get(f"{path}files/judgments.jsonl").text.splitlines()))
    assert {row["judgment"]: [row["worker"], row["ranking"]] for row in exported} == accepted
    assert len({(row["worker"], frozenset(row["shown"])) for row in exported}) == len(accepted)
    scores = results["questions"][0]["results"]["crowd"]["scores"]
    assert kendalltau([scores[name] for name in TRUTH], list(TRUTH.values())).statistic > 0.5
    assert len(server.api.get(f"{path}files/approve.txt").text.split()) == WORKERS
    assert '"ERROR"' not in server.log


def test_the_script_in_the_manual(each_server):
    (script,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/crowd-jobs.md").read_text(), re.DOTALL)
    token = each_server.api.headers["Authorization"].removeprefix("Bearer ")
    environment = {"RANKWELL_URL": each_server.url, "RANKWELL_TOKEN": token}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True, timeout=120)
    assert printed.strip().splitlines() == [re.search(r"# (\[.*\])", script)[1], *(f"simulated-{n}" for n in "123")]
