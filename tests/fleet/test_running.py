import json
import socket
import sys
import threading
from base64 import b64decode
from decimal import Decimal

import pytest

from support.desk import eventually, read_until
from support.planning import answer, plan, verdict, write
from support.provider import KEY, Status
from support.temporal import temporal

pytestmark = pytest.mark.slow

EDIT = """
    # Renew the app
    ## Steps
    1. run: `echo new > main.txt && echo "said so"`
    ## Done when
    - `grep -q new main.txt` passes
"""


def test_a_job_waits_with_no_worker_and_lands_on_the_remote_with_a_receipt(site):
    ada, one, two = site.ada, site.machine("one"), site.machine("two")
    ada.write({"app/main.txt": "uncommitted\n"})
    before = ada.tree()
    first = site.worker(one)

    asked = ada.pact("run", ada.contract(EDIT), "--fleet", "--review", "--json", cwd=ada.root / "app")
    job = json.loads(asked.stdout.splitlines()[-1])["job"]
    assert asked.returncode == 3 and "of that remote" in asked.stderr
    assert "│ said so" in ada.pact("approve", job).stdout
    assert [(each["job"], each["waiting_for"]) for each in two.json("status")["jobs"]] == [(job, "landing")]
    assert "-old\n+new" in two.pact("diff", job).stdout

    eventually(lambda: "COMPLETED" in temporal("workflow", "describe", "-w", f"pact-{job}").upper())
    first.kill()
    site.worker(two)
    assert ada.json("approve", job)["state"] == "landed"
    assert site.on_remote("show", f"pact/{job}:app/main.txt") == "new\n"
    assert site.on_remote("rev-parse", f"pact/{job}^") == ada.git("rev-parse", "HEAD")
    assert ada.tree() == before

    (ada.folder / "receipt.json").write_text(ada.pact("receipt", job, "--json").stdout)
    (ada.folder / "two.pem").write_text(two.pact("key").stdout)
    assert ada.pact("audit", "../receipt.json", "--key", "../two.pem").returncode == 0
    assert ada.pact("audit", "--fleet").returncode == 0
    assert "git switch" in ada.pact("show", job).stdout
    assert "delete its branch" in ada.pact("undo", job).stderr

    history = json.loads(temporal("workflow", "show", "-w", f"pact-{job}", "-o", "json"))["events"]
    carried = [
        json.loads(b64decode(payload["data"]))
        for event in history
        for attributes in event.values()
        if isinstance(attributes, dict)
        for payload in attributes.get("input", {}).get("payloads", ())
    ]
    assert carried and all(each == {"v": 1, "job": job, "patience": 4.0} for each in carried)


def test_a_running_job_shows_its_output_and_a_cancel_kills_its_step(site):
    worker = site.worker(site.machine("one"))
    denied = site.submit("## Steps\n1. run: `touch a`", yes=False)
    job = site.submit("## Steps\n1. run: `echo begun; sleep 600`")
    watching = site.ada.start("watch", job)
    read_until(watching, "│ begun")
    assert site.once(job, "running")
    assert "already running" in site.ada.pact("resume", job).stderr

    assert site.ada.json("cancel", job)["state"] == "cancelled"
    assert watching.wait(60) == 1
    eventually(lambda: f"Job {job} is cancelled." in worker.log.read_text())
    site.once(denied, "waiting")
    assert site.ada.json("deny", denied)["state"] == "cancelled"
    assert site.on_remote("branch", "--list", "pact/*") == ""


def test_an_answer_whose_signal_is_lost_is_kept_and_a_resume_delivers_it(site):
    site.worker(site.machine("one"))
    job = site.submit("## Steps\n1. run: `touch a`", yes=False)
    site.once(job, "waiting")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        lost = site.ada.pact(
            "approve", job, env={"PACT_FLEET_TEMPORAL": f"127.0.0.1:{deaf.getsockname()[1]}"}
        )
    assert lost.returncode == 3 and f"pact resume {job}" in lost.stderr

    with site.fleet() as fleet:
        assert fleet.watch(job).state == "interrupted"
        assert fleet.resume(job).waiting_for == "landing"
    assert len(site.events(job, "question.answered")) == 1


