"""Clients that stall or vanish in the middle of a request, as phones do."""

import json
import socket
from contextlib import ExitStack

import pytest

from rankwell.gateway import SMALL_BODY_BYTES, THREADS
from tests.support import DINNER_OPTIONS

BALLOT = json.dumps({"answers": [{"ranking": [[DINNER_OPTIONS[0]]]}]}).encode()


def start_post(server, path, sent, length, content_type="application/json"):
    client = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    head = (
        f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: {content_type}\r\nContent-Length: {length}\r\n\r\n"
    )
    client.sendall(head.encode() + sent)
    return client


def status_of(client):
    with client.makefile("rb") as answer:
        return int(answer.readline().split()[1])


@pytest.mark.parametrize("padding", [0, SMALL_BODY_BYTES])
def test_stalled_clients_hold_up_nobody_and_can_finish_later(server, padding):
    poll, body = server.open_poll(), BALLOT + b" " * padding
    path = f"/api/v1/polls/{poll['id']}/ballots/"
    with ExitStack() as stack:
        stalled = [stack.enter_context(start_post(server, path, body[:9], len(body))) for _ in range(3 * THREADS)]
        assert server.cast(poll, DINNER_OPTIONS).status_code == 201
        assert server.current_results(poll)["ballots"] == 1
        for client in stalled:
            client.sendall(body[9:])
        assert set(map(status_of, stalled)) == {201}
    assert server.current_results(poll)["ballots"] == 1 + len(stalled)


def test_an_upload_past_the_limit_is_refused_without_waiting_for_it(server):
    with start_post(server, "/api/v1/polls/", b"", 10**9) as client:
        assert status_of(client) == 413
