"""The process that sends a job's spans to the collector, as they finish.

The outbox has a file for each job whose trace is not complete, with the ids of the spans that the
collector has taken. So nothing is sent twice, and what it did not take goes out with a later job.
"""

import fcntl
import os
import select
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import SpanExportResult
from opentelemetry.sdk.trace.sampling import Decision
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanContext, SpanKind, Status, StatusCode, TraceFlags

from pactrun import __version__
from pactrun.core.text import clip, printable
from pactrun.jobs.store import Store
from pactrun.journal import Journal
from pactrun.reports.traces.spans import Span, spans_of, trace_id

_EVERY_SECONDS = 2.0
_BATCH = 512
_LONGEST_TEXT = 2_000


class Exporter:
    def __init__(self, home: Path, outbox: Path, job_id: str) -> None:
        self._store, self._outbox, self._own = Store(Journal(home), home), outbox, job_id
        self._collector = OTLPSpanExporter()
        self._sampler = TracerProvider().sampler
        self._resource = Resource.create()
        if str(self._resource.attributes["service.name"]).startswith("unknown_service"):
            self._resource = self._resource.merge(Resource({"service.name": "pact"}))
        capture = os.environ.get("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "")
        self._with_content = capture.lower() == "true"

    def follow(self) -> None:
        seen = 0
        while not select.select([sys.stdin], [], [], _EVERY_SECONDS)[0]:
            position = self._store.journal.position()
            if position != seen and self._send(self._own):
                seen = position
        if self._send(self._own):
            for name in os.listdir(self._outbox):
                if (listing := self._store.listing(name)) and listing.ended and not self._send(name):
                    return

    def _send(self, job_id: str) -> bool:
        """Whether the collector now has all the finished spans of the job."""
        path = self._outbox / job_id
        with suppress(FileNotFoundError), path.open("r+") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if not path.exists() or not self._store.listing(job_id):
                return True
            sent, spans = set(file.read().split()), spans_of(self._store, job_id)
            trace = int(trace_id(job_id), 16)
            sampled = self._sampler.should_sample(None, trace, "job").decision is Decision.RECORD_AND_SAMPLE
            due = [span for span in spans if sampled and span.id not in sent]
            # An earlier job may have run where content was not to be sent.
            if not (self._with_content and job_id == self._own):
                due = [replace(span, content={}) for span in due]
            for at in range(0, len(due), _BATCH):
                batch = due[at : at + _BATCH]
                result = self._collector.export([self._readable(trace, span) for span in batch])
                if result is not SpanExportResult.SUCCESS:
                    return False
                print(*(span.id for span in batch), file=file, flush=True)
            if spans and spans[-1].parent is None:
                path.unlink()
        return True

    def _readable(self, trace: int, span: Span) -> ReadableSpan:
        attributes = {**span.attributes, **span.content, "error.type": span.error}
        return ReadableSpan(
            span.name,
            _context(trace, span.id),
            _context(trace, span.parent) if span.parent else None,
            self._resource,
            {
                name: clip(printable(value), _LONGEST_TEXT) if isinstance(value, str) else value
                for name, value in attributes.items()
                if value is not None
            },
            kind=SpanKind.CLIENT if span.remote else SpanKind.INTERNAL,
            status=Status(StatusCode.ERROR if span.error else StatusCode.UNSET),
            start_time=_nanoseconds(span.start),
            end_time=_nanoseconds(span.end),
            instrumentation_scope=InstrumentationScope("pactrun", __version__),
        )


def _context(trace: int, span_id: str) -> SpanContext:
    return SpanContext(trace, int(span_id, 16), False, TraceFlags(TraceFlags.SAMPLED))


def _nanoseconds(time: datetime) -> int:
    return round(time.timestamp() * 1_000_000) * 1_000


if __name__ == "__main__":
    home, outbox, job = sys.argv[1:]
    Exporter(Path(home), Path(outbox), job).follow()
