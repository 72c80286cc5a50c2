"""The one permission table of a batch: what all of its jobs share, and where each differs."""

from collections.abc import Sequence
from decimal import Decimal

from pactrun.core.text import dollars, some
from pactrun.jobs.batch import Batch
from pactrun.jobs.job import Job
from pactrun.jobs.store import Store
from pactrun.models.governor import Governor
from pactrun.reports.permissions import Permissions
from pactrun.settings.sources import Settings


def batch_permissions(
    store: Store, settings: Settings, batch: Batch, jobs: Sequence[Job], tables: Sequence[Permissions]
) -> tuple[Permissions, list[Permissions]]:
    first, names = tables[0], {job.id: job.created.member.name for job in jobs if job.created.member}
    rows = {
        label: lines for label, lines in first.rows.items() if all(t.rows.get(label) == lines for t in tables)
    }
    warnings = [text for text in first.warnings if all(text in table.warnings for table in tables)]
    own = [
        Permissions(
            {
                "After": [some(map(names.__getitem__, after), 20)] if (after := batch.jobs[job.id]) else [],
                **{label: lines for label, lines in table.rows.items() if label not in rows},
            },
            [text for text in table.warnings if text not in warnings],
        )
        for job, table in zip(jobs, tables, strict=True)
    ]
    rows |= {
        "At a time": [str(batch.at_once)],
        "In all": [_most(Governor(store.journal, settings), jobs, tables)],
    }
    return Permissions(rows, warnings), own


def _most(governor: Governor, jobs: Sequence[Job], tables: Sequence[Permissions]) -> str:
    paying = [job for job, table in zip(jobs, tables, strict=True) if table.is_capped]
    uncapped = any(table.has_unknown_cost for table in tables)
    caveat = ", beside what no dollar cap can hold (see the warnings)" if uncapped else ""
    if not paying:
        return "cost unknown; no cap holds" if uncapped else "nothing to pay for"
    total, left = sum((job.questions.budget for job in paying), Decimal(0)), governor.left_today()
    today = f", and at most {dollars(left)} of that today" if left < total else ""
    return f"{dollars(total)} at most{today}{caveat}"
