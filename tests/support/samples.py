"""What a release stored, frozen as text by `scripts/sample`, and thawed for today's program to open."""

import fcntl
import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from support.desk import Desk

SAMPLES = Path(__file__).parents[1] / "project/samples"
UNFINISHED = SAMPLES.with_name("unfinished")
# A job's events name its folder, and are hashed. So a sample is made and opened in this one place.
PLACE = Path("/tmp/pact-sample")
# Made from a seed, so that no sample holds a private key.
KEY = (
    Ed25519PrivateKey.from_private_bytes(bytes(range(32)))
    .private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    .decode()
)
_CACHES = (
    "stages",
    "trunks",
    "mirrors",
    "census",  # The name of the next one in 0.1.0.
    "secret-scans",
    "histories",
    "boards",
    "reserve",
    "locks",
    "*.lock",
    "collected",
)


@contextmanager
def empty_desk():
    """A desk at PLACE, with the signing key. Test processes take turns."""
    with ExitStack() as stack:
        stack.callback(os.close, lock := os.open(PLACE.parent, os.O_RDONLY))  # A file would have one owner.
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(PLACE, ignore_errors=True)
        PLACE.mkdir(mode=0o700)
        with closing(Desk(PLACE)) as desk:
            desk.home.mkdir(mode=0o700)
            (desk.home / "signing-key.pem").write_text(KEY)
            yield desk
        shutil.rmtree(PLACE, ignore_errors=True)


@contextmanager
def release_desk(commit):
    """An empty desk whose `pact` is the code of that commit."""
    with tempfile.TemporaryDirectory() as release, empty_desk() as desk:
        source = subprocess.check_output(["git", "archive", commit, "src"], cwd=Path(__file__).parents[2])
        subprocess.run(["tar", "x"], input=source, cwd=release, check=True)
        desk.env |= {"PATH": "/usr/bin:/bin", "PYTHONPATH": f"{release}/src"}
        yield desk


def dump_postgres(database):
    """As plain statements that any client can run, with each blob as readable text."""
    command = ["pg_dump", "--inserts", "--no-owner", "--no-privileges", database]
    lines = subprocess.check_output(command, text=True).splitlines(keepends=True)
    sql = "".join(line for line in lines if line.strip() and not line.startswith(("--", "\\")))
    return re.sub(r"'\\x([0-9a-f]*)'", lambda blob: f"convert_to({_quoted(blob[1])}, 'UTF8')", sql)


def restore_postgres(dump, database):
    import psycopg

    with psycopg.connect(database) as connection:
        connection.execute(dump.read_bytes())


def import_commits(export, desk, repository):
    with export.open() as commits:
        subprocess.run(
            ["git", "fast-import", "--quiet"], stdin=commits, cwd=repository, env=desk.env, check=True
        )


def freeze(desk, sample):
    """Keep PACT_HOME without its caches, the project's commits, and the application's database."""
    left_out = shutil.ignore_patterns(*_CACHES, "journal.db*", "signing-key.pem")
    shutil.copytree(desk.home, sample / "home", ignore=left_out)
    (sample / "journal.sql").write_text(_dump(desk.home / "journal.db"))
    (sample / "application.sql").write_text(_dump(desk.folder / "notes.db"))
    (sample / "project.git-export").write_text(desk.git("fast-export", "--glob=refs/*"))
    shutil.copy(desk.root / ".git/pact-id", sample)


def thaw(sample, desk):
    shutil.copytree(sample / "home", desk.home, dirs_exist_ok=True)
    _restore(sample / "journal.sql", desk.home / "journal.db")
    _restore(sample / "application.sql", desk.folder / "notes.db")
    import_commits(sample / "project.git-export", desk, desk.root)
    desk.git("reset", "-q", "--hard")
    shutil.copy(sample / "pact-id", desk.root / ".git")


def _dump(database):
    with closing(sqlite3.connect(database)) as connection:
        lines = [
            f"PRAGMA {name} = {connection.execute(f'PRAGMA {name}').fetchone()[0]};"
            for name in ("application_id", "auto_vacuum", "journal_mode", "user_version")
        ]
        lines += connection.iterdump()
    return (
        re.sub(r"(?<=,)X'([0-9A-F]*)'", lambda blob: f"CAST({_quoted(blob[1])} AS BLOB)", "\n".join(lines))
        + "\n"
    )


def _quoted(hexadecimal):
    text = bytes.fromhex(hexadecimal).decode().replace("'", "''")
    return f"'{text}'"


def _restore(dump, database):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(dump.read_text())
