import os

import pytest
from hypothesis import HealthCheck, settings

PLUGINS = ("order", "backends", "servers", "browser", "people", "elections", "interruptions")
pytest_plugins = [f"tests.fixtures.{name}" for name in PLUGINS]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI provides everything, so a skip there means that a test silently did not run."""
    report = yield
    if report.skipped and os.environ.get("RANKWELL_TEST_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Skipped, which CI does not allow: {report.longrepr}"
    return report
