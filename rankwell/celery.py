"""The Celery app. Messages only wake workers, so none is worth keeping, retrying or answering."""

import os

from celery import Celery, Task

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rankwell.settings")
BROKER_URL = os.environ.get("REDIS_URL") or "memory://"

app = Celery("rankwell", broker=BROKER_URL, include=["polls.tasks", "rankwell.tasks", "tallying.tasks"])
app.conf.update(
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_connection_timeout=2,
    broker_transport_options=(
        {"polling_interval": 0.02} if BROKER_URL == "memory://" else {"socket_timeout": 5, "socket_connect_timeout": 2}
    ),
)


def sweeps() -> list[Task]:
    """The tasks that look for pending work; see `tallying.tasks`."""
    app.loader.import_default_modules()
    return [task for task in app.tasks.values() if hasattr(task, "every")]
