"""A plugin that reports each of pytest's results, and runs the canary."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from typing import Any

from pact_report import Report, fail_if_assertions_work, from_root, raised_in


def install(module: Any) -> None:
    get_config = module.get_config

    def get_config_with_plugin(*arguments: Any, **named: Any) -> Any:
        options = os.environ.get("PYTEST_ADDOPTS", "")
        os.environ["PYTEST_ADDOPTS"] = re.sub(r"--junitxml=\S*/pact-\w+/pytest\.xml ?", "", options)
        config = get_config(*arguments, **named)
        if not Report.running:
            config.pluginmanager.register(_plugin(), "pact-report")
        return config

    module.get_config = get_config_with_plugin


def _plugin() -> object:
    import pytest

    class Plugin:
        report = None

        def pytest_load_initial_conftests(self, early_config: Any) -> None:
            """Before any of the project's code is imported."""
            asked = early_config.known_args_namespace
            if not (getattr(asked, "help", False) or getattr(asked, "version", False)):
                self.report = Report()
                early_config.add_cleanup(self.report.end)

        def pytest_sessionstart(self, session: Any) -> None:
            self.root = str(getattr(session.config, "rootpath", None) or session.config.rootdir)
            self.is_worker = hasattr(session.config, "workerinput")  # Of xdist, whose controller reports.
            self.report = self.report or Report()
            self.files = {}

        @pytest.hookimpl(hookwrapper=True)
        def pytest_collection(self) -> Any:
            self.report.hide()
            yield

        def pytest_collectreport(self, report: Any) -> None:
            if not report.passed:
                self.tell(report, "unloaded" if report.failed else "skipped")

        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtestloop(self, session: Any) -> Any:
            if not (self.is_worker or session.config.option.collectonly):
                self.plan(item.nodeid for item in session.items)
            yield
            if session.items and not session.config.option.collectonly:
                with suppress(Exception):  # A plugin that cannot take the canary shows nothing either way.
                    self.run_canary(session.items[-1])

        @pytest.hookimpl(optionalhook=True)
        def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
            self.plan(ids)

        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_makereport(self, call: Any) -> Any:
            made = yield
            report = made.get_result()
            report.pact_raised = call.excinfo is not None
            if call.excinfo and not isinstance(call.excinfo.value, Exception):
                report.pact_origin = raised_in(call.excinfo.value)

        def pytest_runtest_logreport(self, report: Any) -> None:
            if report.failed or (report.passed and getattr(report, "pact_raised", False)):
                self.tell(report, "failed")
            elif report.skipped or (report.passed and report.when == "call"):
                self.tell(report, report.outcome)

        def plan(self, ids: Any) -> None:
            for nodeid in ids:
                self.report.write("unreached", **self.named(nodeid))

        def tell(self, report: Any, status: str) -> None:
            if not self.is_worker:
                why = getattr(report, "pact_origin", "") if status == "skipped" else report.longreprtext
                self.report.write(status, why=why, **self.named(report.nodeid))

        def named(self, nodeid: str) -> dict[str, str]:
            path, separator, rest = nodeid.partition("::")
            if path not in self.files:
                self.files[path] = from_root(os.path.join(self.root, path))
            # A doctest is named for its module, and stands in a file of code.
            is_doctest = (
                os.path.basename(path)[:-3] in rest.split(".") and "[" not in rest and rest[:4] != "test"
            )
            is_doctest = is_doctest or (path.endswith("__init__.py") and rest[:4].lower() != "test")
            return {
                "name": self.files[path] + separator + rest,
                "file": "" if is_doctest else self.files[path],
            }

        def run_canary(self, last: Any) -> None:
            """Through every hook that a test goes through, but the one that would show it."""
            from _pytest.runner import runtestprotocol

            def raises() -> None:
                with pytest.raises(KeyError):
                    pass

            def approx() -> None:
                assert pytest.approx(1) == 2

            def test() -> None:
                fail_if_assertions_work(raises, approx, pytest.fail)

            parent = last.getparent(pytest.Module) or last.session
            item = pytest.Function.from_parent(parent, name=f"test_{os.urandom(4).hex()}", callobj=test)
            del item.fixturenames[:]
            item.iter_markers_with_node = lambda name=None: iter(())
            if not any(report.failed for report in runtestprotocol(item, log=False)):
                self.report.write("silenced")

    return Plugin()
