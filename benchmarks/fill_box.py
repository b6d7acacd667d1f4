"""Gives an open poll the rows that so many casts would leave, without the hour that casting them would take."""
# ruff: noqa: E402

import sys
import time

import numpy as np

from rankwell.startup import start_django

start_django()

from django.db import connection, transaction

from polls.models import Poll
from tallying import engine
from tallying.box import lock_box
from tallying.box.bundles import OpenBundles
from tallying.box.packing import RECORD, pack
from tallying.box.statements import NewBallot

CHUNK = 20_000
INSERT = """INSERT INTO tallying_ballot (box_id, key, revision, answers, voter, weight, cast_at)
VALUES (%s, %s, %s, %s, '', 1, CURRENT_TIMESTAMP)"""


def seal(box, cast):
    bundles = OpenBundles(box.pk)
    for _box, key, _revision, answers in cast:
        bundles.put(NewBallot(key, answers))
    bundles.save()


def fill(box, ballots):
    """Full Plackett-Luce rankings, nearly all different, so that merging like ballots saves nothing."""
    rng = np.random.default_rng(1)
    size = len(box.layout.questions[0]["options"])
    template = np.frombuffer(pack({0: engine.Ballot([[option] for option in range(size)])}), RECORD)
    for start in range(0, ballots, CHUNK):
        rows = np.tile(template, (min(CHUNK, ballots - start), 1))
        rows["tag"][:, 1:] = np.argsort(-rng.gumbel(np.linspace(1, 0, size), size=(len(rows), size)))
        with transaction.atomic(), connection.cursor() as cursor:
            lock_box(box)
            numbered = enumerate(rows, box.revision + 1)
            cast = [(box.pk, rng.bytes(32).hex(), at, row.tobytes()) for at, row in numbered]
            if box.secret:
                seal(box, cast)
            else:
                cursor.executemany(INSERT, cast)
            box.revision += len(rows)
            box.ballots += len(rows)
            box.save(update_fields=["revision", "ballots"])
        time.sleep(0.3)  # SQLite has no queue for its lock, so the workers need a gap


fill(Poll.objects.get(pk=sys.argv[1]).box, int(sys.argv[2]))
