"""The Celery app. Messages only wake workers, so none is worth keeping, retrying or answering."""

import os

from celery import Celery

from rankwell.redis_url import redis_url

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rankwell.settings")
# Django's checks would load every view into every worker. The web process runs them.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
IN_MEMORY = "memory://localhost/"  # without a host name, each worker would log a warning
BROKER_URL = redis_url() or IN_MEMORY
# Each lane, with the least seconds between two looks for its work.
LANES = {"quick": 0.1, "slow": 0.3, "heavy": 0.5, "mail": 0.5}

app = Celery("rankwell", broker=BROKER_URL)
app.autodiscover_tasks()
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
        {"polling_interval": 0.02} if BROKER_URL == IN_MEMORY else {"socket_timeout": 5, "socket_connect_timeout": 2}
    ),
)
