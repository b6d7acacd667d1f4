"""Importing this starts Django on a throw-away SQLite database, or on the empty PostgreSQL one in the arguments."""

import os
import sys
import tempfile

from rankwell.processes.preparation import prepare

folder = tempfile.TemporaryDirectory()
os.environ.update(RANKWELL_DATA=folder.name, DATABASE_URL="".join(sys.argv[1:]), REDIS_URL="", EMAIL_URL="")
prepare()
