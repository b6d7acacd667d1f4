"""The web server."""

from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

# More than one, so that an upload or an export does not hold up voters. Granian's own default is far more than
# one interpreter can serve, which makes the slowest answers take seconds.
THREADS = 4


def run_web(host: str, port: int, processes: int) -> None:
    Granian(
        "rankwell.wsgi:application",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        workers=processes,
        blocking_threads=THREADS,
        backpressure=1024,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        respawn_interval=0.5,
        workers_kill_timeout=3,
    ).serve()
