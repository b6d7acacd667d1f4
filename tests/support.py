"""Ballots written as text, and the public data that lies beside the checkout."""

import json
import os
import re
from pathlib import Path

import pytest

from tallying.engine import Profile

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("RANKWELL_TEST_DATA", ROOT.parent / "shared" / "data"))
EXPECTED = json.loads((DATA / "expected.json").read_text()) if DATA.is_dir() else {}

needs_data = pytest.mark.skipif(not EXPECTED, reason="the public data is absent; set RANKWELL_TEST_DATA")

DINNER_OPTIONS = ["sushi", "fried chicken", "pizza", "Indian"]
DINNER = [
    ["sushi", "fried chicken", "pizza", "Indian"],
    ["sushi", "fried chicken", "pizza", "Indian"],
    ["fried chicken", "sushi", "pizza", "Indian"],
    ["pizza", "fried chicken", "Indian", "sushi"],
]


def tiers(text):
    """`A>B=C` as [["A"], ["B", "C"]]."""
    return [[key.strip() for key in tier.split("=")] for tier in text.split(">") if tier.strip()]


def profile(*lines, options=None, **settings):
    """A profile from lines such as `3: A>B=C`. An empty line is a blank ballot."""
    parsed = [re.fullmatch(r"(?:(\d+):)?(.*)", line).groups() for line in lines]
    counts = [int(count or 1) for count, _ in parsed]
    return Profile.from_rankings([tiers(text) for _, text in parsed], options, counts=counts, **settings)


def dinner():
    return Profile.from_rankings(DINNER, DINNER_OPTIONS)


def data_files(having="", under=""):
    """The public files for which expected.json has this key."""
    names = [name for name in EXPECTED if "/" in name and name.startswith(under)]
    return [name for name in names if not having or having in EXPECTED[name]]
