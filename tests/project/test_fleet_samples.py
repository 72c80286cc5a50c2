"""A fleet that a release left in mid-work goes on under today's program. `scripts/sample-fleet` makes them."""

import json

import pytest
from project.test_stored_formats import as_far_as

from support.planning import plan, verdict, write
from support.postgres import fresh_database
from support.samples import SAMPLES, empty_desk, import_commits, restore_postgres
from support.temporal import temporal, temporal_address


@pytest.fixture(params=sorted(SAMPLES.with_name("fleets").iterdir()), ids=lambda sample: sample.name)
def sample(request):
    return request.param


@pytest.fixture
def facts(sample):
    return json.loads((sample / "facts.json").read_text())


@pytest.fixture
def desk(sample, facts, provider):
    """A new clone of the sample's remote, with its database and queue."""
    with fresh_database() as database, empty_desk() as desk:
        restore_postgres(sample / "database.sql", database)
        remote = desk.folder / "remote.git"
        desk.git("init", "-q", "--bare", "-b", "main", remote)
        import_commits(sample / "remote.git-export", desk, remote)
        desk.git("config", "core.logAllRefUpdates", "true", cwd=remote)
        desk.git("remote", "add", "origin", remote)
        desk.git("pull", "-q", "origin", "main")
        desk.env |= {"PACT_FLEET_DATABASE": database, "PACT_FLEET_TEMPORAL": temporal_address()}
        for each in facts["queue"]:
            temporal("workflow", "signal-with-start", *(f"--{name}={value}" for name, value in each.items()))
        desk.use(provider, "planner", "verifier")
        yield desk


@pytest.mark.slow
def test_each_job_is_reported_as_it_was_and_lands_one_commit(desk, facts, provider):
    jobs = facts["jobs"]

    def on_remote(*arguments):
        return desk.git(*arguments, cwd=desk.folder / "remote.git").splitlines()

    def assert_intact():
        audit = desk.pact("audit", "--fleet")
        assert audit.returncode == 0, audit.stdout + audit.stderr
        assert {name: desk.json("receipt", jobs[name]) for name in facts["receipts"]} == facts["receipts"]

    assert_intact()
    assert {name: desk.pact("diff", job).stdout for name, job in jobs.items()} == facts["diffs"]
    for name, then in facts["summaries"].items():
        now = as_far_as(then, desk.json("show", jobs[name]))
        if then["state"] == "interrupted":  # That reason is advice about the queue, and is not stored.
            del then["reason"], now["reason"]
        assert now == then, name

    provider.script("planner", plan(write("greeting", "hello\n")))
    provider.always("verifier", verdict("CONFIRMED"))
    desk.start("worker", "--name", "second")
    ended = {
        "pushed": desk.json("watch", jobs["pushed"]),
        "submitted": desk.json("watch", jobs["submitted"]),
        "waiting": desk.json(
            "approve", jobs["waiting"], "--plan", facts["summaries"]["waiting"]["plan_hash"]
        ),
        "refused": desk.json("revise", jobs["refused"], "Say hello.", "--yes"),
    }

    for name, summary in ended.items():
        assert summary["state"] == "landed", (name, summary["reason"])
        assert [summary["steps"][-1]["commit"]] == on_remote("rev-list", f"main..{name}"), name
    assert set(facts["branches"]) < set(on_remote("show-ref"))
    pushes = {name: len(on_remote("reflog", name)) for name in jobs}
    assert pushes == {"landed": 0, "pushed": 0, "submitted": 1, "waiting": 1, "refused": 1}
    for name in ("pushed", "submitted", "waiting"):
        assert on_remote("ls-tree", "--name-only", name) == ["notes"]
        assert on_remote("show", f"{name}:notes") == ["first", name]
    assert on_remote("show", "refused:count", "refused:greeting") == ["once", "hello"]
    (asked,) = provider.calls("planner")
    assert "Say hello." in asked.text
    assert_intact()
