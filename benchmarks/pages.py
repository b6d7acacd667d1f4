"""Processor time of pages, API calls and admin lists, at a usual size and at ten times that, without a network.

python -m benchmarks.pages [SCENE ...]

A scene takes a poll from its draft to its close, and at each stage reads every page that its pages link to.
It prints each scene's worst requests; with scenes named, all that take more than 50 ms.
"""
# ruff: noqa: E402

import sys

from benchmarks.measure import Report

NAMED, sys.argv[1:] = sys.argv[1:], []

import gc
import random
import re
import time
from html import unescape
from typing import NamedTuple
from urllib.parse import urlsplit

import benchmarks.scratch_site  # noqa: F401

# isort: split
from django.contrib import admin
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.urls import resolve, reverse

from accounts.invitations import invite
from accounts.models import Membership, User
from accounts.organisations import ensure_user
from accounts.tokens import issue_token
from benchmarks.crowd_scenes import CROWD_SCENES
from polls.budgets.what_ifs import count_what_ifs
from polls.core.voting import cast_ballot
from polls.elections.records import publish_due_records
from polls.files.importing.running import import_files
from polls.models import Poll
from polls.webhooks.subscriptions import add_webhook
from tests.fixtures.pages import as_filled
from tests.fixtures.people import count_everything

NOTICEABLE = 0.05  # seconds. Below it, a ratio is noise
API_READS = "/ /results/ /agreement/ /terms/ /turnout/ /mail/ /voters/ /matches/ /suggestions/ /what-ifs/ /record/"


class Cost(NamedTuple):
    seconds: float
    queries: int
    size: int  # of the answer


class Visit:
    """One organisation at one size. `costs` holds each request's, by what was asked."""

    def __init__(self, name):
        self.owner, self.costs, self.stage, self.chance = ensure_user(f"{name}@example.org"), {}, "", random.Random(1)
        User.objects.filter(pk=self.owner.pk).update(is_staff=True, is_superuser=True)
        self.organisation = self.owner.memberships.get().organisation
        token = issue_token(self.owner, "Benchmark")
        self.client = Client(headers={"host": "localhost", "authorization": f"Bearer {token}"})
        self.client.force_login(self.owner)

    def request(self, method, path, data=None, *, may_refuse=False, **how):
        queries, start = [], time.process_time()
        with connection.execute_wrapper(lambda execute, *query: queries.append(1) or execute(*query)):
            response = getattr(self.client, method)(path, data, **how)
            response.body = response.getvalue()
        spent, route = time.process_time() - start, resolve(urlsplit(path).path)
        assert response.status_code < (500 if may_refuse else 400), (
            path,
            re.findall(rb"errorlist.*", response.body) or response.body,
        )
        which = [value for key, value in route.kwargs.items() if key in ("name", "format", "file_format")]
        name = " ".join([self.stage, method.upper(), route.view_name, *which]).strip()
        if response.status_code < 400:
            self.costs.setdefault(name, Cost(spent, len(queries), len(response.body)))
        return response

    def api(self, path, body=None, method="post"):
        return self.request(method, f"/api/v1/{path}", body or {}, content_type="application/json")

    def act(self, path, body=None, method="post"):
        return self.api(f"polls/{self.poll['id']}/{path}", body, method)

    def page(self, name, *args):
        return reverse(name, args=[self.poll["id"], *args])

    def submit(self, path, **changes):
        """The page's form, as it is shown."""
        return self.request("post", path, as_filled(self.request("get", path)) | changes)

    def crawl(self, waiting, within):
        seen = set()
        while waiting:
            if (shape := re.sub(r"/\d+/", "/", path := waiting.pop(0))) not in seen:
                seen.add(shape)
                response = self.request("get", path, may_refuse=True)
                if response.status_code == 302:
                    waiting.append(urlsplit(response["Location"]).path)
                elif "html" in response.get("Content-Type", ""):
                    links = re.findall(r'(?:href|src|hx-get)="(?:http://[^/"]+)?(/[^"#?]*)', response.text)
                    waiting += [unescape(link) for link in links if re.match(within, link)]

    def read(self, stage):
        work()
        self.stage, key = stage, self.poll["id"]
        api = [f"/api/v1/polls/{key}{path}" for path in API_READS.split()]
        self.crawl([self.page("manage"), self.page("vote"), self.page("embedded_vote"), *api], rf"/p(olls)?/{key}/")

    def draft(self, questions, editor="edit_poll", **fields):
        self.stage = "draft"
        body = {"title": "Poll", "questions": questions, "embed_sites": ["https://example.org"], **fields}
        self.poll = self.api("polls/", body).json()
        self.read("draft")
        self.act("duplicate/")
        if editor:
            self.submit(self.page(editor))

    def open(self, ballots=0, answer=None):
        self.poll = self.act("open/").json()
        self.stage, poll = "open", Poll.objects.get(pk=self.poll["id"])
        self.keys = [[option["key"] for option in question["options"]] for question in self.poll["questions"]]
        for number in range(ballots):
            body = {"answers": [(answer or self.ranking)(keys) for keys in self.keys]}
            if number:
                cast_ballot(poll, body, None)
            else:
                self.act("ballots/", body)

    def close(self):
        self.read("open")
        self.act("close/")
        self.read("closed")

    def ranking(self, keys, most=10):
        return {"ranking": [[key] for key in self.chance.sample(keys, min(most, len(keys)))]}

    def approval(self, keys):
        return {"ranking": [self.chance.sample(keys, 4)]}

    def upload(self, lines, **settings):
        file = SimpleUploadedFile("ballots.csv", "\n".join(lines).encode())
        found = self.request("post", f"/api/v1/polls/{self.poll['id']}/imports/", {"file": file, **settings}).json()
        work()
        self.request("get", reverse("one_import", args=[found["id"]]))
        self.request("get", urlsplit(found["url"]).path)

    def rank_table(self, keys, rows):
        ranks = [str(rank) for rank in range(1, len(keys) + 1)]
        return [",".join(keys), *(",".join(self.chance.sample(ranks, len(ranks))) for _ in range(rows))]


