import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from pactrun.api import UsageError
from pactrun.api.brief import read_brief
from pactrun.api.destination import Destination
from pactrun.api.fleet import Fleet
from pactrun.api.fleet.submitting import fleet_job
from pactrun.fleet.allowance import Allowance
from pactrun.git.remote import Remote
from pactrun.jobs.job import Job
from pactrun.reports.overview import configuration
from pactrun.settings.terms import DEFAULTS


def created(desk, contract="# Task", branch="work", revision="HEAD"):
    with desk.api() as pact:
        brief = read_brief(pact.settings, desk.contract(contract), (), (), {})
        return fleet_job(pact.store, pact.settings, "abc", brief, Destination(branch), revision)


@pytest.mark.parametrize(
    "url",
    [
        "https://ada:secret@Example.com/team/app.git",
        "git@example.com:team/app.git",
        "ssh://git@example.com:2222/team/app/",
    ],
)
def test_a_remote_has_one_name_however_it_is_reached_and_no_password_in_it(url):
    assert Remote(url, Path()).name == "example.com/team/app"


def test_a_branch_name_on_the_remote_may_hold_a_line_separator(desk):
    desk.commit({"a": ""})
    desk.git("branch", "x\u2028y")
    assert set(Remote(".", desk.root).refs(desk.root)) == {"refs/heads/main", "refs/heads/x\u2028y"}


def test_a_commit_that_the_remote_lacks_is_refused_and_one_that_it_has_moved_beyond_is_not(clones):
    pushed = clones.ada.git("rev-parse", "HEAD").strip()
    clones.ada.commit({"mine": ""})
    with pytest.raises(UsageError, match=r"is not on .*Push it first"):
        created(clones.ada)

    other = clones.machine("other")
    other.commit({"theirs": ""})
    other.git("push", "-q")
    assert created(clones.ada, revision="HEAD^").revision == pushed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"branch": "main/under"}, "Branch main exists"),
        ({"branch": "a..b"}, "not a name that git allows"),
        ({"revision": "--all"}, "names no commit"),
    ],
)
def test_a_bad_branch_or_revision_is_refused(clones, options, message):
    with pytest.raises(UsageError, match=message):
        created(clones.ada, **options)


def test_a_repository_without_a_remote_is_told_so(desk):
    with pytest.raises(UsageError, match='no remote "origin"'):
        created(desk)


@pytest.mark.parametrize(
    ("term", "lacking", "granted"),
    [
        ("env: [TOKEN]", "--allow-env TOKEN", {"env": ("TOKEN",)}),
        ("read: [/usr/share]", "--allow-read /usr/share", {"read": (Path("/usr"),)}),
        ("network: [a.example.com]", "--allow-network a.example.com", {"network": ("*.example.com",)}),
        ("backend: claude-login", "--allow-logins", {"logins": True}),
    ],
)
def test_a_worker_admits_only_what_its_owner_allowed(clones, term, lacking, granted):
    job = Job("abc", created(clones.ada, f"---\n{term}\n---\n# Task"), datetime.now(UTC), clones.ada.root)
    with pytest.raises(UsageError, match=lacking):
        Allowance(DEFAULTS).admit(job)
    Allowance(DEFAULTS, **granted).admit(job)


def test_a_link_does_not_lead_out_of_an_allowed_folder(clones):
    (clones.ada.root / "link").symlink_to(clones.remote)
    job = Job(
        "abc", created(clones.ada, "---\nread: [link]\n---\n# Task"), datetime.now(UTC), clones.ada.root
    )
    with pytest.raises(UsageError, match="--allow-read link"):
        Allowance(DEFAULTS, read=(clones.ada.root,)).admit(job)


def test_a_project_cannot_name_the_fleet_and_the_password_is_never_shown(desk):
    desk.env["PACT_FLEET_DATABASE"] = "postgresql://ada:hunter2@localhost/fleet"
    with desk.api() as pact:
        assert "hunter2" not in str(configuration(pact.store, pact.settings))
    desk.write({".pact/config.toml": 'fleet_temporal = "localhost:7233"'})
    with pytest.raises(UsageError, match="fleet_temporal belongs in"):
        Fleet(desk.root, environ=desk.env).submit("a task")


def test_without_the_extra_a_worker_says_how_to_install_it(desk):
    script = "import sys; sys.modules['temporalio'] = None; from pactrun.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "worker"], cwd=desk.root, env=desk.env, capture_output=True, text=True
    )
    assert done.stderr.count("\n") == 1 and "the fleet extra" in done.stderr


def test_a_local_job_imports_nothing_of_the_fleet(desk):
    contract = desk.contract("## Steps\n1. run: `touch a`")
    done = desk.pact("run", contract, "--yes", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0 and "pactrun.engine.advance" in done.stderr
    assert not any(name in done.stderr for name in ("fleet", "temporalio", "psycopg"))


@pytest.mark.parametrize(
    "url",
    ["https://ada:hun/ter2@example.com/app", "https://ada:12/ter2@example.com/app", "https://a/b?t=ter2"],
)
def test_a_remote_whose_secret_would_become_part_of_its_name_is_refused(url):
    with pytest.raises(UsageError, match="%2F") as refused:
        Remote(url, Path())
    assert "ter2" not in str(refused.value)


def test_a_remote_at_the_top_of_its_host_has_no_password_in_its_name():
    assert Remote("https://ada:secret@example.com", Path()).name == "example.com"


@pytest.mark.parametrize("password", ["hun@ter2", "hun/ter2"])
def test_a_database_password_that_is_not_escaped_is_refused_and_not_shown(desk, password):
    desk.env["PACT_FLEET_DATABASE"] = f"postgresql://localhost:{password}@localhost/fleet"
    with pytest.raises(UsageError, match="%40") as refused:
        Fleet(desk.root, environ=desk.env).submit("a task")
    assert "ter2" not in str(refused.value)
