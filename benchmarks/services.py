"""A PostgreSQL and a Redis for one benchmark's servers."""

from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from tests.fixtures.backends import Postgres, Redis

SETUPS = ["sqlite", "postgres", "postgres-2"]


class Services(NamedTuple):
    environment: dict[str, str]  # for a Server
    process_ids: list[int]


@contextmanager
def services_for(database):
    """New ones for "postgres", with an empty database; "postgres-2" adds a web process. "sqlite" needs none."""
    if not database.startswith("postgres"):
        yield Services({}, [])
        return
    with ExitStack() as stack:
        postgres = Postgres()
        stack.callback(postgres.remove)
        redis = Redis()
        stack.callback(redis.stop)
        postmaster = int((postgres.folder / "data/postmaster.pid").read_text().split()[0])
        environment = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
        environment["RANKWELL_PROCESSES"] = database.partition("-")[2] or "1"
        yield Services(environment, [postmaster, redis.process.pid])
