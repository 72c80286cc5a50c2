"""Reports each of unittest's results, and runs the canary."""

from __future__ import annotations

import os
import sys
import traceback
from typing import Any

from pact_report import Report, fail_if_assertions_work, from_root, raised_in

_STATUS = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addSubTest": "failed",
}


def install(unittest: Any) -> None:
    if not hasattr(unittest, "TextTestRunner"):
        return  # It is a module of the project's by that name.
    create, run = unittest.TestProgram.createTests, unittest.TextTestRunner.run
    begun: list[Report] = []

    def create_tests(program: Any, *arguments: Any, **named: Any) -> Any:
        """Loading the tests imports the project's code, which may end the process."""
        if not Report.running and program.testRunner in (None, unittest.TextTestRunner):
            begun.append(Report())
        return create(program, *arguments, **named)

    def run_and_report(runner: Any, suite: Any) -> Any:
        if Report.running and not begun:
            return run(runner, suite)
        report, make = begun.pop() if begun else Report(), runner._makeResult
        report.hide()
        for test in _tests_in(suite, unittest):
            report.write("unreached", **_named(test))
        runner._makeResult = lambda: _watched(make(), report)
        try:
            result = run(runner, suite)
        finally:
            del runner._makeResult
        if not _canary_fails(unittest):
            report.write("silenced")
        report.end()
        return result

    unittest.TestProgram.createTests, unittest.TextTestRunner.run = create_tests, run_and_report


def _tests_in(suite: Any, unittest: Any) -> list[Any]:
    if isinstance(suite, unittest.TestCase):
        return [suite]
    members = suite if isinstance(suite, unittest.BaseTestSuite) else ()
    return [test for member in members for test in _tests_in(member, unittest)]


def _named(test: Any) -> dict[str, str]:
    test = getattr(test, "test_case", test)  # A subtest counts as its test.
    module = type(test).__module__
    if module == "unittest.loader":  # It stands for a module that was not loaded.
        return {"name": test._testMethodName, "file": test._testMethodName.replace(".", "/") + ".py"}
    file = from_root(getattr(sys.modules.get(module), "__file__", ""))
    return {"name": test.id().replace("__main__", os.path.basename(file)[:-3]), "file": file}


def _watched(result: Any, report: Report) -> Any:
    def watch(method: str, status: str) -> None:
        def add(test: Any, *details: Any) -> Any:
            error = details[-1] if details else None
            if method != "addSubTest" or error:
                why = "".join(traceback.format_exception(*error)) if isinstance(error, tuple) else ""
                why = raised_in(sys.exc_info()[1]) if method == "addSkip" else why
                unloaded = status == "failed" and type(test).__module__ == "unittest.loader"
                report.write("unloaded" if unloaded else status, why=why, **_named(test))
            if type(test).__name__ == "_ErrorHolder":
                # setUpClass or setUpModule did not pass, so its tests never start.
                report.write("excused", name=test.id().partition("(")[2].rstrip(")"))
            return getattr(type(result), method)(result, test, *details)

        setattr(result, method, add)

    for method, status in _STATUS.items():
        watch(method, status)
    return result


def _canary_fails(unittest: Any) -> bool:
    name, failures = f"test_{os.urandom(4).hex()}", []
    case = type("Test", (unittest.TestCase,), {name: lambda _: fail_if_assertions_work()})
    result = unittest.TestResult()
    result.addFailure = result.addError = lambda *failure: failures.append(failure)
    unittest.TestSuite([case(name)]).run(result)
    return bool(failures)