def test_a_job_gets_a_variable_of_the_workers_only_once_its_owner_allows_that(site):
    one = site.machine("one")
    one.env["TOKEN"] = "the-workers-own-token"
    strict = site.worker(one)
    job = site.submit('---\nenv: [TOKEN]\n---\n## Steps\n1. run: `echo "$TOKEN"; echo ${#TOKEN} > size`')
    with site.fleet() as fleet:
        refused = fleet.watch(job)
        assert refused.state == "interrupted" and "--allow-env TOKEN" in refused.reason
        assert not site.events(job, "step.started")

        strict.terminate()
        assert strict.wait(60) == 0
        site.worker(one, "--allow-env", "TOKEN")
        assert fleet.resume(job).state == "landed"
        assert "own-token" not in everything_in(fleet.store.journal)
    assert site.on_remote("show", f"pact/{job}:size") == "21\n"


def test_the_caps_count_a_call_in_flight_on_another_worker_and_keys_stay_on_the_workers(site, provider):
    replying = threading.Event()

    def slowly(_):
        replying.wait(60)
        return plan(write("a.txt", "a\n"))

    provider.script("planner", slowly)
    provider.always("planner", plan(write("b.txt", "b\n")))
    provider.always("verifier", verdict("CONFIRMED"))
    one, two = site.machine("one"), site.machine("two")
    for desk in (one, two):
        desk.use(provider, "planner", "verifier")
    site.worker(one)
    first = site.submit("# Write a")
    eventually(lambda: provider.calls("planner"))

    with site.fleet() as fleet:
        assert fleet.show(first).cost_usd == "0"  # In flight, where an orphan's cost would be unknown.
        held = Decimal(site.ada.json("status")["fleet_today"]["counted_usd"])
        site.worker(two, env={"PACT_DAILY_CAP": str(held)})
        second = site.submit("# Write b")
        read_until(site.ada.start("watch", second), "the money that they reserved.")
        assert len(provider.calls("planner")) == 1
        replying.set()
        assert fleet.watch(first).state == "landed"
        assert fleet.watch(second).state == "landed"

        poor = site.submit("# Write b", budget="0.000001")
        assert fleet.watch(poor).waiting_for == "budget"
        assert fleet.resume(poor, budget="1").state == "landed"
        assert KEY not in everything_in(fleet.store.journal)


def test_a_worker_tells_its_notifier_when_a_job_waits_and_when_it_ends(site):
    one = site.machine("one")
    (heard := one.folder / "heard").touch()
    notify = [sys.executable, "-c", f"import sys; print(sys.argv[1], file=open({str(heard)!r}, 'a'))"]
    one.home.mkdir(exist_ok=True)
    (one.home / "config.toml").write_text(f"notify = {json.dumps(notify)}\n")
    site.worker(one)
    job = site.submit("## Steps\n1. run: `touch a`", review=True)
    eventually(heard.read_text)
    assert site.ada.json("approve", job)["state"] == "landed"
    eventually(lambda: heard.read_text() == "Pact: waiting (landing)\nPact: landed\n")


def test_a_key_that_the_provider_refuses_is_not_tried_again(site, provider):
    provider.always("planner", Status(401, "Incorrect key"))
    (one := site.machine("one")).use(provider, "planner", "verifier")
    site.worker(one)
    watched = site.ada.pact("watch", site.submit("# Write a"))
    assert watched.returncode == 3 and "On one: " in watched.stdout + watched.stderr
    assert len(provider.calls("planner")) == 1


def test_sub_jobs_run_on_their_parents_worker(site, provider):
    parts = {"mode": "delegate", "tasks": ["write a"]}
    provider.script("planner", parts, plan(write("a.txt", "a\n")), answer("done"))
    provider.always("verifier", verdict("CONFIRMED"))
    (one := site.machine("one")).use(provider, "planner", "verifier")
    site.worker(one)
    with site.fleet() as fleet:
        done = fleet.run(site.ada.contract("# Write it in parts"), yes=True, branch="parts")
    assert done.state == "landed", done.reason
    assert site.events(done.job, "agent.delegated") and site.on_remote("show", "parts:a.txt") == "a\n"


def everything_in(journal):
    tables = ("events", "blobs", "fleet_output")
    return str([journal.execute(f"SELECT data FROM {table}") for table in tables])


def test_a_link_in_the_revision_does_not_make_a_file_of_the_workers_the_projects_dotenv(site):
    one = site.machine("one")
    (private := one.folder / "production.env").write_text("TOKEN=for-production\n")
    (site.ada.root / ".env").symlink_to(private)
    site.ada.commit({})
    site.ada.git("push", "-q", "origin", "main")
    site.worker(one, "--allow-env", "TOKEN")
    job = site.submit("---\nenv: [TOKEN]\n---\n## Steps\n1. run: `echo $TOKEN | rev > taken`")
    with site.fleet() as fleet:
        assert ".env is a link that leads out of the repository" in fleet.watch(job).reason
    assert not site.events(job, "step.started")
