"""The stock of tasks that requests take from. It is planned outside any request, from the latest stored estimate."""

import secrets
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import chain

from django.db import transaction
from django.utils import timezone

from polls.crowd.catalogue import Catalogue, Pick
from polls.crowd.job import Estimate, estimate_of, lock_job
from polls.models import Option
from polls.models.crowd import Job, Proposal, Stage
from tallying.engine.crowd.catching_up import propose_catching_up
from tallying.engine.crowd.tasks import Pool, propose_tasks
from tallying.engine.defaults import LEADERBOARD
from tallying.engine.leaderboard.tasks import propose_battles
from tallying.models import State
from workqueue.chores import chore

STOCK = 300
LOW_STOCK = 100


def restock(job: Job, estimate: Estimate) -> None:
    """Replaces the proposals. Abandoned tasks stay."""
    poll, started, rebuilt_at = job.poll, timezone.now(), job.poll.box.rebuilt_at
    picks, catching_up = _plan(job, estimate)
    with transaction.atomic():
        lock_job(poll)
        if poll.box.rebuilt_at != rebuilt_at:
            return
        # What went out during the planning would otherwise be asked twice.
        meanwhile = job.assignments.filter(stage__in=[Stage.HELD, Stage.ANSWERED], held_since__gte=started)
        gone, rows = Counter(meanwhile.values_list("signature", flat=True)), []
        for pick in picks:
            gone[pick.signature] -= 1
            if gone[pick.signature] < 0:
                rows.append(Proposal(job=job, **pick.fields()))
        job.proposals.filter(abandoned=False).delete()
        Proposal.objects.bulk_create(rows)
        Job.objects.filter(pk=job.pk).update(planned_from=estimate.revision, catching_up=catching_up)


@chore
def stock_job(poll_id: str) -> None:
    """So that the first workers of a job that has just opened need not wait for the upkeep."""
    if job := Job.objects.select_related("poll__box").filter(pk=poll_id, poll__box__state=State.OPEN).first():
        restock(job, estimate_of(job.poll))


def times_shown(job: Job, catalogue: Catalogue) -> list[list[int]]:
    """By question and position: in the judgments of humans, and in the tasks that are on their way to be."""
    seen = [[0] * len(keys) for keys in catalogue.keys]
    judged = job.assignments.filter(stage__in=[Stage.HELD, Stage.ANSWERED], worker__automated=False)
    shown = defaultdict(list)
    for rows in (judged, job.proposals.filter(abandoned=True)):
        # Signatures, since decoding each task's JSON would take five times as long.
        for signature in rows.values_list("signature", flat=True):
            question, _colon, options = signature.partition(":")
            shown[question].append(options)
    for question, listed in shown.items():
        for option, times in Counter(",".join(listed).split(",")).items():
            with suppress(IndexError):  # added since the catalogue was read
                seen[int(question)][int(option)] = times
    return seen


def _plan(job: Job, estimate: Estimate) -> tuple[list[Pick], int]:
    """The tasks, and how many added items have yet to catch up. Theirs come first."""
    catalogue = Catalogue(job.poll.box_id, job.poll.setup["items_per_task"])
    seen = times_shown(job, catalogue)
    owed, pools = _owed(job, catalogue, seen), _pools(catalogue, seen)
    size, seed = catalogue.size, secrets.randbits(64)
    tasks = propose_catching_up(pools, owed, size=size, count=STOCK, seed=seed)
    for question, options in tasks:
        for option in options:
            seen[question][catalogue.standing[question][option]] += 1
    pools, rest = _pools(catalogue, seen), {"size": size, "count": STOCK - len(tasks), "seed": seed}
    estimate = estimate.furthest_behind
    if catalogue.aim == LEADERBOARD and catalogue.system_count:
        tasks += propose_battles(pools, estimate.leaderboard, **rest)
    else:
        tasks += propose_tasks(pools, estimate._asdict() if len(estimate.results) == len(pools) else None, **rest)
    picks = [Pick(at, [catalogue.standing[at][option] for option in options]) for at, options in tasks]
    return picks, sum(times > 0 for times in chain.from_iterable(owed))


def _pools(catalogue: Catalogue, seen: list[list[int]]) -> list[Pool]:
    gold = set(catalogue.gold)
    return [
        Pool(
            [keys[at] for at in standing],
            [seen[question][at] for at in standing],
            question in gold,
            catalogue.systems[question],
        )
        for question, (keys, standing) in enumerate(zip(catalogue.keys, catalogue.standing, strict=True))
    ]


def _owed(job: Job, catalogue: Catalogue, seen: list[list[int]]) -> list[list[int]]:
    """By question and standing option: how many more times it must be shown to have caught up."""
    added = Option.objects.filter(question__poll=job.poll, catch_up__gt=0)
    due = {
        (question, at): times for question, at, times in added.values_list("question__position", "position", "catch_up")
    }
    return [
        [due.get((question, at), 0) - seen[question][at] for at in standing]
        for question, standing in enumerate(catalogue.standing)
    ]
