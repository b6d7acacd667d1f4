"""The product's settings, with the empty view that casting is compared with."""

from rankwell.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.load_site.urls"
REQUESTS_PER_MINUTE = 10**9
