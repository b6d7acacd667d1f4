"""The kinds of poll. Each is a module or package here that defines `KIND`."""

import pkgutil
from functools import cache
from importlib import import_module

from polls.kinds.base import Kind
from polls.models import Poll


@cache
def all_kinds() -> dict[str, Kind]:
    modules = [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    return {module.KIND.name: module.KIND for module in modules if hasattr(module, "KIND")}


def kind_of(poll: Poll) -> Kind:
    return all_kinds()[poll.kind]
