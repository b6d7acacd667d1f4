"""A further reader of the results, beside the first one and beside an empty view, through all of the middleware."""

import asyncio
import os
import random

from benchmarks.measure import Report, timed

os.environ["DJANGO_SETTINGS_MODULE"] = "benchmarks.load_site.settings"

# isort: split
import benchmarks.scratch_site  # noqa: F401

# isort: split
from django.core.handlers.wsgi import WSGIHandler
from django.test import Client
from django.urls import reverse

from accounts.organisations import ensure_user
from polls.core.drafting import create_poll
from polls.core.lifecycle import close_poll, open_poll
from polls.core.voting import cast_ballot
from polls.web.renderings import KEPT
from rankwell.gateway import Gateway
from tallying.recount.stale import recount

SIZES = ((1, 6), (50, 20))
BALLOTS, READERS, AT_ONCE = 20, 200, 64
draw = random.Random(0)
phone = Client(headers={"Host": "127.0.0.1", "Accept-Encoding": "gzip"})


def counted_poll(questions, size):
    organisation = ensure_user("benchmark@example.org").memberships.get().organisation
    options = [f"Option {number}" for number in range(size)]
    asked = [{"title": f"Question {number}", "options": options, "methods": ["markov"]} for number in range(questions)]
    poll = create_poll(organisation, None, {"title": "Hall", "questions": asked})
    open_poll(poll, None)
    for _ in range(BALLOTS):
        cast_ballot(poll, {"answers": [{"ranking": draw.sample(options, size)} for _ in asked]}, None)
    return count(poll)


def count(poll):
    for result in poll.box.results.all():
        recount(result.pk)
    return poll


def milliseconds(address, readers=READERS, before=lambda: None, **headers):
    def read():
        before()
        assert {phone.get(address, headers=headers).status_code for _ in range(readers)} == {200}

    phone.get(address, headers=headers)
    return 1000 * timed(read, repeats=5)[0] / readers


def milliseconds_in_a_crowd(gateway, address):
    """For each of many readers who ask the gateway at once."""
    scope = {"method": "GET", "scheme": "http", "path": address, "query_string": b""}
    scope |= {"headers": [(b"host", b"127.0.0.1"), (b"accept-encoding", b"gzip")]}
    scope |= dict.fromkeys(("server", "client"), ("127.0.0.1", 80))

    async def send(message):
        assert message.get("status", 200) == 200

    async def read():
        await asyncio.gather(*(gateway(scope, asyncio.Future, send) for _ in range(AT_ONCE)))

    return 1000 * timed(lambda: asyncio.run(read()), repeats=5)[0] / AT_ONCE


def main():
    report, gateway = Report(), Gateway(WSGIHandler())

    def check(name, address, **headers):
        further, empty = milliseconds(address, **headers), milliseconds("/empty/")
        report.check(f"  {name}: {further:.2f} ms over an empty view's {empty:.2f}", further / empty, at_most=3)

    for questions, size in SIZES:
        poll = counted_poll(questions, size)
        page, api = reverse("results", args=[poll.pk]), reverse("api:results", args=[poll.pk])
        report.check(f"{questions} × {size}: the first reader, processor ms", milliseconds(page, 1, KEPT.kept.clear))
        report.check("  the first reader of the API", milliseconds(api, 1, KEPT.kept.clear))
        check("a further reader", page)
        check("a further reader of the API", api)
        for name, address in {"page": page, "API": api}.items():
            share = milliseconds_in_a_crowd(gateway, address) / milliseconds_in_a_crowd(gateway, "/empty/")
            report.check(f"  one of {AT_ONCE} at once at the gateway, over an empty view: {name}", share, at_most=3)
        close_poll(poll, None)
        count(poll)
        check("closed, in another language", page, accept_language="de")
    report.finish()


if __name__ == "__main__":
    main()
