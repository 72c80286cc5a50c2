"""Reading the rows of a plan that an earlier format stored."""

from msgspec.structs import replace

from pactrun.apps import clock
from pactrun.apps.capture import Capture
from pactrun.apps.effects import Change, Recording, Table
from pactrun.apps.plans import PLAN_VERSION, EncryptedPart, Plan
from pactrun.apps.values import ColumnType


def upgraded(stored: EncryptedPart, plan: Plan, capture: Capture) -> EncryptedPart:
    """Format 1 kept no column types, and took every time that was close to the present for the clock's."""
    if stored.v == PLAN_VERSION:
        return stored
    recording = _typed(stored.recording, capture)
    written = [recording.tables[each.table].typed(each.after) for each in recording.changes]
    times = clock.times_in([written, [each.payload for each in recording.messages]])
    fixed = clock.times_in(
        [plan.proposed.at.isoformat(), stored.input, [c.before for c in recording.changes]]
    )
    ticking = clock.current(recording, times) - {*fixed}
    to_reverse = stored.to_reverse and _typed(stored.to_reverse, capture)
    if to_reverse:
        recording = replace(recording, reads=[])
        ticking -= {*clock.times_in([each.before for each in to_reverse.changes])}
    recording = replace(recording, ticking=frozenset(ticking))
    return replace(stored, recording=recording, to_reverse=to_reverse, v=PLAN_VERSION)


def _typed(recording: Recording, capture: Capture) -> Recording:
    postgres, present = capture.connection.dialect.name == "postgresql", capture.tables()

    def typed(table: Table) -> Table:
        today = capture.reflect(table.name) if table.name in present else table
        types = today.types
        # On PostgreSQL it did not tell a JSON null from an SQL NULL.
        vague = {name: ColumnType("structure") for name, each in types.items() if each.kind == "json"}
        return replace(table, types=types | vague if postgres else types, nullable=today.nullable)

    def decoded(change: Change) -> Change:
        table = tables[change.table]
        before, after = (f"[{image}, []]" if image and postgres else image for image in change.images)
        rows = {(table.name, image): capture.decode(table, image) for image in (before, after) if image}
        return Change.between(table, (before, after), rows)

    tables = {name: typed(table) for name, table in recording.tables.items()}
    return replace(recording, tables=tables, changes=list(map(decoded, recording.changes)))
