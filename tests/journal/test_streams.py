import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from pactrun.core.errors import Damaged, UsageError
from pactrun.core.record import Record
from pactrun.journal import Conflict, Head, Journal
from pactrun.journal.audit import audit


class Noted(Record, frozen=True, tag="noted"):
    text: str


def notes(journal, stream="a"):
    return [event.decode(Noted).text for event in journal.read(stream)]


def test_each_stream_is_its_own_chain(journal):
    first, second = journal.append("a", Noted("one"), Noted("two"))
    [other] = journal.append("b", Noted("three"))
    assert [(e.seq, e.prev) for e in (first, second, other)] == [(1, ""), (2, first.hash), (1, "")]
    assert journal.head("a") == Head(2, second.hash)
    assert journal.read("a", after=1) == [second]


def test_a_file_name_that_is_not_unicode_survives(journal):
    journal.append("a", Noted("caf\udce9"))
    assert notes(journal) == ["caf\udce9"]


def test_an_append_after_a_stale_seq_writes_nothing(journal):
    journal.append("a", Noted("one"), after=0)
    with pytest.raises(Conflict):
        journal.append("a", Noted("late"), after=0)
    assert notes(journal) == ["one"]


def test_a_later_epoch_fences_an_earlier_one_but_not_other_writers(journal):
    journal.append("a", Noted("old engine"), epoch=1)
    journal.append("a", Noted("new engine"), epoch=2)
    journal.append("a", Noted("a person"))
    with pytest.raises(Conflict):
        journal.append("a", Noted("old engine again"), epoch=1)
    assert [event.epoch for event in journal.read("a")] == [1, 2, 2]


def test_appends_in_one_transaction_stand_or_fall_together(journal):
    with pytest.raises(Conflict), journal.transaction():
        journal.append("a", Noted("one"))
        journal.append("b", Noted("two"), after=9)
    assert (journal.read("a"), journal.head("a")) == ([], Head())


def test_threads_share_a_journal(journal):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: journal.append("a", Noted(str(number))), range(40)))
    assert sorted(map(int, notes(journal))) == list(range(40))


WRITER = """
import sys
from pathlib import Path
from pactrun.core.record import Record
from pactrun.journal import Conflict, Journal

class Noted(Record, frozen=True, tag="noted"):
    text: str

print(flush=True)
sys.stdin.read()
journal, left = Journal(Path(sys.argv[1]), url=sys.argv[3]), int(sys.argv[2])
while left:
    seen = journal.head("a").seq
    try:
        journal.append("a", Noted(str(seen)), after=seen)
        left -= 1
    except Conflict:
        pass
"""


@pytest.mark.slow
def test_many_processes_create_one_journal_at_once_and_lose_nothing(tmp_path, url):
    command = [sys.executable, "-c", WRITER, tmp_path, "10", url or ""]
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        writers = [stack.enter_context(subprocess.Popen(command, **pipes)) for _ in range(8)]
        for writer in writers:
            writer.stdout.readline()
        for writer in writers:
            writer.stdin.close()
    assert [writer.returncode for writer in writers] == [0] * 8
    with closing(Journal(tmp_path, url=url)) as journal:
        assert notes(journal) == [str(number) for number in range(80)]
        assert audit(journal).problems == ()


@pytest.mark.parametrize(("point", "kept"), [("journal.before:2", ["0"]), ("journal.after:2", ["0", "1"])])
def test_a_killed_process_leaves_exactly_what_it_committed(journal, tmp_path, url, monkeypatch, point, kept):
    monkeypatch.setenv("PACT_FAULT", point)
    writer = subprocess.run(
        [sys.executable, "-c", WRITER, tmp_path, "5", url or ""], input=b"", capture_output=True
    )
    assert (writer.returncode, notes(journal), audit(journal).problems) == (-9, kept, ())


def test_a_journal_in_a_newer_format_is_refused(journal, tmp_path, url):
    journal.execute("INSERT INTO format VALUES (999)" if url else "PRAGMA user_version = 999")
    with pytest.raises(UsageError, match="newer Pact"):
        Journal(tmp_path, url=url)


def test_a_journal_in_an_older_format_gets_the_later_migrations_and_keeps_its_events(journal, tmp_path, url):
    journal.append("a", Noted("one"))
    journal.execute("DROP TABLE blob_parts")
    journal.execute("UPDATE format SET version = 1" if url else "PRAGMA user_version = 1")
    with closing(Journal(tmp_path, url=url)) as upgraded:
        assert (notes(upgraded), upgraded.execute("SELECT * FROM blob_parts")) == (["one"], [])


def test_the_position_grows_with_an_event_of_any_stream(journal):
    positions = [journal.append(stream, Noted(stream)) and journal.position() for stream in "bab"]
    assert positions == sorted(set(positions))


def test_an_event_in_a_newer_format_is_refused(journal):
    journal.append("a", Noted("one"))
    journal.execute("UPDATE events SET v = 999")
    with pytest.raises(UsageError, match="newer Pact"):
        journal.read("a")


def test_a_file_that_is_no_database_is_reported_as_damaged(tmp_path):
    (tmp_path / "journal.db").write_text("not a database" * 100)
    with pytest.raises(Damaged, match=r"journal\.db is damaged"):
        Journal(tmp_path)
