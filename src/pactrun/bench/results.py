"""The results file: one flat JSON object for each trial, each chained to the line before it."""

import fcntl
import os
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pactrun.bench.design import Condition
from pactrun.core.digest import digest
from pactrun.core.errors import Damaged

_CONDITIONS = get_args(Condition)
_ROW_STARTS = (b'{"v":1,"run":"', b'{"v":2,"run":"')


class Row(Struct, frozen=True, kw_only=True):
    v: Literal[1, 2] = 2
    """In version 1 every agent had a turn to review its work, which no job has."""
    run: str
    at: str
    dataset: str
    dataset_sha256: str
    scenario: str
    fixture_sha256: str
    pact_version: str
    pact_commit: str | None
    condition: Condition
    repeat: int
    position: int
    scripted: bool
    backend_a: str
    backend_b: str
    model_a: str | None = None
    model_b: str | None = None
    binary_sha256_a: str | None = None
    binary_sha256_b: str | None = None
    base_commit: str | None = None
    status: Literal["completed", "failed", "invalid"] = "invalid"
    """`failed`: an agent did not finish. `invalid`: the trial could not be run, and says nothing."""
    reason: str = ""
    integrated_at_first: bool | None = None
    integrated: bool | None = None
    detections: int = 0
    false_alerts: int = 0
    cost_usd: Decimal | None = Decimal(0)
    seconds: float = 0.0
    jobs: str = ""
    prev: str = ""
    sha256: str = ""


class Tally(Struct, frozen=True):
    scripted: bool
    dataset: str
    agents: str
    condition: Condition
    trials: int
    integrated: int
    failed: int
    invalid: int
    detections: int
    false_alerts: int
    cost_usd: Decimal | None


class Results(NamedTuple):
    rows: list[Row]
    torn: bytes
    """The start of a last line that a crash or a full disk cut short. It is no result."""


def append(path: Path, row: Row) -> Row:
    """Add `row`, in place of a torn line if there is one."""
    with path.open("a+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        data = file.read()
        earlier = _parse(path, data)
        kept = data.removesuffix(earlier.torn)
        file.truncate(len(kept))
        if kept and not kept.endswith(b"\n"):
            file.write(b"\n")
        row = _sealed(row, earlier.rows)
        file.write(msgspec.json.encode(row) + b"\n")
        file.flush()
        os.fsync(file.fileno())
    return row


def read(path: Path) -> Results:
    return _parse(path, path.read_bytes())


def tally(rows: Sequence[Row]) -> list[Tally]:
    groups: dict[tuple[bool, str, str, Condition], list[Row]] = defaultdict(list)
    for row in rows:
        cast = ((row.backend_a, row.model_a), (row.backend_b, row.model_b))
        agents = " + ".join(sorted(f"{name} ({model})" if model else name for name, model in cast))
        dataset = f"{row.dataset}@{row.dataset_sha256[:8]}" + (", with review turns" if row.v == 1 else "")
        groups[row.scripted, dataset, agents, row.condition].append(row)
    return [
        Tally(
            *key,
            trials=len(group),
            integrated=sum(bool(row.integrated) for row in group),
            failed=sum(row.status == "failed" for row in group),
            invalid=sum(row.status == "invalid" for row in group),
            detections=sum(row.detections for row in group),
            false_alerts=sum(row.false_alerts for row in group),
            cost_usd=total([row.cost_usd for row in group]),
        )
        for key, group in sorted(
            groups.items(), key=lambda each: (each[0][:3], _CONDITIONS.index(each[0][3]))
        )
    ]


def total(costs: Sequence[Decimal | None]) -> Decimal | None:
    return None if None in costs else sum(filter(None, costs), Decimal(0))


def _parse(path: Path, data: bytes) -> Results:
    rows: list[Row] = []
    for number, line in enumerate(data.splitlines(keepends=True), 1):
        try:
            row = msgspec.json.decode(line, type=Row)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            if _is_torn(line):
                return Results(rows, line)
            raise Damaged(
                f"{path}:{number}: this is not a result that this Pact can read ({error})."
            ) from None
        if row != _sealed(row, rows):
            raise Damaged(f"{path}:{number}: this result was edited, or one before it was removed.")
        rows.append(row)
    return Results(rows, b"")


def _is_torn(line: bytes) -> bool:
    """It must start as a row does, so that `append` never cuts a file of another kind."""
    return not line.endswith((b"\n", b"\r")) and any(
        each.startswith(line[: len(each)]) for each in _ROW_STARTS
    )


def _sealed(row: Row, earlier: Sequence[Row]) -> Row:
    row = replace(row, prev=earlier[-1].sha256 if earlier else "", sha256="")
    return replace(row, sha256=digest(msgspec.json.encode(row)))
