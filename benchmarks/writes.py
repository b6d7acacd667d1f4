"""How long a cast waits behind an organiser's largest actions, and what memory the web process keeps after them.

    python -m benchmarks.writes [sqlite | postgres] [SCENE ...]

One voter casts all the while on a small poll, and another on the poll that is being worked on, if it takes ballots.
"""

import io
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from aiosmtpd.controller import Controller
from PIL import Image

from benchmarks.measure import Report
from benchmarks.services import services_for
from tests.fixtures.backends import free_port, wait_for
from tests.fixtures.servers import Server
from tests.support import ROOT

LONGEST_WAIT = 0.5
BETWEEN_CASTS = 0.02
KEPT_MEGABYTES = 100
VOTERS = 100_000
OPTIONS = list("abcdefghij")
ROLL = "email,name\n" + "".join(f"member{n}@example.org,Member Number{n}\n" for n in range(VOTERS - 1))


class Busy:
    """A mail server that takes nothing, so that all mail stays queued."""

    async def handle_MAIL(self, *_):
        return "421 Try again later"


class Stage:
    """Makes requests as the organiser, and times the casts beside them."""

    def __init__(self, server, report):
        self.server, self.report = server, report
        self.voters = [(server.open_poll(OPTIONS), {})]

    def ask(self, path, method="POST", **how):
        answer = self.server.api.request(method, path, **how)
        assert answer.is_success, answer.text
        return answer

    def draft(self, **fields):
        poll = self.ask("polls/", json={"title": "Large", "questions": [{"options": OPTIONS}], **fields}).json()
        return poll, f"polls/{poll['id']}/"

    def fill(self, poll, ballots):
        fill = [sys.executable, "-m", "benchmarks.fill_box", poll["id"], str(ballots)]
        subprocess.run(fill, cwd=ROOT, env=self.server.environment, check=True)

    def wait_until(self, path, is_so):
        wait_for(lambda: time.sleep(0.4) or is_so(self.server.api.get(path)))

    def settle(self):
        wait_for(lambda: time.sleep(0.4) or not self.server.query("SELECT 1 FROM workqueue_chore"))

    def do(self, name, path, method="POST", **how):
        with self.timing(name):
            return self.ask(path, method, **how)

    @contextmanager
    def voting_in(self, poll, **voter):
        self.voters.append((poll, voter))
        yield
        self.voters.pop()

    @contextmanager
    def timing(self, name):
        done, began = threading.Event(), time.monotonic()
        with ThreadPoolExecutor() as pool:
            waits = [pool.submit(self._longest_wait, done, *each) for each in self.voters]
            try:
                yield
            finally:
                done.set()
        name = f"{name} ({time.monotonic() - began:.1f} s): longest cast, in seconds"
        self.report.check(name, max(wait.result() for wait in waits), at_most=LONGEST_WAIT)

    def _longest_wait(self, done, poll, voter):
        longest, ranking = 0, OPTIONS
        while not done.wait(BETWEEN_CASTS):
            began, ranking = time.monotonic(), ranking[::-1]  # a voter on a roll changes their vote each time
            self.server.cast(poll, ranking, **voter).raise_for_status()
            longest = max(longest, time.monotonic() - began)
        return longest


def election(stage):
    poll, at = stage.draft(access="roll", secret=False)
    (code,) = stage.ask(at + "voters/", json={"codes": 1}).json()["codes"]
    stage.do("add a roll of 100,000", at + "voters/", json={"text": ROLL})
    stage.do("open it and queue the invitations", at + "open/")
    receipt = stage.server.cast(poll, OPTIONS, code=code).json()["receipt"]
    with stage.voting_in(poll, code=code, receipt=receipt):
        stage.do("correct a voter", at + "voters/2/", "PATCH", json={"email": "other@example.org"})
        stage.do("search the roll", at + "voters/?search=nobody", "GET")
        stage.do("export the roll", at + "voters/file/", "GET")
        stage.do("ask for reminders", at + "mail/", json={"purpose": "reminder"})
    stage.do("close it", at + "close/")
    with stage.timing("publish the record and queue the result's mail"):
        stage.wait_until(at + "record/", lambda answer: answer.is_success)
        stage.settle()
    stage.do("erase the roll", at + "erase/")


def codes(stage):
    poll, at = stage.draft(access="roll")
    (code,) = stage.ask(at + "voters/", json={"codes": 1}).json()["codes"]
    stage.ask(at + "open/")
    receipt = stage.server.cast(poll, OPTIONS, code=code).json()["receipt"]
    with stage.voting_in(poll, code=code, receipt=receipt):
        stage.do("make 20,000 codes in an open poll", at + "voters/", json={"codes": 20_000})
        stage.do("replace their slips", at + "voters/slips/", json={"first": 2, "last": 20_001})


