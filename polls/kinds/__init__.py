"""The kinds of poll. Each is a module or package here that defines `KIND`."""

import pkgutil
from functools import cache
from importlib import import_module

from polls.kinds.base import Kind
from polls.models import Poll
from tallying.engine import Election


@cache
def all_kinds() -> dict[str, Kind]:
    modules = [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    return {module.KIND.name: module.KIND for module in modules if hasattr(module, "KIND")}


def kind_of(poll: Poll) -> Kind:
    return all_kinds()[poll.kind]


def kind_for_file(poll: Poll, election: Election) -> Kind | None:
    """What an empty draft becomes. A kind that was chosen stays; the default gives way to one that suits better."""
    own = kind_of(poll)
    rivals = all_kinds().values() if own.name == Poll._meta.get_field("kind").default else ()
    best = max([own, *rivals], key=lambda kind: kind.suits(election))
    return best if best.suits(election) else None
