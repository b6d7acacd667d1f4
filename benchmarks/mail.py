"""Invitations through a real server and worker to an SMTP server on loopback, beside the first release.

python -m benchmarks.mail [postgres]
"""

import asyncio
import statistics
import sys
import tempfile
import time
from bisect import bisect_left
from pathlib import Path

from aiosmtpd.controller import Controller

from benchmarks.first_release import first_release
from benchmarks.measure import Report
from benchmarks.services import services_for
from tests.fixtures.backends import free_port, wait_for
from tests.fixtures.servers import Server

SECONDS = 5
VOTERS = 100_000
SLOW_ANSWER = 0.06  # seconds, as of a server that scans and stores each mail. 0.1.0 then sends 15 a second
LIMIT = 40  # a second


class Sink:
    """Notes when each address got its mail, and reads none."""

    def __enter__(self):
        port, self.received, self.delay = free_port(), [], 0
        self.url, self.controller = f"smtp://127.0.0.1:{port}", Controller(self, "127.0.0.1", port, ready_timeout=60)
        self.controller.start()
        return self

    def __exit__(self, *_):
        self.controller.stop()

    async def handle_DATA(self, server, session, envelope):
        self.received.append((time.monotonic(), envelope.rcpt_tos[0]))
        await asyncio.sleep(self.delay)
        return "250 OK"

    def rate(self, delay=0):
        self.delay = delay
        wait_for(lambda: self.received, 120)
        time.sleep(1)
        before = len(self.received)
        time.sleep(SECONDS)
        return (len(self.received) - before) / SECONDS

    def wait_for(self, address):
        start, before = time.monotonic(), len(self.received)
        return wait_for(lambda: [at for at, to in self.received[before:] if to == address])[0] - start


def invite(server):
    body = {"title": "Board", "access": "roll", "questions": [{"options": ["Ann", "Bo", "Cy"]}]}
    poll = server.api.post("polls/", json=body).raise_for_status().json()
    roll = "\n".join(f"voter{number}@example.org" for number in range(VOTERS))
    server.api.post(f"polls/{poll['id']}/voters/", json={"text": roll}).raise_for_status()
    server.api.post(f"polls/{poll['id']}/open/").raise_for_status()


def cast_seconds(server, poll):
    seconds = []
    for _ in range(100):
        start = time.monotonic()
        server.cast(poll, ["sushi"]).raise_for_status()
        seconds.append(time.monotonic() - start)
        time.sleep(0.01)
    return statistics.quantiles(seconds, n=20)[-1], max(seconds)


def main(folder, database="sqlite"):
    report = Report()
    with (
        Sink() as sink,
        services_for(database) as services,
        Server(folder / "old", EMAIL_URL=sink.url, **services.environment, **first_release(folder / "old")) as old,
    ):
        invite(old)
        slow_before, before = sink.rate(SLOW_ANSWER), sink.rate()
    with (
        Sink() as sink,
        services_for(database) as services,
        Server(folder, EMAIL_URL=sink.url, **services.environment) as server,
    ):
        poll, by_address = server.open_poll(), server.open_poll(access="email")
        usual, _ = cast_seconds(server, poll)
        invite(server)
        slow, rate = sink.rate(SLOW_ANSWER), sink.rate()
        name = f"A slow server: {slow:.0f} mails a second, over {slow_before:.0f} in 0.1.0"
        report.check(name, slow / slow_before, at_least=10)
        report.check(f"One that answers at once: mails a second ({before:.0f} in 0.1.0)", rate, at_least=150)
        during, longest = cast_seconds(server, poll)
        report.check(f"Meanwhile, 95% of casts: {during * 1e3:.0f} ms, over {usual * 1e3:.0f} ms", during / usual)
        report.check("  the longest, in seconds", longest, at_most=0.5)
        server.anonymous.post(f"polls/{by_address['id']}/admissions/", json={"email": "ann@example.net"})
        report.check("  seconds until a link that a voter asks for", sink.wait_for("ann@example.net"), at_most=3)

        server.stop(how=9)
        server.environment["EMAIL_LIMIT"], sent = f"{LIMIT}/second", len(sink.received)
        server.start()
        wait_for(lambda: len(sink.received) > sent)
        report.check(
            f"After a kill, with a limit of {LIMIT} a second: mails a second", sink.rate(), at_least=LIMIT * 0.7
        )
        times = [at for at, _ in sink.received[sent:]]
        most = max(bisect_left(times, at + 1) - index for index, at in enumerate(times))
        report.check("  the most in any second", most, at_most=LIMIT)
        addresses = [to for _, to in sink.received]
        report.check("  sent twice", len(addresses) - len(set(addresses)), at_most=32)
    report.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
