"""One web process. Several share their port."""

import asyncio
import resource
import signal
from functools import partial
from importlib import import_module

from rankwell.processes.supervisor import Role

# A browser keeps up to six, and a page that watches the results never lets the last one fall idle for long.
CONNECTIONS = 16_000
# Besides connections: an upload of 1,000 pictures holds a file open for each, and four uploads are read at once.
OTHER_FILES = 5_000
# Connections that wait to be accepted, as when a whole hall scans one code. The system may allow fewer.
BACKLOG = 4_096


def web_roles(host: str, port: int, processes: int) -> dict[str, Role]:
    names = ["web", *(f"web{number}" for number in range(2, processes + 1))]
    return dict.fromkeys(names, Role("web server", partial(run_web, host, port)))


def run_web(host: str, port: int) -> None:
    asyncio.run(_serve(import_module("rankwell.asgi").application, host, port))


async def _serve(application: object, host: str, port: int) -> None:
    """Embedded, as granian's other servers each need a parent process of their own."""
    # Here, so that the supervisor and the workers do not hold it.
    from granian.constants import HTTPModes, Interfaces
    from granian.log import LogLevels
    from granian.server.embed import Server

    open_files = _allow_open_files(CONNECTIONS + OTHER_FILES)
    server = Server(
        application,
        address=host,
        port=port,
        interface=Interfaces.ASGINL,
        http=HTTPModes.http1,
        websockets=False,
        backlog=BACKLOG,
        # Granian counts connections here, idle ones too. Under a low limit, they leave the other files their share.
        backpressure=open_files * CONNECTIONS // (CONNECTIONS + OTHER_FILES),
        log_level=LogLevels.error,
    )
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, server.stop)
    await server.serve()


def _allow_open_files(wanted: int) -> int:
    """Raises this process's limit, which is usually 1,024, and returns how many of the wanted files it may open."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
        except ValueError:  # macOS has a ceiling below the hard limit that it reports
            return _allow_open_files(allowed // 2)
    return allowed
