"""A job's receipt as one page, which needs no server, script or network."""

import json
from base64 import b64encode
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pactrun.core.change import Change, significant
from pactrun.core.text import clip
from pactrun.jobs.job import Job
from pactrun.jobs.receipt import PageAccount, receipt_of
from pactrun.jobs.signing import envelope_of
from pactrun.jobs.store import Store
from pactrun.journal import Blobs
from pactrun.pages.diff import FileDiff, file_diff, fitted
from pactrun.pages.rendering import templates
from pactrun.reports import wording
from pactrun.settings.sources import Settings
from pactrun.stage.diff import diffs

_MOST_ROWS = 20_000
_LONGEST_OUTPUT = 6_000
_MOST_PAGES = 50
_SCREENSHOT_BYTES = 4 << 20
_GONE = "This content is no longer stored."


class ShownPage(NamedTuple):
    page: PageAccount
    text: str
    image: str | None = None
    """The address of its screenshot."""
    note: str = ""
    """Why a screenshot that was taken is not shown."""


class Contents:
    """What a job's records point to, cut to fit a page. `pact gc` may have collected any of it."""

    def __init__(self, blobs: Blobs, most_rows: int | None) -> None:
        self._blobs, self._most_rows = blobs, most_rows

    def output(self, blob: str) -> str:
        return clip(self._blobs.text(blob), _LONGEST_OUTPUT) if self._blobs.has(blob) else _GONE

    def pages(self, pages: Sequence[PageAccount], served_at: str | None) -> list[ShownPage]:
        """The last pages. Without a server, screenshots are embedded: the latest first, while they fit."""
        shown, room = [], _SCREENSHOT_BYTES
        for page in reversed(pages[-_MOST_PAGES:]):
            text, blob = self.output(page.text_sha256), page.screenshot_sha256
            if blob is None:
                shown.append(ShownPage(page, text))
            elif not self._blobs.has(blob):
                shown.append(ShownPage(page, text, note="The screenshot is no longer stored."))
            elif served_at:
                shown.append(ShownPage(page, text, f"{served_at}/{blob}.png"))
            else:
                png = self._blobs.get(blob)
                if len(png) > room:
                    shown.append(ShownPage(page, text, note="The screenshot does not fit. pact ui shows it."))
                else:
                    room -= len(png)
                    shown.append(ShownPage(page, text, f"data:image/png;base64,{b64encode(png).decode()}"))
        return shown[::-1]

    def diffs(self, job: Job, changes: Iterable[Change]) -> list[FileDiff]:
        """Every change is listed, even once there is no room left for its lines."""
        listed = job.plan.redacted(significant(changes))
        stored = [
            c for c in listed if all(self._blobs.has(e.blob) for e in (c.before, c.after) if e and e.blob)
        ]
        patches = dict(zip(stored, diffs(stored, self._blobs), strict=True))
        found = [file_diff(change.path, change.kind, patches.get(change, _GONE)) for change in listed]
        return found if self._most_rows is None else fitted(found, self._most_rows)


def receipt_page(store: Store, job: Job, settings: Settings) -> str:
    page = templates("pactrun.reports").get_template("receipt_page.html")
    return page.render(
        job=job,
        receipt=receipt_of(store, job, settings),
        contents=Contents(store.journal.blobs, _MOST_ROWS),
        step_outcome=wording.step_outcome,
        failure=wording.failed_command_output(job, store.journal.blobs),
        envelope=json.dumps(envelope_of(store, job, settings)),
    )
