"""Each module of views keeps its routes beside its views."""

import pkgutil
from importlib import import_module

from django.urls import URLPattern, URLResolver


def routes_in(package: str) -> list[URLPattern | URLResolver]:
    """The `urlpatterns` of every module in a package, and of those in its subpackages."""
    found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    return [route for module in found for route in getattr(import_module(module.name), "urlpatterns", ())]
