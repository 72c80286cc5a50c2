import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from pactrun.core.errors import Unavailable, UsageError
from pactrun.core.transaction import Revoked
from pactrun.journal import Conflict, Journal
from support.desk import eventually
from support.postgres import administer, cut_connections

pytestmark = pytest.mark.parametrize("url", ["postgres"], indirect=True)
NOTE = Revoked("a note")


def test_a_cursor_never_misses_an_event_that_commits_late(journal, other, url):
    waiting = "SELECT 1 FROM pg_stat_activity WHERE datname = %s AND wait_event_type = 'Lock'"
    with ThreadPoolExecutor(1) as pool, journal.transaction():
        journal.append("slow", NOTE)
        quick = pool.submit(other.append, "quick", NOTE)
        eventually(lambda: quick.done() or administer(waiting, url.rpartition("/")[2]))
        assert not quick.done(), "a reader would now move its cursor past the slow event"
        pool.shutdown(wait=False)
    quick.result()
    assert other.execute("SELECT stream FROM events ORDER BY position") == [("slow",), ("quick",)]


def test_a_later_epoch_on_another_machine_fences_an_earlier_one(journal, other):
    journal.append("job", NOTE, epoch=1)
    other.append("job", NOTE, epoch=2)
    with pytest.raises(Conflict):
        journal.append("job", NOTE, epoch=1)


def test_a_lost_connection_is_named_and_the_next_use_reconnects(journal, url):
    cut_connections(url)
    with pytest.raises(Unavailable, match="Lost the connection"):
        journal.append("a", NOTE)
    assert journal.append("a", NOTE)[0].seq == 1


def test_a_transaction_that_loses_its_connection_leaves_nothing_even_if_it_carries_on(journal, url):
    with pytest.raises(Unavailable, match="Lost the connection"), journal.transaction():
        journal.append("a", NOTE)
        cut_connections(url)
        with suppress(Unavailable):
            journal.append("b", NOTE)
        journal.append("c", NOTE)
    assert journal.position() == 0


def test_a_transaction_that_swallows_an_error_does_not_seem_to_commit(journal):
    with pytest.raises(Unavailable, match="nothing was written"), journal.transaction():
        journal.append("a", NOTE)
        with suppress(Unavailable):
            journal.execute("SELECT 1 / 0")
    assert journal.position() == 0


def test_a_bad_address_is_explained_without_its_password(tmp_path, url):
    with pytest.raises(Unavailable, match="Cannot reach") as refused:
        Journal(tmp_path, url=url.replace("pact:", "pact:hunter2"))
    with pytest.raises(UsageError, match="not a PostgreSQL URL") as malformed:
        Journal(tmp_path, url="mysql://pact:hunter2@/x")
    assert "hunter2" not in f"{refused.value} {malformed.value}"


def test_psycopg_is_imported_only_for_a_url_and_sqlalchemy_never(tmp_path, url):
    script = """import sys, pathlib, pactrun.journal as j
for url in None, sys.argv[2]:
    j.Journal(pathlib.Path(sys.argv[1]), url=url).close()
    print([name for name in ("psycopg", "sqlalchemy") if name in sys.modules])"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path, url], text=True)
    assert printed == "[]\n['psycopg']\n"
