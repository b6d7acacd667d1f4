"""Starts Django for a process that needs it."""

import os

import django


def start_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rankwell.settings")
    # The database, its journal and backups hold ballots, so no other user of the machine may read them.
    os.umask(0o077)
    django.setup()
