"""OpenTelemetry traces: `spans` makes them from a job's events, and `traced` starts the `exporter`.

The exporter is a process of its own that reads the journal. The engine never imports OpenTelemetry and
never waits for it, so no collector can slow a job or its exit.
"""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pactrun.core.digest import digest
from pactrun.core.errors import PactError, UsageError
from pactrun.jobs.observer import Observer
from pactrun.jobs.store import Store
from pactrun.models.keys import without_keys
from pactrun.settings.extras import require_extra
from pactrun.settings.sources import Settings

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT")
_PROTOCOLS = ("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL")


@contextmanager
def traced(store: Store, settings: Settings, observer: Observer, job_id: str) -> Iterator[None]:
    """Have what the job does in this block exported, if the environment asks for that."""
    with ExitStack() as stack:
        try:
            if _is_wanted(settings.environ):
                _require_exporter(settings.environ)
                entry = _outbox(settings) / job_id
                # A job that has ended is left with an entry only if its trace is not complete.
                if not _has_ended(store, job_id):
                    entry.parent.mkdir(parents=True, exist_ok=True)
                    entry.touch()
                if entry.exists():
                    _start_exporter(settings, entry.parent, job_id, stack)
        except (PactError, OSError) as error:
            observer.notice(f"No trace is sent. {error}")
        yield


def _is_wanted(environ: Mapping[str, str]) -> bool:
    if environ.get("OTEL_SDK_DISABLED", "").lower() == "true":
        return False
    if chosen := environ.get("OTEL_TRACES_EXPORTER"):
        return "otlp" in chosen.lower().replace(" ", "").split(",")
    return bool(_first(environ, _ENDPOINTS))


def _has_ended(store: Store, job_id: str) -> bool:
    return bool((listing := store.listing(job_id)) and listing.ended)


def _require_exporter(environ: Mapping[str, str]) -> None:
    if _first(environ, _PROTOCOLS) not in ("", "http/protobuf"):
        raise UsageError("Pact exports OTLP over HTTP. Set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf.")
    require_extra("otel")


def _outbox(settings: Settings) -> Path:
    """Each collector has its own."""
    return settings.home / "traces" / digest(os.fsencode(_first(settings.environ, _ENDPOINTS)))[:16]


def _start_exporter(settings: Settings, outbox: Path, job_id: str, stack: ExitStack) -> None:
    """It follows the job until its standard input closes: when `stack` does, or this process dies."""
    theirs, ours = os.pipe()
    stack.callback(os.close, ours)
    with open(theirs, "rb") as lifeline, (outbox.parent / "exporter.log").open("wb") as log:
        subprocess.Popen(
            [sys.executable, "-P", "-m", "pactrun.reports.traces.exporter", settings.home, outbox, job_id],
            cwd=settings.home,
            env=without_keys(settings.environ),
            stdin=lifeline,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )


def _first(environ: Mapping[str, str], names: tuple[str, ...]) -> str:
    return next((environ[name] for name in names if environ.get(name)), "")
