"""Doing one browser action: preview it on the real page, get that approved, do it, keep the evidence."""

import json
import os
import time
from typing import Any
from urllib.parse import urlsplit

from pactrun.agents.browser.messages import Deed, Order, Report
from pactrun.agents.browser.session import Session
from pactrun.agents.builtin.actions import (
    BrowserAction,
    BrowserClick,
    BrowserFill,
    BrowserOpen,
    BrowserRead,
    BrowserTool,
    name_of,
    target_of,
)
from pactrun.core.text import clip, one_line, some
from pactrun.engine.builtin.acting import approved, conclude
from pactrun.engine.engine import Engine
from pactrun.engine.steps import settle_doubt
from pactrun.jobs import records as r
from pactrun.jobs.needs import hosts_of, needs_of
from pactrun.sandbox.hosts import Hosts, split_authority
from pactrun.sandbox.process import Watcher

_RESULT_ROOM = 12_000
_PORTS = {"http": 80, "https": 443}


class _Unfit(Exception):
    """The action is refused before it reaches the browser."""


def browse(engine: Engine, action: BrowserAction) -> None:
    job = engine.job
    go = settle_doubt(engine.recorder, f"`{name_of(action)} {one_line(target_of(action), 200)}`")
    if go is None:
        return
    if go.assume_done:
        told = "It was cut off, and the user says that it took effect. Open the page again to see the result."
        conclude(engine, action, True, told)
        return
    try:
        deed = _deed(engine, action)
    except _Unfit as reason:
        conclude(engine, action, False, f"Refused without running: {reason}.")
        return

    began, earlier = time.monotonic(), len(job.work.connections)
    report = _ask(engine, Order(deed), step=None)
    if preview := report.preview:
        reads = deed.verb == "read"
        detail = engine.recorder.scrub(preview.detail) + ("" if reads else "; this cannot be undone")
        danger = preview.danger and engine.recorder.scrub(preview.danger)
        if not approved(engine, action, danger=danger, detail=detail):
            return
        step = None if reads else job.work.cursor
        if not reads:
            # The page may use a connection that is already open, so the intent cannot wait for a new one.
            address = _address(deed.target if deed.verb == "open" else report.url)
            engine.recorder.record(r.Connecting(*address, True, step))
        report = _ask(engine, Order(deed, preview), step)
    if report.held:
        # The engine comes back to this action, whose preview now has that as its danger.
        engine.recorder.record(r.HeldBack(engine.recorder.scrub(report.held)))
        return
    refused = {f"{each.host}:{each.port}" for each in job.work.connections[earlier:] if not each.allowed}
    _conclude(engine, action, report, sorted(refused), round(time.monotonic() - began, 3))


def _deed(engine: Engine, action: BrowserAction) -> Deed:
    hosts = hosts_of(engine.job.contract, engine.job.current[1])
    if not hosts:
        raise _Unfit("the browser reaches only the hosts in network:, and this step has none")
    match action:
        case BrowserOpen():
            host, port = _address(action.url)
            if not Hosts(hosts).allows(host, port):
                engine.recorder.record(r.Connecting(host, port, False, engine.job.work.cursor))
                raise _Unfit(f"{host}:{port} is not among the hosts in network: ({some(hosts)})")
            return Deed("open", action.url)
        case BrowserRead():
            return Deed("read")
        case BrowserClick():
            return Deed("click", action.target)
        case BrowserFill():
            return Deed("fill", action.target, action.text)
        case BrowserTool():
            return Deed("tool", action.name, input=_object(action.input))


def _address(url: str) -> tuple[str, int]:
    try:
        parts = urlsplit(url)
        if parts.scheme in _PORTS and parts.hostname:
            return split_authority(f"[{parts.hostname}]")[0], parts.port or _PORTS[parts.scheme]
    except ValueError:
        pass
    raise _Unfit(f"{one_line(url, 200)} is not an http:// or https:// address")


def _object(given: dict[str, Any] | str) -> dict[str, Any]:
    try:
        value = json.loads(given or "{}") if isinstance(given, str) else given
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise _Unfit("a tool's input is one JSON object")
    return value


def _ask(engine: Engine, order: Order, step: int | None) -> Report:
    """Connections count against `step`, which puts it in doubt until the action is seen to end."""
    watcher = Watcher(
        tick=engine.recorder.tick,
        connecting=lambda host, port, allowed: engine.recorder.record(
            r.Connecting(host, port, allowed, step)
        ),
    )
    return _session(engine).ask(order, watcher)


def _session(engine: Engine) -> Session:
    """Each attempt of a step has a profile of its own, as it has a context of its own."""
    job = engine.job
    index, step, progress = job.current
    folder = engine.recorder.store.folder(job.id) / "browser" / f"step-{index + 1}-{progress.attempts}"
    if engine.browser and engine.browser.folder == folder:
        return engine.browser
    if engine.browser:
        engine.browser.close()
    mechanism, hosts = engine.executor.workspace.confinement.mechanism, hosts_of(job.contract, step)
    limits = needs_of(engine.recorder.settings, job.contract, None).limits
    engine.browser = Session(engine.recorder.settings, folder, mechanism, hosts, limits)
    engine.leaving.callback(engine.browser.close)
    return engine.browser


def _conclude(
    engine: Engine, action: BrowserAction, report: Report, refused: list[str], seconds: float
) -> None:
    told = [
        engine.recorder.scrub(report.problem or ""),
        f"Refused, as not in network: {some(refused)}." if refused else "",
    ]
    if seen := report.seen:
        text, download = seen.text, None
        if seen.download:
            download = engine.recorder.text(
                os.fsencode(engine.recorder.scrub(os.fsdecode(seen.download.content)))
            )
            content = seen.download.content[: 4 * _RESULT_ROOM].decode(errors="replace")
            shown = "It is not text." if "\0" in content else content
            text = f"Downloaded {one_line(seen.download.name)}, as evidence only:\n{shown}\n\n{text}"
        url, text = engine.recorder.scrub(seen.url), engine.recorder.scrub(text)
        screenshot = engine.recorder.text(seen.screenshot) if seen.screenshot else None
        engine.recorder.record(
            r.PageSeen(name_of(action), url, engine.recorder.text(text), screenshot, download, seconds)
        )
        told.append(clip(text, _RESULT_ROOM))
    conclude(engine, action, report.problem is None, "\n\n".join(filter(None, told)))