def pictures(stage):
    file = io.BytesIO()
    Image.linear_gradient("L").resize((7_000, 7_000)).convert("RGBA").save(file, "PNG", compress_level=3)

    def upload(_number):
        stage.ask("pictures/", files={"file": ("large.png", file.getvalue())})

    with stage.timing("upload four pictures of 49 megapixels"), ThreadPoolExecutor(4) as pool:
        list(pool.map(upload, range(4)))


def secret(stage):
    poll, at = stage.draft(secret=True)
    stage.ask(at + "open/")
    stage.fill(poll, VOTERS)
    stage.do("close a secret poll of 100,000", at + "close/")
    with stage.timing("count it and publish its record"):
        stage.wait_until(at + "record/", lambda answer: answer.is_success)


def ballots(stage):
    poll, at = stage.draft(questions=[{"options": OPTIONS, "methods": ["markov"]}])
    stage.ask(at + "open/")
    stage.fill(poll, VOTERS)
    with stage.voting_in(poll):
        stage.do("export 100,000 ballots", at + "exports/csv/", "GET")
    if "DATABASE_URL" not in stage.server.environment:
        with stage.timing("back up the database"):
            assert stage.server.command("backup", stage.server.folder / "backup").returncode == 0
    with stage.timing("delete that poll"):
        stage.ask(at, "DELETE")
        stage.settle()


def groups(stage):
    _poll, at = stage.draft(questions=[])
    file = "worker,group,ranking\n" + "".join(f"w{row % 50},prompt {row // 3},a>b>c>d\n" for row in range(15_000))
    stage.do("import judgments of 5,000 groups", at + "imports/", files={"file": ("groups.csv", file)})
    stage.do("open that job", at + "open/")
    stage.do("exclude a worker", at + "workers/1/exclude/")
    stage.do("copy the job", at + "duplicate/")
    with stage.timing("delete it"):
        stage.ask(at, "DELETE")
        stage.settle()


def items(stage):
    _poll, at = stage.draft(kind="crowd", questions=[])
    stage.do("upload 9,000 items", at + "items/", json={"items": [f"Item {n}" for n in range(9_000)]})
    stage.do("open that job", at + "open/")
    stage.do("add 1,000 items", at + "items/", json={"items": [f"More {n}" for n in range(1_000)]})


def tournament(stage):
    teams = [f"Team {n}" for n in range(1_000)]
    _poll, at = stage.draft(kind="tournament", questions=[{"options": teams}])
    pairs = [(teams[n % 1_000], teams[(n + 1 + n // 1_000) % 1_000]) for n in range(19_999)]
    matches = [{"first": first, "second": second, "result": "first"} for first, second in pairs]
    stage.do("enter 20,000 matches", at + "matches/", json={"matches": matches})
    stage.do("enter one more", at + "matches/", json={"matches": [matches[0] | {"result": "draw"}]})


SCENES = {each.__name__: each for each in (election, codes, pictures, secret, ballots, groups, items, tournament)}


def web_megabytes(server):
    """Of the process that answers requests, which is the one that holds the voter's connection."""
    listing = subprocess.check_output(["ss", "-Htnp", "state", "established", f"sport = :{server.port}"], text=True)
    pid = listing.partition("pid=")[2].partition(",")[0]
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", pid])) / 1024


def main(folder, database="sqlite", *scenes):
    report = Report()
    with ExitStack() as stack:
        smtp = Controller(Busy(), "127.0.0.1", free_port(), ready_timeout=60, server_hostname="localhost")
        smtp.start()
        stack.callback(smtp.stop)
        environment = stack.enter_context(services_for(database)).environment
        environment["EMAIL_URL"] = f"smtp://127.0.0.1:{smtp.port}"
        server = stack.enter_context(Server(folder, PYTHONPATH=str(ROOT), **environment))
        stage = Stage(server, report)
        with stage.timing("nothing else"):
            time.sleep(1)
        before = web_megabytes(server)
        for name in scenes or SCENES:
            SCENES[name](stage)
            time.sleep(1)
            kept = web_megabytes(server) - before
            report.check(f"  megabytes kept by the web process, over {before:.0f}", kept, at_most=KEPT_MEGABYTES)
        report.check("errors in the log", server.log.count("ERROR"), at_most=0)
    report.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
