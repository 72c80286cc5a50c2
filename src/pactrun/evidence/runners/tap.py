"""The Test Anything Protocol, in a check's output: tape, node-tap, bats, `prove -v` and others."""

import re

from pactrun.evidence.report import Report, Result, Status

_POINT = re.compile(r"(not )?ok\b *(\d*) *(?:- )?(.*)")
_PLAN = r"(?m)^1\.\.(\d{1,9})\b"


def read(output: str) -> Report | None:
    plans = re.findall(_PLAN, output)
    if not plans and not re.search(r"(?m)^TAP version \d", output):
        return None
    results, heading, points = [], "", 0
    lines = output.splitlines()
    # tape puts a test's name in a comment, and gives a point to each of its assertions.
    is_tape = bool(re.search(r"(?m)^TAP version \d+\r?\n# (?!Subtest)", output))
    for at, line in enumerate(lines):
        if is_tape and line.startswith("# "):
            heading = line[2:]
        if not (point := _POINT.fullmatch(line)):
            continue
        points += 1
        title, _, directive = point[3].partition("#")
        status: Status = "failed" if point[1] else "passed"
        status = "skipped" if re.match(r"(?i) *(skip|todo)", directive) else status
        details = re.match(r"(?:[ #].*\n)*", "\n".join([*lines[at + 1 : at + 40], ""])) if point[1] else None
        why = f"{title}\n{details[0]}" if details else ""
        results.append((heading or title.strip() or f"test {points}", Result(status, why=why)))
    whole = bool(plans) and points == sum(map(int, plans)) and "\nBail out!" not in output
    return Report.of(results, cut_short=not whole)
