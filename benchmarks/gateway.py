"""Our gateway on granian beside waitress, a maintained buffering server, on loopback. Needs Linux and waitress.

python -m benchmarks.gateway
"""

import http.client
import resource
import select
import socket
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from benchmarks.footprint import leaders_of, seconds_used
from benchmarks.load import BALLOT, SITE
from benchmarks.measure import Report
from rankwell.gateway import THREADS
from tests.fixtures.servers import Server

IDLE = 2_000
MEGABYTES = 64
# Both get room for the idle connections. By default waitress also makes a thread wait once 16 MB of a reply are unsent.
GATEWAY = [
    "granian",
    "--interface=asginl",
    "--http=1",
    "--no-ws",
    "--backpressure=10000",
    "--http1-header-read-timeout=60000",
    "rankwell.asgi:application",
]
WAITRESS = [
    "waitress",
    "--channel-timeout=600",
    f"--threads={THREADS}",
    "--connection-limit=10000",
    "--asyncore-use-poll",
    f"--outbuf-high-watermark={1 << 40}",
    f"--max-request-body-size={256 << 20}",
    "rankwell.asgi:application.django",
]


class WebServer(Server):
    """The web process alone, so that all of its processor time goes on requests."""

    def __init__(self, folder):
        super().__init__(folder, **SITE)
        self.commands = {"web": ["web", "--port", str(self.port)]}

    def change_to(self, module, *arguments):
        self.stop()
        self.program = [sys.executable, "-m", module]
        self.commands = {"web": ["--host=127.0.0.1", f"--port={self.port}", *arguments]}
        self.start()

    def processor_seconds(self):
        return seconds_used(*leaders_of(self))

    def connect(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60))


def ask(connection, path, body=None, content_type="application/json"):
    connection.request("POST" if body else "GET", path, body, {"Content-Type": content_type})
    answer = connection.getresponse()
    assert answer.status in (200, 201), answer.status
    answer.read()


def cost(server, repeats, *request):
    """The server's processor milliseconds for each request, and the median milliseconds that the client waited."""
    with server.connect() as connection:
        ask(connection, *request)
        before, waits = server.processor_seconds(), []
        for _ in range(repeats):
            started = time.perf_counter()
            ask(connection, *request)
            waits.append(time.perf_counter() - started)
        return 1000 * (server.processor_seconds() - before) / repeats, 1000 * statistics.median(waits)


def start_request(server, line, length=0):
    client = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    headers = f"Host: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: {length}"
    client.sendall(f"{line} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
    return client


def megabytes_taken_before_refusal(server, path):
    sent = 0
    with start_request(server, f"POST {path}", MEGABYTES << 20) as client, suppress(ConnectionError):
        while sent < MEGABYTES and not select.select([client], [], [], 0.05)[0]:
            client.sendall(bytes(1 << 20))
            sent += 1
    return sent


def measure(report, name, server, poll):
    cast = (f"/api/v1/polls/{poll['id']}/ballots/", BALLOT)
    part = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n%b\r\n--x--\r\n'
    upload = ("/api/large/", part % bytes(MEGABYTES << 20), "multipart/form-data; boundary=x")
    download = f"/api/large/?megabytes={MEGABYTES}"
    report.check(f"{name}: CPU ms for an empty view", cost(server, 600, "/empty/")[0])
    report.check("  CPU ms for a cast", cost(server, 300, *cast)[0])
    report.check(f"  CPU ms for an upload of {MEGABYTES} MB", cost(server, 3, *upload)[0])
    report.check(f"  CPU ms for a download of {MEGABYTES} MB", cost(server, 3, download)[0])
    report.check("  MB of a stranger's upload taken before it is refused", megabytes_taken_before_refusal(server, "/"))
    with ExitStack() as stack:
        for _ in range(2 * THREADS):
            stack.enter_context(start_request(server, f"POST {cast[0]}", len(BALLOT)))
            stack.enter_context(start_request(server, f"GET {download}"))
        report.check("  ms that a cast waits beside stalled ballots and downloads", cost(server, 20, *cast)[1])
    with ExitStack() as stack:
        closed = select.poll()
        for _ in range(IDLE):
            ask(idle := stack.enter_context(server.connect()), "/empty/")
            closed.register(idle.sock, select.POLLIN)
        report.check(f"  CPU ms for an empty view beside {IDLE:,} idle connections", cost(server, 200, "/empty/")[0])
        report.check(f"  CPU ms for a cast beside {IDLE:,} idle connections", cost(server, 200, *cast)[0])
        report.check("  idle connections closed meanwhile", len(closed.poll(0)), at_most=0)


def main(folder):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    report = Report()
    with WebServer(folder) as server:
        poll = server.open_poll()
        for name, command in (("Gateway", GATEWAY), ("Waitress", WAITRESS)):
            server.change_to(*command)
            measure(report, name, server, poll)
    report.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
