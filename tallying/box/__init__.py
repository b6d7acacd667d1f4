"""The ballot box: casting, secret bundles, packing and snapshots."""

# ruff: noqa: F401 - the package's interface
from tallying.box.casting import NewBallot, NotAdmittedError, Stored, UnchangeableError, cast, cast_all, holds
from tallying.box.changes import (
    BoxClosedError,
    add_analysis,
    add_to_batch,
    close_box,
    enter,
    lay_out,
    lock_box,
    open_box,
    publish_batch,
    recount_box,
    retract,
    set_deadline,
)
