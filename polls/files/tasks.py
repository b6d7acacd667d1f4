"""The sweeps that import large files, and forget those that are no longer needed."""

from polls.files.importing.running import due_imports, run_import
from polls.files.importing.storage import needs_tidying, tidy_imports
from workqueue.lanes import Lane
from workqueue.sweeps import sweep

sweep(Lane.HEAVY, when=needs_tidying, every=60)(tidy_imports)


@sweep(Lane.HEAVY, when=lambda: bool(due_imports()))
def import_files() -> None:
    for import_id in due_imports():
        run_import(import_id)
