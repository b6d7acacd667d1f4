"""Fills a database with years of polls: the demonstration polls, counted and recorded, and copied row by row."""
# ruff: noqa: E402

import secrets
import sys
from copy import copy
from datetime import timedelta

from rankwell.processes.preparation import prepare

prepare()

from django.contrib.admin.utils import NestedObjects
from django.db import connection, models, transaction
from django.utils import timezone

from polls.core.drafting import create_poll
from polls.core.lifecycle import open_poll
from polls.models.crowd import Assignment
from polls.models.roll import Mail, Purpose, Status
from rankwell.celery import LANES, app
from rankwell.demo import add_demo_polls
from tallying.models import Ballot
from workqueue.sweeps import sweeps

# No idle process reads these, and they would be most of the rows.
LEFT_OUT = (Ballot, Assignment)
# The demonstration has three crowd jobs among a dozen polls, each with hundreds of tasks in stock.
JOBS_COPIED_EVERY = 10


def originals():
    polls = add_demo_polls()
    organisation, later = polls[0].organisation, timezone.now() + timedelta(days=30)
    fields = {"title": "Next month", "questions": [{"options": ["a", "b", "c"]}]}
    polls.append(create_poll(organisation, None, fields | {"opens_at": later}))
    polls.append(create_poll(organisation, None, fields | {"closes_at": later}))
    open_poll(polls[-1], None)
    for poll in polls:
        sent = {"poll": poll, "purpose": Purpose.INVITATION, "status": Status.SENT}
        Mail.objects.bulk_create(Mail(voter=voter, **sent) for voter in poll.voters.all())
    app.loader.import_default_modules()
    while due := [each for lane in LANES for each in sweeps[lane] if each.when()]:
        for each in due:
            each.run()
    return polls


def rows_of(poll):
    """By model, with each after those that it refers to."""
    collector = NestedObjects("default")
    collector.collect([poll.box])
    collector.collect([poll])
    left = {model: rows for model, rows in collector.model_objs.items() if model not in LEFT_OUT}
    ordered = {}
    while left:
        model = next(
            each for each in left if not {key.related_model for key in each._meta.fields} & left.keys() - {each}
        )
        ordered[model] = list(model._base_manager.filter(pk__in=[row.pk for row in left.pop(model)]))
    return ordered


def copy_rows(rows_by_model, times):
    new_keys = {}
    for model, rows in rows_by_model.items():
        copies = {(model, row.pk, time): copy(row) for row in rows for time in range(times)}
        for (_, _, time), row in copies.items():
            for field in model._meta.fields:
                value = getattr(row, field.attname)
                if field.is_relation:
                    setattr(row, field.attname, new_keys.get((field.related_model, value, time), value))
                elif field.unique:
                    is_text = isinstance(field, models.CharField)
                    setattr(row, field.attname, secrets.token_hex(32)[: field.max_length] if is_text else None)
        model._base_manager.bulk_create(copies.values())
        new_keys |= {name: row.pk for name, row in copies.items()}


def fill(wanted):
    polls = originals()
    shares = [1 if poll.kind == "crowd" else JOBS_COPIED_EVERY for poll in polls]
    with transaction.atomic():
        for poll, share in zip(polls, shares, strict=True):
            copy_rows(rows_of(poll), wanted * share // sum(shares))
    if connection.vendor == "postgresql":  # as it would long since have done by itself
        connection.cursor().execute("VACUUM ANALYZE")


fill(int(sys.argv[1]))
