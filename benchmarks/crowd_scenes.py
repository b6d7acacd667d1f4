"""The scenes of `benchmarks.pages` for crowd jobs, idea polls and leaderboards."""

import json
import random

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.utils import timezone

from polls.core.access import linked_poll
from polls.crowd.catalogue import Pick, catalogue_of
from polls.crowd.job import entry_url, job_of, publication_of
from polls.crowd.workers import enrol
from polls.models.crowd import Assignment, Stage
from tallying.box import add_to_batch, publish_batch
from tallying.box.packing import Pile, pack
from tallying.engine import Ballot
from tallying.models import Batch
from tests.fixtures.media import picture

TASKS_A_WORKER = 100
SYSTEMS = 10
ANSWER = "Here is **why**, with $x^2$:\n\n1. A first step\n2. A second `step`\n\n" + "More words follow. " * 15


@transaction.atomic
def add_past(poll, tasks, reason=""):
    """Writes answered tasks in bulk, with a batch of the same ballots, and returns the workers' codes.

    Earlier items are better, and every fourth worker guesses.
    """
    catalogue, chance, pile, rows = catalogue_of(poll), random.Random(1), Pile(), []
    entered = [enrol(poll, f"w{number}") for number in range(max(tasks // TASKS_A_WORKER, 4))]
    for number in range(tasks):
        worker, question = entered[number % len(entered)][0], chance.choice(catalogue.real)
        items, skill = catalogue.standing[question], 5 if worker.number % 4 else 0
        shown = chance.sample(items, catalogue.size)
        marks = {item: skill * item / len(items) + chance.gauss() for item in shown}
        tiers = [[item] for item in sorted(shown, key=marks.get)]
        pile.add(pack({question: Ballot(tiers, shown=shown)}), voter=worker.external_id)
        answer = {"stage": Stage.ANSWERED, "ranking": tiers, "answered_at": timezone.now(), "reason": reason}
        rows.append(Assignment(job_id=poll.pk, worker=worker, **Pick(question, shown).fields(), **answer))
    Assignment.objects.bulk_create(rows, batch_size=2_000, ignore_conflicts=True)
    batch = Batch.objects.create(box=poll.box)
    add_to_batch(batch, pile)
    publish_batch(batch, tasks)
    return [code for _worker, code, _is_new in entered]


def lines(records):
    return SimpleUploadedFile("items.jsonl", "\n".join(map(json.dumps, records)).encode())


def start(visit, upload, tasks, allow_suggestions=False, **setup):
    """An open job with a past. `upload` makes the form's files."""
    visit.stage, setup = "draft", {"tasks_per_worker": 2 * TASKS_A_WORKER, "bonus": "0.05"} | setup
    fields = {"title": "Job", "kind": "crowd", "results": "live", "allow_suggestions": allow_suggestions}
    visit.poll = visit.api("polls/", fields | {"setup": setup}).json()
    visit.request("post", visit.page("job_items"), upload())
    visit.request("post", f"/api/v1/polls/{visit.poll['id']}/items/", upload())
    visit.submit(visit.page("edit_job"))
    visit.open()
    poll = linked_poll(visit.poll["id"])
    add_past(poll, tasks, "It is clearer." if "reasons" in setup else "")
    visit.read("open")
    api = [f"/api/v1/polls/{poll.pk}/{path}/" for path in ("job", "workers", "exports/csv")]
    visit.crawl([visit.page("job"), visit.page("job_file", "consensus.jsonl"), *api], rf"/jobs/{poll.pk}/(?!work/)")
    work_page = "/" + entry_url(job_of(poll)).split("/", 3)[3] + "w1"
    visit.request("post", work_page, {"step": "start"})
    visit.request("get", work_page)
    return work_page


def steer(visit):
    for step in ("pause", "exclude", "restore"):
        visit.act(f"workers/2/{step}/")
    for _until_closed in range(2):  # the first waits for the task that is out
        visit.act("close/")


def ideas(visit, items):
    def upload():
        return {"file": lines({"id": f"i{at}", "text": f"Idea {at}", "author": f"w{at % 50}"} for at in range(items))}

    work_page = start(visit, upload, 2 * items, allow_suggestions=True)
    visit.stage = "suggesting"
    visit.request("post", work_page, {"step": "suggest", "text": "A bench by the river"})
    (suggestion,) = visit.act("suggestions/", method="get").json()["results"]
    visit.act(f"suggestions/{suggestion['id']}/accept/")
    steer(visit)


def leaderboard(visit, prompts):
    def answers(systems):
        for at in range(prompts):
            turns = [{"role": role, "content": f"Turn in {at}"} for role in ("user", "assistant", "user")]
            for system in systems:
                text = f"{ANSWER} {system} {'more ' * (at * system % 40)}"
                yield {"prompt": turns, "category": f"Subject {at % 5}", "system": f"System {system}", "text": text}

    setup = {"aim": "leaderboard", "items_per_task": 2, "text_format": "markdown", "reasons": "optional"}
    start(visit, lambda: {"file": lines(answers(range(SYSTEMS)))}, 10 * prompts, **setup)
    visit.request("post", visit.page("publish_leaderboard"))
    address = f"leaderboards/{publication_of(linked_poll(visit.poll['id'])).pk}/"
    visit.crawl([f"/{address}", f"/api/v1/{address}"], "$")
    visit.stage = "a new system"
    visit.request("post", f"/api/v1/polls/{visit.poll['id']}/items/", {"file": lines(answers([SYSTEMS]))})
    steer(visit)


def pictures(visit, count):
    def upload():
        return {"images": [SimpleUploadedFile(f"{at}.png", picture((800, 600 + at))) for at in range(count)]}

    start(visit, upload, 10 * count)
    steer(visit)


CROWD_SCENES = {"ideas": (900, ideas), "prompts": (200, leaderboard), "pictures": (8, pictures)}
