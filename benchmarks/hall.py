"""2,000 phones at one address vote through the ballot page and then watch the results, under the default settings.

python -m benchmarks.hall [sqlite | postgres | postgres-2] [live | after-vote | reveal] ...

Each hall takes two minutes, and needs both cores to itself.
Without arguments, all run on SQLite, and the live one on PostgreSQL too.
"""

import asyncio
import gc
import random
import re
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx

from benchmarks.footprint import leaders_of, seconds_used
from benchmarks.measure import Report
from benchmarks.phones import Phone
from benchmarks.services import SETUPS, services_for
from tests.fixtures.servers import OPERATOR, Server

PHONES, ARRIVING_SECONDS, CHOOSING_SECONDS = 2_000, 54, 2
LAST_SECONDS = 15
OPTIONS = [f"Option {number}" for number in range(6)]
LANGUAGES = ["en-GB,en;q=0.9"] * 5 + ["en-US,en;q=0.9"] * 3 + ["de-DE,de;q=0.9,en;q=0.8", "pl-PL,pl;q=0.9"]
POLLS = {
    "live": {"embed_sites": ["https://example.org"]},
    "after-vote": {"results": "after_vote"},
    "reveal": {"access": "roll", "secret": True, "results": "after_close"},
}
# Of a poll that may be embedded, one phone in so many watches it in a frame.
ONE_FRAMED_IN = 4


class Hall:
    def __init__(self, server, fields, phones):
        self.server, self.draw = server, random.Random(0)
        created = server.api.post("polls/", json={"title": "Hall", "questions": [{"options": OPTIONS}], **fields})
        self.id, self.is_secret = created.raise_for_status().json()["id"], fields.get("secret")
        self.ballots, self.may_frame = [f"/p/{self.id}/"] * phones, "embed_sites" in fields
        if fields.get("access") == "roll":
            codes = server.api.post(f"polls/{self.id}/voters/", json={"codes": phones}).raise_for_status().json()
            self.ballots = [f"/v/?code={code}" for code in codes["codes"]]
        server.api.post(f"polls/{self.id}/open/").raise_for_status()
        self.cast_seconds, self.cast_at, self.lags, self.closed_at = [], [], [], 0

    async def run(self, session=None):
        """With the organiser's `session`, everybody watches, and so does a screen in the meeting-room view."""
        phones = [Phone(self.server.port, self.draw.choice(LANGUAGES)) for _ in self.ballots]
        moments = sorted(self.draw.uniform(0, ARRIVING_SECONDS * len(phones) / PHONES) for _ in phones)
        self.started, self.all_voted = time.monotonic(), asyncio.Event()
        async with asyncio.timeout(ARRIVING_SECONDS + 2 * LAST_SECONDS), asyncio.TaskGroup() as tasks:
            for number, (phone, moment) in enumerate(zip(phones, moments, strict=True)):
                tasks.create_task(self._attend(phone, number, moment, watches=bool(session)))
            if session:
                phones.append(Phone(self.server.port, "en", session))
                tasks.create_task(self._watch(phones[-1], "room"))
            await self.all_voted.wait()
            self.connections = sum(not reader.at_eof() for phone in phones for reader, _ in phone.idle)
            if self.is_secret:
                self.closed_at = time.monotonic()
                await asyncio.to_thread(self.server.api.post, f"polls/{self.id}/close/")
        for phone in phones:
            phone.close()
        return self

    @property
    def slow_cast(self):
        """The 95th percentile in milliseconds, from pressing the button to the confirmation."""
        return 1000 * statistics.quantiles(self.cast_seconds, n=20)[-1]

    async def _attend(self, phone, number, moment, *, watches):
        await asyncio.sleep(moment)
        page = await phone.open_ballot(self.ballots[number])
        await asyncio.sleep(CHOOSING_SECONDS)
        pressed = time.monotonic()
        await phone.cast(page, self.draw)
        self.cast_at.append(time.monotonic())
        self.cast_seconds.append(self.cast_at[-1] - pressed)
        if len(self.cast_at) == len(self.ballots):
            self.all_voted.set()
        if watches:
            await self._watch(phone, "embed/results" if self.may_frame and number % ONE_FRAMED_IN == 0 else "results")

    async def _watch(self, phone, page):
        """Notes how long the oldest ballot that each page brings had been kept from this watcher."""
        since, seen = time.monotonic(), 0
        async for ballots in phone.watch(f"/p/{self.id}/{page}/"):
            if seen < min(ballots, len(self.cast_at)):
                self.lags.append(time.monotonic() - max(self.cast_at[seen], since, self.closed_at))
            seen = ballots
            if seen == len(self.ballots):
                return
        raise AssertionError(f"A page stopped asking at {seen} ballots.")


def organisers_session(server):
    with httpx.Client(trust_env=False) as browser:
        form = OPERATOR | {"csrfmiddlewaretoken": browser.get(server.setup_link).cookies["csrftoken"]}
        browser.post(server.setup_link, data=form)
        return {"sessionid": browser.cookies["sessionid"]}


def measure(report, server, name, fields, session):
    unwatched = asyncio.run(Hall(server, fields, PHONES).run())
    hall, used, own = Hall(server, fields, PHONES), seconds_used(*leaders_of(server)), time.process_time()
    try:
        asyncio.run(hall.run(session))
    except TimeoutError:
        report.check(f"{name}: ran out of time, with {len(hall.cast_at)} ballots cast", 1, at_most=0)
        return
    used, own = seconds_used(*leaders_of(server)) - used, time.process_time() - own
    stored = server.api.get(f"polls/{hall.id}/").json()["ballots"]
    report.check(f"{name}: ballots", stored, at_least=PHONES, at_most=PHONES)
    report.check("  seconds until all had voted", hall.cast_at[-1] - hall.started, at_most=60)
    report.check(f"  processor seconds of Rankwell's processes (the phones took {own:.0f})", used)
    report.check("  connections open by then", hall.connections)
    slow = f"  95th percentile of a cast: {hall.slow_cast:.0f} ms, over {unwatched.slow_cast:.0f} ms unwatched"
    report.check(slow, hall.slow_cast / unwatched.slow_cast, at_most=5)
    report.check("  seconds until a watcher saw a ballot: median", statistics.median(hall.lags))
    report.check("  and the longest", max(hall.lags), at_most=3)
    report.check("  errors in the log", len(re.findall("ERROR|Traceback", server.log)), at_most=0)


def run_on(report, setup, polls):
    with (
        tempfile.TemporaryDirectory() as folder,
        services_for(setup) as services,
        Server(Path(folder), **services.environment) as server,
    ):
        session = organisers_session(server)
        # The first requests load templates and catalogues, which would slow the baseline and so flatter the ratio.
        asyncio.run(Hall(server, POLLS["live"], 30).run(session))
        for name in polls:
            measure(report, server, f"{setup}, {name}", POLLS[name], session)


def main(arguments):
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    gc.disable()  # its pauses here would be taken for the server's
    report = Report()
    for setup in [name for name in SETUPS if name in arguments] or SETUPS:
        usual = POLLS if setup == "sqlite" else ["live"]
        run_on(report, setup, [name for name in POLLS if name in arguments] or usual)
    report.finish()


if __name__ == "__main__":
    main(sys.argv[1:])
