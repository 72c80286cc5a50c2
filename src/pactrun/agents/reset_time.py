"""When a usage limit ends, from the words in which an agent or a provider reports it. No I/O."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_LIMIT = r"\blimit|\bquota|out of (extra )?usage|exhausted your capacity|too many requests|\b429\b"
_LEAD = r"(?:try again|retry|resets?|available again|regain access)\b"
_SPAN = (
    r"(\d{1,9}(?:\.\d+)?) ?(ms|d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])"
)
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = (
    rf"{_LEAD} (?:at |on )?(?:(?P<month>{'|'.join(_MONTHS)})\w* (?P<day>\d\d?)\w*,?(?: \d{{4}},?)? (?:at )?)?"
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d))? ?(?P<half>[ap]m)?\b(?: \(?(?P<zone>utc|\w+/[\w/+-]+))?"
)
# A message gives whole minutes, and the limit may end at any second of that one.
_WITHIN_THE_MINUTE = timedelta(minutes=1)


def reset_time(message: str, now: datetime) -> datetime | None:
    """None unless `message` is about a limit, and says when that ends."""
    if not re.search(_LIMIT, message, re.I):
        return None
    text = " ".join(message.split())
    with suppress(ValueError, OverflowError):
        if found := re.search(r"limit reached\|(\d{10})\b", text):
            return datetime.fromtimestamp(int(found[1]), UTC)
        if found := re.search(
            rf"{_LEAD} (?:in|after) (?:about )?((?:{_SPAN}(?:,? and |, | )?)+)", text, re.I
        ):
            spans = re.findall(_SPAN, found[1].lower())
            seconds = (float(number) * _SECONDS[unit if unit == "ms" else unit[0]] for number, unit in spans)
            return now + timedelta(seconds=sum(seconds))
        date = rf"{_LEAD} (?:at |on )?(\d{{4}}-\d\d-\d\d)(?:T| at | )(\d\d:[\d:.]+)([+-]\d\d:?\d\d)?"
        if found := re.search(date, text, re.I):
            return datetime.fromisoformat(f"{found[1]}T{found[2].rstrip('.')}{found[3] or 'Z'}")
        if (found := re.search(_CLOCK, text, re.I)) and (found["half"] or found["minute"]):
            return _next_such_time(found, now)
    return None


def _next_such_time(found: re.Match[str], now: datetime) -> datetime:
    hour, half = int(found["hour"]), (found["half"] or "").lower()
    local = now.astimezone(_zone(found["zone"]))
    moment = local.replace(
        hour=hour % 12 + 12 * (half == "pm") if half else hour,
        minute=int(found["minute"] or 0),
        second=0,
        microsecond=0,
    )
    if found["month"]:
        moment = moment.replace(month=_MONTHS.index(found["month"].lower()) + 1, day=int(found["day"]))
    moment += _WITHIN_THE_MINUTE
    if moment + _WITHIN_THE_MINUTE < local:
        moment = moment.replace(year=moment.year + 1) if found["month"] else moment + timedelta(days=1)
    return moment.astimezone(UTC)


def _zone(name: str | None) -> tzinfo | None:
    """None is this machine's."""
    with suppress(ZoneInfoNotFoundError):
        if name:
            return UTC if name.lower() == "utc" else ZoneInfo(name)
    return None
