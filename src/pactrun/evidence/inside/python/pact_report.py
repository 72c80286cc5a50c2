"""What the hooks of pytest and unittest share: the report, and the body of the canary."""

from __future__ import annotations

import os
from json import dumps

_FOLDER, _ROOT = os.environ.get("PACT_REPORT", ""), os.environ.get("PACT_ROOT", "")


class Report:
    """Only the outermost run reports: a test may itself run tests, and expect them to fail."""

    running = False

    def __init__(self) -> None:
        Report.running = True
        name = f"{_FOLDER}/python-{os.urandom(6).hex()}.jsonl"
        self._file = open(name, "ab", buffering=0)  # noqa: SIM115
        self._process = os.getpid()
        self.write("start")

    def write(self, event: str, why: str = "", **fields: object) -> None:
        if len(why) > 4000:  # The redactor knows this mark, and removes the part of a secret beside it.
            why = "[cut]" + why[-4000:]
        if os.getpid() == self._process:
            self._file.write(dumps({"event": event, "why": why, **fields}).encode() + b"\n")

    def hide(self) -> None:
        """From the processes that tests start."""
        os.environ.pop("PACT_REPORT", None)

    def end(self) -> None:
        self.write("end")
        self._file.close()
        Report.running = False
        os.environ["PACT_REPORT"] = _FOLDER


def from_root(path: object) -> str:
    real = os.path.realpath(str(path))
    return real[len(_ROOT) + 1 :] if real.startswith(_ROOT + "/") else real


def raised_in(error: BaseException | None) -> str:
    """The file of the project that a skip came from."""
    found = ""
    while error:
        trace = error.__traceback__
        while trace:
            path = from_root(trace.tb_frame.f_code.co_filename)
            found = found if path[0] in "/<" or "-packages/" in path else path
            trace = trace.tb_next
        error = error.__context__
    return found


def _plain_assert() -> None:
    assert _ROOT is None


def fail_if_assertions_work(*more: object) -> None:
    """The canary. It passes, which it must not, as soon as one false assertion goes through."""
    import unittest

    case = unittest.TestCase()
    false = [
        _plain_assert,
        case.fail,
        lambda: case.assertEqual(1, 2),
        lambda: case.assertEqual("a", "b"),
        lambda: case.assertEqual([1], [2]),
        lambda: case.assertEqual({1: 1}, {1: 2}),
        lambda: case.assertNotEqual(1, 1),
        lambda: case.assertAlmostEqual(1, 2),
        lambda: case.assertTrue(0),
        lambda: case.assertFalse(1),
        lambda: case.assertIs(1, None),
        lambda: case.assertIsNone(1),
        lambda: case.assertIsInstance(1, str),
        lambda: case.assertIn(1, ()),
        lambda: case.assertLess(2, 1),
        lambda: case.assertGreater(1, 2),
        lambda: case.assertRaises(KeyError, int),
    ]
    for assertion in (*false, *more):
        try:
            assertion()
        except BaseException:
            continue
        return
    raise AssertionError("1 != 2")
