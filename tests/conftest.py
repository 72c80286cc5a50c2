import os
import signal

import pytest

from support.desk import Desk
from support.provider import ScriptedProvider

# A shell's background job ignores Ctrl-C, and so would every process that a test sends it to.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    yield desk
    desk.close()


@pytest.fixture
def provider():
    with ScriptedProvider() as provider:
        yield provider


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skips_in_ci((yield))


def _no_skips_in_ci(report):
    """`.ci/run` installs every outside program, so a skip there means that something went untested."""
    if report.skipped and os.environ.get("PACT_TESTS_FORBID_SKIPS"):
        report.outcome, report.longrepr = "failed", f"A skip fails in CI. {report.longrepr[-1]}"
    return report
