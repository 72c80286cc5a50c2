import signal
import socket
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

from pactrun.core.errors import Unavailable
from pactrun.fleet.branch import RemoteBranch
from pactrun.fleet.journal import Fenced, FleetJournal
from pactrun.git.remote import Remote
from pactrun.jobs import records as r
from pactrun.models.ledger import Ledger, Reserved
from support.desk import eventually
from support.postgres import cut_connections

pytestmark = pytest.mark.slow


class Gates(ThreadingHTTPServer):
    """Counts each run of a step from outside Pact, and keeps the first run of a `held` step waiting."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Gate)
        self.host = f"localhost:{self.server_port}"
        self.runs, self.hung_up = Counter(), {}

    def contract(self, *names):
        call = f"import socket; s = socket.create_connection(('localhost', {self.server_port}))"
        steps = (
            f"""1. run: `python -c "{call}; s.send(b'GET /{name} HTTP/1.0\\r\\n\\r\\n'); s.recv(1)" && echo {name} >> steps`
   - idempotent: yes
"""
            for name in names
        )
        return f"---\nnetwork: [{self.host}]\n---\n# Count\n## Steps\n{''.join(steps)}"


class _Gate(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path[1:]
        hung_up = self.server.hung_up.setdefault(name, Event())
        self.server.runs[name] += 1
        if name.startswith("held") and self.server.runs[name] == 1:
            self.rfile.read()
            hung_up.set()
        else:
            self.wfile.write(b"!")


@pytest.fixture
def gates():
    with Gates() as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_job_survives_one_worker_killed_and_another_frozen_and_repeats_no_finished_step(site, gates):
    allowed = ("--allow-network", gates.host)
    killed = site.worker(site.machine("killed"), *allowed)
    job = site.submit(gates.contract("a", "held1", "b", "held2", "c"))
    eventually(lambda: gates.runs["held1"])
    killed.kill()
    assert site.once(job, "interrupted").reason.startswith("No worker has it now.")

    frozen = site.worker(site.machine("frozen"), *allowed)
    eventually(lambda: gates.runs["held2"])
    frozen.send_signal(signal.SIGSTOP)
    site.worker(site.machine("last"), *allowed)
    site.once(job, "landed")
    events = site.events(job)

    frozen.send_signal(signal.SIGCONT)
    assert gates.hung_up["held2"].wait(60)
    eventually(lambda: "let go" in frozen.log.read_text() or "is landed" in frozen.log.read_text())
    assert site.events(job) == events
    assert gates.runs == {"a": 1, "held1": 2, "b": 1, "held2": 2, "c": 1}
    assert site.on_remote("show", f"pact/{job}:steps").split() == ["a", "held1", "b", "held2", "c"]
    takers = dict.fromkeys(each["worker"] for each in site.events(job, "job.taken"))
    assert list(takers) == ["killed", "frozen", "last"]


def test_a_worker_that_dies_just_after_its_push_leaves_one_push(site):
    hook = site.remote / "hooks" / "pre-receive"
    hook.write_text(f"#!/bin/sh\ncat >> {site.folder}/pushes\n")
    hook.chmod(0o755)
    dying = site.worker(site.machine("one"), env={"PACT_FAULT": "landing.push.after"})
    job = site.submit("## Steps\n1. run: `touch a`")
    assert dying.wait(60) == -signal.SIGKILL
    site.worker(site.machine("two"))
    assert site.once(job, "landed").reason.endswith("and read back.")
    assert len((site.folder / "pushes").read_text().splitlines()) == 1


def test_a_job_and_its_watcher_outlast_the_loss_of_every_database_connection(site, gates):
    site.worker(site.machine("one"), "--allow-network", gates.host)
    job = site.submit(gates.contract("a", "held"))
    watching = site.ada.start("watch", job)
    watching.stdout.readline()
    eventually(lambda: gates.runs["held"])
    cut_connections(site.addresses["PACT_FLEET_DATABASE"])
    assert watching.wait(60) == 0, watching.stdout.read()
    assert gates.runs == {"a": 1, "held": 2}


def test_a_worker_frozen_in_a_transaction_loses_the_fence_and_can_neither_write_spend_nor_push(site):
    job_id, now = site.submit("## Steps\n1. run: `touch a`"), datetime.now(UTC)
    with site.fleet() as old, site.fleet() as new:
        job, journal = old.load(job_id), old.store.journal
        journal.begin_turn(job_id, 1, now, patience=1)
        with pytest.raises(Unavailable), journal.transaction():
            old.store.append(job, r.Began())
            with new.store.journal.transaction():
                new.store.journal.begin_turn(job_id, 2, now + timedelta(seconds=1), patience=30)

        job = old.load(job_id)
        assert not job.began
        with pytest.raises(Fenced):
            old.store.append(job, r.Began())
        with pytest.raises(Fenced):
            Ledger(journal, old.settings.home).open(job_id, Reserved("call", "m", Decimal(1), 0, 1))
        with pytest.raises(Fenced):
            branch = RemoteBranch(
                old.settings.project, job.plan.branch, Remote.of(old.settings), journal, now
            )
            branch.move(job.plan.tip, None)
        journal.add_output(job_id, job.seq, b"late")
        assert journal.output(job_id, 0) == []
        with closing(FleetJournal(old.settings)) as overslept, pytest.raises(Fenced):
            overslept.begin_turn(job_id, 3, now, patience=30)
    assert site.on_remote("branch", "--list", "pact/*") == ""


def test_a_wrong_address_or_password_is_named_and_nothing_is_submitted(site):
    run = ("run", site.ada.contract("## Steps\n1. run: `touch a`"), "--fleet")
    database = site.addresses["PACT_FLEET_DATABASE"]
    guessed = {"PACT_FLEET_DATABASE": f"postgresql://pact:hunter2@{database.rpartition('@')[2]}"}
    for command in (run, ("worker",), ("status",)):
        said = site.ada.pact(*command, env=guessed).stderr
        assert "password authentication failed" in " ".join(said.split()) and "hunter2" not in said
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        refused = site.ada.pact(*run, env={"PACT_FLEET_TEMPORAL": address})
    assert refused.returncode == 3 and f"Cannot use Temporal at {address}" in refused.stderr
    assert site.ada.json("log", "--fleet")["jobs"] == []


def test_tables_and_a_dispatch_of_a_newer_pact_are_refused(site, monkeypatch):
    worker = site.worker(site.machine("one"))
    monkeypatch.setattr("pactrun.fleet.dispatch.DISPATCH_VERSION", 2)
    job = site.submit("## Steps\n1. run: `touch a`")
    eventually(lambda: f"Job {job} was sent by a newer Pact" in worker.log.read_text())
    assert not site.events(job, "job.taken")

    with site.fleet() as fleet:
        fleet.store.journal.execute("UPDATE fleet_format SET version = version + 1")
    refused = site.ada.pact("log", "--fleet")
    assert refused.returncode == 2 and "written by a newer Pact" in refused.stderr


def test_a_provider_key_in_a_reply_stays_out_of_the_fleets_journal(site):
    job = site.submit("## Steps\n1. run: `touch a`")
    key = site.ada.env["OPENAI_API_KEY"] = "sk-made-up-for-this-test"
    refused = site.ada.pact("resume", job, "--note", f"Use {key}")
    assert refused.returncode == 2 and "one of your provider keys" in refused.stderr
    assert key not in str(site.events(job))


def test_a_queued_job_says_so_and_a_push_that_the_remote_declines_is_not_tried_again(site):
    hook = site.remote / "hooks" / "pre-receive"
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    job = site.submit("## Steps\n1. run: `touch a`")
    assert site.ada.json("show", job)["reason"].startswith("It is queued, and no worker has taken it yet.")
    assert "queued" in site.ada.pact("show", job).stdout
    site.worker(site.machine("one"))
    with site.fleet() as fleet:
        assert "git apply" in fleet.watch(job).reason
    assert len(site.events(job, "job.taken")) == 1
