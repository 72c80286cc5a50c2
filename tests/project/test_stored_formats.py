"""What each release stored opens whole in today's program. `scripts/sample` makes the samples."""

import json
from contextlib import closing
from decimal import Decimal

import pytest

from pactrun import __version__
from pactrun.apps import install
from pactrun.board.driver import Driver
from support.notes_app import NotesApp
from support.planning import plan, verdict, write
from support.samples import KEY, SAMPLES, empty_desk, thaw

pytestmark = pytest.mark.slow


@pytest.fixture(params=sorted(SAMPLES.iterdir()), ids=lambda sample: sample.name)
def sample(request):
    return request.param


@pytest.fixture
def facts(sample):
    return json.loads((sample / "facts.json").read_text())


@pytest.fixture
def desk(sample, provider):
    with empty_desk() as desk:
        desk.use(provider, "planner", "verifier")
        thaw(sample, desk)
        yield desk


def as_far_as(then, now):
    """`now`, without the fields that were added since `then`."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: as_far_as(then[name], now[name]) for name in then.keys() & now.keys()}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_far_as, then, now))
    return now


def assert_intact(desk, *receipt):
    audit = desk.pact("audit", *receipt)
    assert audit.returncode == 0, audit.stdout + audit.stderr


def test_there_is_a_sample_of_this_version():
    assert (SAMPLES / __version__).is_dir(), "run: .venv/bin/python scripts/sample"


def test_the_reports_and_the_diffs_say_what_they_said(desk, facts):
    for command, then in facts["reports"].items():
        assert as_far_as(then, desk.json(*command.split())) == then, command
    assert {job: desk.pact("diff", job).stdout for job in facts["diffs"]} == facts["diffs"]


def test_the_journal_and_a_receipt_pass_the_audit(desk, facts, sample):
    assert_intact(desk)
    assert_intact(desk, sample / "receipt.json", "--key", sample / "public.pem")
    assert desk.json("receipt", facts["jobs"]["landed"]) == json.loads((sample / "receipt.json").read_text())


def test_the_settings_the_trust_and_the_daily_cap_hold(desk):
    config = desk.pact("config")
    assert config.stderr == "" and all(each in config.stdout for each in ("10m", "1 GiB", "SAMPLE_MODE"))
    assert desk.json("budget")["daily_cap_usd"] == "3"


def test_landed_jobs_can_be_undone_and_refused_work_landed(desk, facts):
    with desk.api() as pact:
        for name in ("landed", "large"):
            assert pact.undo(facts["jobs"][name], yes=True).state == "landed"
        assert pact.land(facts["jobs"]["refused"], override="It is only a draft").state == "landed"
    assert "a - b" in desk.read("calc.py") and desk.read("old.txt") == "old\n"
    assert len(desk.read("large.txt")) == 101_000 and desk.read("draft.txt") == "draft\n"
    assert_intact(desk)


def test_the_waiting_job_goes_on_from_the_middle_of_its_step(desk, facts, provider):
    job = facts["jobs"]["waiting"]
    then = facts["reports"][f"show {job}"]
    provider.script("planner", plan(write("signature.txt", "ada\n")))
    provider.script("verifier", verdict("CONFIRMED"))

    now = desk.json("approve", job, "--plan", then["plan_hash"])

    assert now["state"] == "landed" and desk.read("hello.txt") + desk.read("signature.txt") == "hello\nada\n"
    (asked,) = provider.calls("planner")
    assert "rm -rf build" in asked.text and "Greetings are in lower case" in asked.text
    paid_now = Decimal(provider.input_tokens + 5 * provider.output_tokens) / 1_000_000
    assert Decimal(now["cost_usd"]) == Decimal(then["cost_usd"]) + paid_now
    assert_intact(desk)


@pytest.mark.parametrize(
    "sample", sorted(set(SAMPLES.iterdir()) - {SAMPLES / "0.1.0"}), ids=lambda each: each.name
)
def test_a_batch_goes_on_from_its_question_with_its_note_and_its_queue(desk, facts, provider):
    _, asking, _ = facts["reports"][f"show {facts['batch']}"]["jobs"]
    provider.script("planner", plan(write("colour", "red\n")))
    provider.always("verifier", verdict("CONFIRMED"))

    desk.pact("answer", asking["job"], "Red")

    assert [job["state"] for job in desk.json("show", facts["batch"])["jobs"]] == ["landed"] * 3
    assert "Keep it to one line" in provider.calls("planner")[0].text
    assert desk.git("show", "night:copy") == "red\n" and len(desk.git("rev-list", "main..night").split()) == 4
    assert "test -f one" in str(desk.events(asking["job"], "process.started"))
    assert_intact(desk)


def test_the_skill_runs_and_its_export_can_be_imported(desk, provider):
    provider.script("planner", plan(write("NEWS.md", "more\n")))
    provider.script("verifier", verdict("CONFIRMED"))
    assert desk.json("skill", "run", "news")["state"] == "landed" and desk.read("NEWS.md") == "more\n"

    desk.env["PACT_HOME"] = str(desk.folder / "another-home")
    desk.pact("skill", "import", ".pact/skills/news.json")
    (imported,) = desk.json("skill", "list")["skills"]
    assert imported["skill"]["parts"][0]["paths"] == ["NEWS.md"]


def test_the_board_has_its_open_action_and_its_overlay_applies(desk, facts):
    with Driver("cy", desk.root, environ=desk.env) as board:
        board.join("Take over the tax")
        assert board.show(facts["board"]["action"]).item.text == "Name the country"
        board.apply(facts["board"]["overlay"])
    assert desk.read("tax.py") == "RATE = 20\n"


def test_an_applications_plan_keeps_its_receipt_and_can_be_reversed(desk, facts):
    stored = facts["application"]
    with closing(NotesApp(desk.folder / "notes.db", KEY)) as app:
        app.token = stored["token"]
        with app.engine.begin() as connection:
            install(connection)
            assert [message.payload for message in app.pact.outbox(connection)] == [{"author": "cy"}]
        assert as_far_as(stored["committed"], app.commit(stored["plan"])) == stored["committed"]

        reversal = app.ask("POST", f"/plans/{stored['plan']['plan']}/reversal")
        app.approve(reversal)
        app.commit(reversal)

        with app.engine.begin() as connection:
            assert connection.exec_driver_sql("SELECT archived FROM notes").scalar() == 0
            assert app.pact.audit(connection, [stored["committed"]["envelope"]]) == []
