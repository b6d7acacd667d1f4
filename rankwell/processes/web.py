"""The web server."""

import resource

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

# An upload of 1,000 pictures holds a file open for each. With the connections, that passes the usual limit of 1,024.
OPEN_FILES = 10_000


def run_web(host: str, port: int, processes: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(OPEN_FILES, hard)), hard))
    Granian(
        "rankwell.asgi:application",
        address=host,
        port=port,
        interface=Interfaces.ASGINL,
        http=HTTPModes.http1,
        websockets=False,
        workers=processes,
        backpressure=1024,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        respawn_interval=0.5,
        workers_kill_timeout=3,
    ).serve()
