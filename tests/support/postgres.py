"""A real PostgreSQL on loopback: one temporary cluster for each test process, a fresh database on request.

with fresh_database() as url:
    journal = Journal(home, url=url)
"""

import atexit
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest


@contextmanager
def fresh_database():
    """The `postgresql://` URL of an empty database. Without PostgreSQL or psycopg, the test is skipped."""
    pytest.importorskip("psycopg", reason="psycopg is not installed: it is in the postgres extra")
    name = f"test_{secrets.token_hex(6)}"
    administer(f"CREATE DATABASE {name}")
    try:
        yield f"{_cluster()}/{name}"
    finally:
        administer(f"DROP DATABASE {name} WITH (FORCE)")


def administer(sql, *parameters):
    import psycopg

    with psycopg.connect(f"{_cluster()}/postgres", autocommit=True) as connection:
        cursor = connection.execute(sql, parameters or None)
        return cursor.fetchall() if cursor.description else []


def cut_connections(url):
    """End every session of the database, as a restart or a failover does."""
    sql = "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = %s"
    administer(sql, url.rpartition("/")[2])


@cache
def _cluster():
    # Debian keeps the server's programs off PATH.
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        pytest.skip("PostgreSQL is not installed: apt-get install postgresql")
    folder, password = Path(tempfile.mkdtemp(prefix="pact-postgres-")), secrets.token_hex(12)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    (folder / "password").write_text(password)
    options = {"cwd": folder, "env": {"LC_ALL": "C"}, "text": True}
    if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
        options["user"] = "nobody"
        shutil.chown(folder, "nobody")
        shutil.chown(folder / "password", "nobody")
    arguments = ["-D", "data", "-U", "pact", "-A", "password", "--pwfile=password", "-E", "UTF8", "--no-sync"]
    subprocess.run([initdb, *arguments], check=True, stdout=subprocess.DEVNULL, **options)
    # Here and not as a flag, so that a benchmark can turn it on again.
    with (folder / "data/postgresql.conf").open("a") as settings:
        settings.write("fsync = off\n")

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        Path(initdb).with_name("postgres"),
        "-D",
        "data",
        "-h",
        "127.0.0.1",
        "-p",
        str(port),
        "-k",
        "",
    ]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options)
    atexit.register(server.wait)
    atexit.register(server.send_signal, signal.SIGQUIT)
    while "ready to accept connections" not in (said := (folder / "log").read_text()):
        try:
            server.wait(0.02)
        except subprocess.TimeoutExpired:
            continue
        raise AssertionError(f"PostgreSQL did not start:\n{said}")
    return f"postgresql://pact:{password}@127.0.0.1:{port}"
