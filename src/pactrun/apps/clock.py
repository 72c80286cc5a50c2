"""Which of a run's times follow the clock, and so will be others at the commit.

A time does not show where it came from: `now()`, `run.now` and a fresh row's `created_at` look alike. So a
preview runs more than once, and a time is *ticking* if it moved between the runs as the clock did. Every
other time is fixed. The commit holds both kinds to that, so a wrong guess makes a plan stale, never untrue.

Times are counted in seconds since 1970. One without a zone is counted as if it were UTC.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from pactrun.apps.effects import Decoded, Recording
from pactrun.apps.values import Number, leaves, shown
from pactrun.core.text import count

_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d(?::?\d\d)?)?")
_AROUND_TIMES = re.compile(f"({_TIME.pattern})")
_UNIX_TIME = re.compile(r"([12]\d{9})(?:(\d{3})|\.(\d+))?")
"""In seconds or milliseconds."""
_SLACK = 1.0
"""A clock that counts whole seconds is this far off."""
_UNITS = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}


def as_time(value: Any) -> datetime | None:
    """`value` as a time, if it is ISO 8601 text or could be a Unix time."""
    text = value.text if isinstance(value, Number) else str(value)
    if unix := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(float(f"{unix[1]}.{unix[2] or unix[3] or 0}"), UTC)
    try:
        return datetime.fromisoformat(text) if _TIME.fullmatch(text) else None
    except ValueError:
        return None


def seconds(value: Any) -> float | None:
    time = as_time(value)
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp() if time else None


def pieces(value: Any) -> list[Any]:
    """A text, cut so that each time in it is a piece of its own. Any other value is one piece."""
    return _AROUND_TIMES.split(value) if isinstance(value, str) else [value]


def times_in(value: Any) -> Iterator[float]:
    found = (seconds(piece) for leaf in leaves(value) for piece in pieces(leaf))
    return (time for time in found if time is not None)


def candidates(recording: Recording, rows: Decoded) -> frozenset[float]:
    """What it wrote or sent, and any present time: a fresh row may be stamped with the one that it had."""
    written = [message.payload for message in recording.messages]
    for change in recording.changes:
        after = recording.tables[change.table].typed(change.after)
        written += [after.get(column) for column in change.columns]
    seen: list[Any] = [recording.tables[name].typed(row) for (name, _), row in rows.items()]
    seen += [read.rows for read in recording.reads if not read.stored]
    return frozenset({*times_in(written), *current(recording, times_in(seen))})


def current(recording: Recording, times: Iterable[float]) -> set[float]:
    """Those of `times` that a clock could have shown during the run, in one of the zones at hand."""
    first, last = _span(recording)
    zones = _zones(recording)
    return {time for time in times if any(first <= time - zone <= last for zone in zones)}


def moved(earlier: Recording, later: Recording) -> set[float]:
    """The times of `later` that are ahead of one of `earlier` by no more than has passed."""
    then, passed = sorted(earlier.times), _span(later)[1] - _span(earlier)[0]
    return {
        time
        for time in later.times - earlier.times
        if (at := bisect_left(then, time)) and time - then[at - 1] <= passed
    }


def in_doubt(first: Recording, second: Recording) -> set[float]:
    """Times that may be ticking, though two runs in one transaction cannot show it.

    PostgreSQL's `now()` stands still in a transaction, and SQLite's clock counts whole seconds. Such a time
    is a whole number of minutes from now, whatever zone it is in and whatever interval was added.
    """
    start, end = _span(first)[0], _span(second)[1]
    unproven = (first.times & second.times) | {t for t in first.times | second.times if t.is_integer()}
    return {time for time in unproven if (time - start) % 60 <= end - start}


def can_only_tick(doubts: set[float], *runs: Recording) -> bool:
    """For runs that were handed no time: whether each doubt is the present, which no stored row held."""
    stored = [
        [
            *(run.tables[c.table].typed(c.before) for c in run.changes),
            *(r.rows for r in run.reads if r.stored),
        ]
        for run in runs
    ]
    return (
        all(run.changes for run in runs)
        and doubts <= {time for run in runs for time in current(run, doubts)}
        and not current(runs[-1], times_in(stored))
    )


def tick(doubts: set[float]) -> float:
    """The seconds after which every clock that could have given `doubts` shows another time."""
    return 1 if any(time.is_integer() for time in doubts) else 0.01


def keeps_pace(planned: Recording, found: Recording, then: Any, now: Any) -> bool:
    """Whether `now` is as much later than `then` as the one run is later than the other."""
    before, after = seconds(then), seconds(now)
    if before is None or after is None:
        return False
    (planned_first, planned_last), (first, last) = _span(planned), _span(found)
    return first - planned_last <= after - before <= last - planned_first


def phrase(recording: Recording, value: Any) -> str:
    """What a ticking time will be, as in "the time of the commit + 7 days"."""
    time, (first, last) = as_time(value), _span(recording)
    ahead = (seconds(value) or 0) - (first + last) / 2
    minutes = round(ahead / 60) * 60
    ahead = minutes if abs(ahead - minutes) <= (last - first) / 2 else round(ahead)
    if ahead % 60 and abs(ahead) > 3600:  # A duration, or a time that was worked out from a stored one.
        return f"{shown(value)} + the time until the commit"
    naive = time is not None and not time.tzinfo
    zone = next((each for each in _zones(recording) if naive and (ahead - each) % 86400 == 0), 0)
    words = "the time of the commit"
    if ahead := ahead - zone:
        unit, length = next(each for each in _UNITS.items() if ahead % each[1] == 0)
        words += f" {'+' if ahead > 0 else '-'} {count(abs(ahead) // length, unit)}"
    if zone:
        return f"{words}, in UTC{'+' if zone > 0 else '-'}{abs(zone) // 3600:02}:{abs(zone) // 60 % 60:02}"
    return f"{words}, in UTC" if naive and ahead else words


def _span(recording: Recording) -> tuple[float, float]:
    return recording.began.timestamp() - _SLACK, recording.ended.timestamp() + _SLACK


def _zones(recording: Recording) -> tuple[int, ...]:
    """UTC, the database's and the application's."""
    local = recording.began.astimezone().utcoffset()
    return 0, recording.zone, int(local.total_seconds()) if local else 0
