import os

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.rigs.fixtures"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _no_overrides_from_the_developers_shell():
    for name in [name for name in os.environ if name.startswith("HANDCUE_") and "__" in name]:
        del os.environ[name]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """For pytest-xdist. A file's tests share a process, so that its fixtures are made once; so do Home Assistant's.

    The slow groups go first, and the many quick ones fill the gaps.
    """
    items.sort(key=lambda item: [name not in item.path.parts for name in ("home_assistant", "system")])
    for item in items:
        shared = "home_assistant" in item.path.parts
        item.add_marker(pytest.mark.xdist_group("home_assistant" if shared else item.path.stem))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _forbid_skipping((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skipping((yield))


def _forbid_skipping(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("HANDCUE_TEST_REQUIRE_ALL") == "1":
        report.outcome, report.longrepr = "failed", f"{report.longrepr[2]} (HANDCUE_TEST_REQUIRE_ALL=1 forbids that)"
    return report
