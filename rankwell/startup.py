"""Starts Django for a process that needs it."""

import gc
import os

import django

# At Python's 700, a large result outlives enough collections to bring on a look at every object, each time it is read.
OBJECTS_BETWEEN_COLLECTIONS = 20_000


def start_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rankwell.settings")
    # The database, its journal and backups hold ballots, so no other user of the machine may read them.
    os.umask(0o077)
    gc.set_threshold(max(OBJECTS_BETWEEN_COLLECTIONS, gc.get_threshold()[0]))
    django.setup()
