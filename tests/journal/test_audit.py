import pytest

from pactrun.core.record import Record
from pactrun.journal.audit import Audit, audit, head_problems
from pactrun.journal.blobs import INLINE_LIMIT


class Saved(Record, frozen=True, tag="saved"):
    blob: str


@pytest.fixture(autouse=True)
def names(journal):
    blobs = [journal.blobs.put(data, "job") for data in (b"one", b"two", b"x" * (INLINE_LIMIT + 1))]
    journal.append("a", *map(Saved, blobs))
    return blobs


def test_an_untouched_journal_has_no_problems(journal):
    assert audit(journal) == Audit(events=3, blobs=3, problems=())


@pytest.mark.parametrize(
    ("statement", "problem"),
    [
        ("UPDATE events SET data = '{}' WHERE seq = 2", "a: event 2 was edited"),
        ("UPDATE events SET data = X'ff' WHERE seq = 2", "a: event 2 was edited"),
        ("UPDATE events SET at = '2001-01-01' WHERE seq = 1", "a: event 1 was edited"),
        ("DELETE FROM events WHERE seq = 2", "a: event 2 was removed"),
        ("DELETE FROM events WHERE seq = 3", "a: the tail was cut"),
        ("DELETE FROM events", "a: every event was removed"),
        ("UPDATE blobs SET data = 'other' WHERE size = 3", "is damaged"),
        ("DELETE FROM blobs WHERE size = 3", "is missing"),
    ],
)
def test_a_change_to_the_database_is_found(journal, statement, problem):
    journal.execute(statement)
    assert any(problem in found for found in audit(journal).problems)


def test_reordered_events_are_found(journal):
    for old, new in ((1, 9), (2, 1), (9, 2)):
        journal.execute("UPDATE events SET seq = ? WHERE seq = ?", (new, old))
    assert any("event 1 is out of order" in found for found in audit(journal).problems)


def test_a_large_blob_that_is_damaged_or_missing_is_found(journal, names, url):
    path = journal.blobs.path(names[2])
    journal.execute("UPDATE blob_parts SET data = 'other'") if url else path.write_bytes(b"other")
    assert audit(journal).problems == (f"blob {names[2]} is damaged",)
    journal.execute("DELETE FROM blob_parts") if url else path.unlink()
    assert audit(journal).problems == (f"blob {names[2]} is missing",)


def test_a_blob_that_was_deleted_on_the_record_is_not_damage(journal):
    journal.release("job", "old")
    assert audit(journal) == Audit(events=4, blobs=0, problems=())


def test_only_a_head_kept_elsewhere_shows_a_tail_that_was_cut_cleanly(journal, names):
    head = journal.head("a")
    assert head_problems(journal, "a", head, "the receipt") == []
    journal.execute("DELETE FROM events WHERE seq = 3")
    journal.execute("UPDATE streams SET seq = 2, hash = (SELECT hash FROM events WHERE seq = 2)")
    assert audit(journal).problems == ()
    assert "the tail was cut" in head_problems(journal, "a", head, "the receipt")[0]
    journal.append("a", Saved(names[0]))
    assert "was rewritten" in head_problems(journal, "a", head, "the receipt")[0]
