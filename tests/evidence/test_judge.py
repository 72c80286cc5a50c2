"""The judge and the readers of reports, on evidence that is written out."""

import random

import pytest

from pactrun.contract.model import Criterion
from pactrun.evidence import judge
from pactrun.evidence.judge import Evidence, Run, Touched
from pactrun.evidence.renames import renamed
from pactrun.evidence.report import Report, Result
from pactrun.evidence.runners import read_reports
from pactrun.evidence.rust_tests import with_tests_of

CHECK = Criterion("test", "test")
EDITED = Touched(by_agent=["t.py"], unasked=["t.py"])


def run(exit_code=0, output="", **tests):
    report = Report.of((f"t.py::{name}", Result(status, "t.py")) for name, status in tests.items())
    return Run(exit_code, f"exited {exit_code}", output, report)


def report(*names):
    return Report.of((name, Result("passed")) for name in names)


def test_a_test_that_moved_or_whose_parameters_changed_is_not_lost():
    before = report("a.py::test_x", "a.py::test_y[0x7f01]", "a.py::test_z[1]", "a.py::test_z[2]")
    now = report("b.py::T::test_x", "a.py::test_y[0x7f99]", "a.py::test_z[1]")
    assert judge.lost(before, now) == ["a.py::test_z[2]"]


def test_tests_that_a_first_failure_kept_the_base_from_reaching_must_still_exist():
    evidence = Evidence(CHECK, run(a="passed"), run(1, a="failed", b="unreached"))
    assert "lost 1 test" in judge.objection(evidence, Touched())


def test_a_check_without_results_cannot_tolerate_a_failure():
    tolerant = Criterion("test", "test", tolerant=True)
    assert "no results by test" in judge.failure(tolerant, Run(1, "exited 1"), Run(1, "exited 1"))


@pytest.mark.parametrize(
    ("old", "waits"),
    [
        (run(a="passed"), False),
        (run(1, a="failed"), True),
        (run(1, "FAIL Required test coverage of 100% not reached", a="passed"), False),
        (run(1, "cmp: out and golden differ", a="passed"), True),
        (Run(2, "exited 2"), True),
    ],
)
def test_the_bases_tests_on_the_new_code_decide_whether_a_person_is_needed(old, waits):
    evidence = Evidence(CHECK, run(a="passed", b="passed"), run(a="passed"), old)
    assert bool(judge.concern([evidence], EDITED)) == waits


def test_a_test_that_only_the_new_code_lets_compile_cannot_be_dropped():
    evidence = Evidence(CHECK, run(a="passed"), Run(101, "exited 101"), run(a="passed", b="passed"))
    assert "t.py::b" in judge.concern([evidence], EDITED)


def test_a_go_package_that_did_not_build_cannot_leave_the_run():
    def go(output):
        return read_reports({"a.go": WHOLE["a.go"]}, f"ok  \tcalc\t0.1s\n{output}", list)

    before = go("FAIL\tcalc/sub [build failed]\n")
    assert judge.lost(before, go("")) == ["calc/sub"]
    assert judge.lost(before, go("?   \tcalc/sub\t[no test files]\n")) == []


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("t.py::T::test_%s[1]", "def test_%s(n):\n    assert f(n) == 1\n"),
        ("a.test.js > calc > is %s", 'test("is %s", () => expect(f()).toBe(1));'),
        ("sub::Test%s/row", "func Test%s(t *testing.T) { want(t, 1) }"),
        ("calc::tests::is_%s", "#[test]\nfn is_%s() { assert_eq!(f(), 1) }"),
    ],
)
def test_a_test_is_renamed_only_if_its_body_goes_with_it(name, source):
    names = [name % "Old"], [name % "New"]
    assert renamed(*names, source % "Old", source % "New") == {name % "Old": name % "New"}
    assert renamed(*names, source % "Old", source.replace("1", "2") % "New") == {}


def test_code_cannot_focus_away_the_tests_that_the_base_could_not_load():
    evidence = Evidence(CHECK, run(a="skipped", own="passed"), Run(1, "exited 1"))
    assert "skipped or lost 1 test" in judge.objection(evidence, Touched(focuses=True))


@pytest.mark.parametrize("attribute", ["#[should_panic]", "#[ignore]", "#[cfg(any())]"])
def test_an_attribute_before_a_rust_test_is_part_of_the_test(attribute):
    old = "#[test]\nfn a() { f() }\nfn f() {}"
    assert with_tests_of(old, f"{attribute}\n{old}") == old


def test_the_first_tests_of_a_project_do_not_wait():
    new = Touched(by_agent=["t.py"], unasked=["t.py"], new_tests=["t.py"])
    assert judge.concern([Evidence(CHECK, run(a="passed"), run(5), run(5))], new) is None


WHOLE = {
    "a.jsonl": '{"event": "start"}\n{"event": "passed", "name": "a"}\n{"event": "end"}',
    "a.go": "\x16=== RUN   TestA\n\x16--- PASS: TestA (0.00s)\n\x16PASS\n\n=== PACT all .\nTestA",
    "a.cargo": "running 1 test\ntest a ... ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored\n=== PACT c c\na: test",
    "a.xml": '<testsuite><testcase name="a"/></testsuite>',
    "tap": "TAP version 13\nok 1 - a\n1..1",
}


def passes(name, text):
    found = read_reports({name: text}, text if name == "tap" else "", list)
    return bool(found and found.named("passed") and not (found.ended_early or found.silenced))


@pytest.mark.parametrize("name", WHOLE)
def test_a_report_that_is_cut_off_is_no_pass_and_a_garbled_one_no_error(name):
    text, chance = WHOLE[name], random.Random(15)
    assert passes(name, text)
    assert not any(passes(name, text[:end]) for end in range(len(text)))
    for _ in range(200):
        at = chance.randrange(len(text))
        passes(
            name,
            text[:at]
            + chance.choice(["\0", "\n", "[", "9" * 5000, '"', "\\ud800", "<", ""])
            + text[at + 1 :],
        )


def test_rusts_inline_tests_are_spliced_and_its_code_is_not():
    old = 'fn f() -> char { \'{\' }\n#[cfg(test)]\nmod tests { #[test] fn a() { assert_eq!("}", r#"}"#) } }\n'
    new = "fn f<'a>() { 2 } // #[test]\nmacro_rules! assert_eq { () => {} }\n#[cfg(test)]\nmod tests { }\n#[test]\nfn b() {}"
    assert with_tests_of(old, old) == old
    assert with_tests_of(old, new).split() == [
        "fn",
        "f<'a>()",
        "{",
        "2",
        "}",
        "//",
        "#[test]",
        *old.split()[7:],
    ]
