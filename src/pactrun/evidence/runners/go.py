"""`go test`: one package's run in the form that test2json reads, and then its list of tests.

Go has no place for a canary, so the list stands in: a binary that only prints results lists none of them.
"""

import re

from pactrun.evidence.report import Report, Result, Status, shortened

_STATUS: dict[str, Status] = {"PASS": "passed", "FAIL": "failed", "SKIP": "skipped"}


def read(text: str) -> Report | None:
    run, found, rest = text.rpartition("\n=== PACT ")
    if not found:
        return None
    heading, _, listing = rest.partition("\n")
    chosen, _, folder = heading.partition(" ")
    folder = folder.removeprefix("./")
    # Since Go 1.20 a ^V marks the runner's own lines, so a test's output cannot pose as one.
    mark = "\x16" if "\x16" in run else "(?m:^)"
    pieces = re.split(rf"{mark} *(?:=== [A-Z]+|--- ([A-Z]+):) +(\S+)[^\n]*", re.sub("[\x0e\x0f]", "", run))
    said: dict[str, list[str]] = {}
    statuses: list[tuple[str, Status]] = []
    for word, name, printed in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        said.setdefault(name, []).append(printed.replace("\x16", "").strip())
        statuses.append((name, _STATUS.get(word, "unreached")))
    listed = set(re.findall(r"(?m)^(?:Test|Example|Fuzz)\w*$", listing))
    ended = re.search(rf"(?m){mark}(PASS|FAIL)$", run)
    silenced = bool(ended) and any(name.partition("/")[0] not in listed for name in said)
    statuses += [(name, "unreached") for name in sorted(listed) if chosen == "all"]
    results = (
        (
            f"{folder}::{name}",
            Result(status, why=shortened("\n".join(said[name])) if status == "failed" else ""),
        )
        for name, status in statuses
    )
    return Report.of(results, cut_short=not ended, silenced=silenced)


def read_output(output: str) -> Report | None:
    """The packages for which no binary ran."""
    broken = re.findall(r"(?m)^FAIL\t(\S+) \[(?:build|setup) failed\]$", output)
    if not broken and not re.search(r"(?m)^\? +\t\S+\t\[no test files\]$", output):
        return None
    errors = shortened("\n".join(re.findall(r"(?m)^\S+\.go:\d+:.*$", output)))
    return Report.of((package, Result("unloaded", why=errors)) for package in broken)


def packages(output: str) -> tuple[str, ...]:
    return tuple(re.findall(r"(?m)^(?:ok|FAIL|\?) *\t(\S+)", output))