def work():
    """What the workers would do, which is not timed here."""
    import_files()
    count_everything()
    count_what_ifs()
    publish_due_records()


def names(count, word="Option"):
    return [f"{word} {number}" for number in range(count)]


def projects(count, prefix=""):
    labels = enumerate(names(count, f"{prefix}Project"))
    return [{"label": label, "cost": str(1_000 + 37 * at), "category": f"Theme {at % 5}"} for at, label in labels]


def election(visit, ballots=3_000, candidates=12):
    question = {"title": "Council", "rulebook": "ers97", "seats": candidates // 4, "options": names(candidates)}
    visit.draft([question], "edit_election", access="link", public_ballots=True)
    visit.open()
    visit.upload(visit.rank_table(visit.keys[0], ballots))
    visit.close()
    winners = visit.act("results/", method="get").json()["questions"][0]["results"]["ers97"]["winners"]
    visit.act("countbacks/", {"reason": "vacancy", "leaving": winners[:1]})
    visit.crawl([visit.page("countback", 2), visit.page("countback_certificate", 2)], r".*/countbacks/")
    visit.act("recount/")


def meeting(visit, motions):
    questions = [{"title": title, "rulebook": "two-thirds"} for title in names(motions, "Motion")]
    visit.draft(questions, "edit_election", access="link")
    visit.open(50, lambda keys: visit.ranking(keys, 1))
    visit.close()


def roll(visit, voters):
    visit.draft([{"options": names(6)}], access="roll", secret=False)
    text = "name,email\n" + "\n".join(f"Voter {number},v{number}@example.org" for number in range(voters))
    visit.request("post", visit.page("add_voters"), {"text": text})
    visit.act("voters/", {"text": text})
    visit.open()
    visit.act("voters/2/", {"email": "right@example.org"}, "patch")
    for step in ("revoke", "restore", "code"):
        visit.act(f"voters/3/{step}/")
    visit.request("get", visit.page("roll") + "?search=v77")
    visit.act("voters/links/")
    visit.close()
    visit.act("erase/")


def admission(visit, voters):
    visit.draft([{"options": names(6)}], access="number", second_fact="pin")
    visit.act("voters/", {"voters": [{"member_number": str(at), "second_fact": f"{at:06}"} for at in range(voters)]})
    visit.open()
    visit.act("admissions/", {"member_number": "7", "second_fact": "000007"})
    visit.close()


def ranked(visit, questions=1, options=8):
    asked = [{"title": title, "options": names(options, title)} for title in names(questions, "Question")]
    german = {label: f"{label} auf Deutsch" for question in asked for label in question["options"]}
    visit.draft(asked, translations={"de": german}, allow_suggestions=True)
    visit.submit(visit.page("translate_poll", "de"))
    visit.open(50)
    visit.stage = "German"
    for name in ("vote", "results"):
        visit.request("get", visit.page(name), headers={"accept-language": "de"})
    visit.stage = "open"
    visit.act("options/", {"question": 0, "options": ["A late one"]})
    visit.act("methods/", {"methods": ["irv", "schulze", "borda"]}, "put")
    visit.close()


def suggestions(visit, waiting):
    visit.draft([{"options": names(waiting // 5)}], allow_suggestions=True)
    visit.open(5)
    words = [f"{a}{b}{c}" for a in "bdkmprst" for b in ("al", "en", "ir", "ou") for c in ("k", "ng", "st")]
    for number in range(waiting):
        visit.stage = "open" if number == waiting - 1 else "first"
        path, text = f"/api/v1/polls/{visit.poll['id']}/suggestions/", " ".join(visit.chance.sample(words, 8))
        visit.request(
            "post", path, {"text": text}, content_type="application/json", REMOTE_ADDR=f"127.0.1.{number // 20}"
        )
    visit.read("open")


def budget(visit, count=40, pots=1):
    questions = [
        {"title": name, "budget": str(count * 1_000), "answer": "approval", "options": projects(count, name)}
        for name in names(pots, "Pot")
    ]
    if pots > 1:
        questions[1:] = [question | {"district": question["title"]} for question in questions[1:]]
    visit.draft(questions, "edit_budget", kind="budget", currency="EUR")
    visit.open()
    poll = Poll.objects.get(pk=visit.poll["id"])
    for voter in range(300):
        own = (0, voter % pots)
        answers = [visit.approval(keys) if pot in own else None for pot, keys in enumerate(visit.keys)]
        cast_ballot(poll, {"answers": answers}, None)
    visit.act("ballots/", {"answers": answers})
    what_if = visit.act("what-ifs/", {"budget": "15000"}).json()
    visit.close()
    visit.request("get", visit.page("what_if", what_if["id"]))


def ratings(visit, items):
    visit.draft([{"options": names(items)}], "edit_rating_poll", kind="rating")
    visit.open(100, lambda keys: {"ratings": {key: visit.chance.randint(1, 5) for key in keys}})
    visit.close()


def tournament(visit, teams=20, matches=190):
    visit.draft([{"options": names(teams, "Team")}], "edit_tournament", kind="tournament")
    visit.open()
    pairs = [visit.chance.sample(visit.keys[0], 2) for _ in range(matches)]
    played = [{"first": a, "second": b, "result": visit.chance.choice(["first", "second", "draw"])} for a, b in pairs]
    visit.act("matches/", {"matches": played, "again": True})
    visit.stage = "one more"
    visit.act("matches/", {"matches": played[:1], "again": True})
    visit.act("teams/rename/", {"team": "Team 1", "name": "Robins"})
    visit.close()


def table(visit, columns):
    visit.draft([{"options": names(columns)}], None)
    visit.stage = "preview"
    visit.upload(visit.rank_table(names(columns), 100), preview=True)
    visit.stage = "other names"
    file = SimpleUploadedFile("ballots.csv", "\n".join(visit.rank_table(names(columns, "Opton"), 100)).encode())
    shown = visit.request("post", visit.page("import"), {"file": file})["Location"]
    work()
    visit.request("get", shown)


def organisation(visit, polls):
    add_webhook(visit.organisation, visit.owner, "https://receiver.invalid/", ["opened", "closed"])
    for number, title in enumerate(names(polls)):
        visit.poll = visit.api("polls/", {"title": title, "questions": [{"options": names(5)}]}).json()
        visit.open(1)
        member = User.objects.create(email=f"{number}.{visit.owner.email}")
        Membership.objects.create(organisation=visit.organisation, user=member, role="observer")
        if number < polls // 5:
            invite(visit.organisation, visit.owner, f"new{number}@example.org", "observer")
    visit.stage, key = "", visit.organisation.pk
    lists = ["polls", "webhooks", *(f"organisations/{key}/{name}" for name in ("members", "invitations", "activity"))]
    visit.crawl(["/", f"/team/{key}/", *(f"/api/v1/{name}/" for name in lists)], r"/(team|account|polls/new|count)/")
    for model in admin.site._registry:
        visit.request("get", reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist"))


def planning(visit, trials):
    visit.request("get", f"/api/v1/plan/?accuracy=0.7&options=4&trials={trials}")
    visit.request("get", "/plan/?accuracy=70&confidence=95&options=4&loss=winner&methods=markov&methods=schulze")


# What grows, its usual size, and the scene at a size.
SCENES = {
    "ballots": (3_000, election),
    "candidates": (8, lambda visit, size: election(visit, 300, size)),
    "motions": (5, meeting),
    "voters": (2_000, roll),
    "members": (200, admission),
    "questions": (5, ranked),
    "options": (20, lambda visit, size: ranked(visit, options=size)),
    "suggestions": (50, suggestions),
    "projects": (40, budget),
    "districts": (5, lambda visit, size: budget(visit, 20, size)),
    "ratings": (20, ratings),
    "teams": (10, lambda visit, size: tournament(visit, size, 10 * size)),
    "matches": (190, lambda visit, size: tournament(visit, matches=size)),
    "columns": (20, table),
    "polls": (50, organisation),
    **CROWD_SCENES,
    "trials": (200, planning),
}


def main():
    report = Report()
    for name in NAMED or SCENES:
        size, scene = SCENES[name]
        # The first visit only compiles templates and imports modules.
        _, usual, large = visits = [Visit(f"{name}{number}") for number in range(3)]
        for visit, times in zip(visits, (1, 1, 10), strict=True):
            gc.freeze()  # or one request in a hundred would pay for a look at every module
            scene(visit, size * times)
        judge(report, f"{size:,} and {size * 10:,} {name}", usual.costs, large.costs)
    report.finish()


def judge(report, title, usual, large):
    slowest = sorted(usual.keys() & large, key=large.get, reverse=True)
    print(f"{title}: {len(slowest)} requests, {sum(large[asked].seconds > 1 for asked in slowest)} over a second")
    for asked in slowest:
        before, after = usual[asked], large[asked]
        # A grid of options against options has a hundred times the cells.
        ratio, bar = after.seconds / before.seconds, 1.2 * max(10, after.size // max(before.size, 1))
        if asked == slowest[0] or after.seconds > 1 or (after.seconds > NOTICEABLE and (NAMED or ratio > bar)):
            times = f"{before.seconds * 1e3:.0f} to {after.seconds * 1e3:.0f} ms"
            report.check(f"  {asked}: {times}, {before.queries} to {after.queries} queries", ratio, at_most=bar)


if __name__ == "__main__":
    main()
