"""The sweeps that import large files, and forget those that are no longer needed."""

from polls.files.importing.running import due_imports, import_files
from polls.files.importing.storage import needs_tidying, tidy_imports
from workqueue.lanes import Lane
from workqueue.sweeps import sweep

sweep(Lane.HEAVY, when=needs_tidying, every=60)(tidy_imports)
sweep(Lane.HEAVY, when=lambda: due_imports().exists())(import_files)
