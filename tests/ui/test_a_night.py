"""What a night's jobs leave behind, read in Chromium by keyboard alone, and in the terminal."""

import signal

import pytest

from support import chromium
from support.chromium import cut_off, press, tab_to
from support.desk import Desk, eventually, read_until
from support.meanwhile import LINES, shell, steps
from support.planning import plan, verdict, write

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    with chromium.launch() as browser:
        yield browser


@pytest.fixture(params=chromium.SCREENS.values(), ids=list(chromium.SCREENS))
def page(browser, request):
    with browser.new_context(viewport=request.param) as context:
        page = context.new_page()
        page.set_default_timeout(30_000)
        yield page
        assert not cut_off(page)


def push(page, name):
    """A button that has just appeared ignores presses for a moment."""
    page.get_by_role("button", name=name, disabled=False).first.wait_for()
    with page.expect_navigation():
        press(page, "button", name)


def reads(page, state):
    page.locator("#heading .badge", has_text=state).wait_for()


def settle_a_conflict(desk, site, page, button):
    """Returns the job, and the lines that either side has changed once it has landed."""
    desk.commit({"a": LINES})
    job = desk.run(steps("sed -i '3s/line/JOB/; 15s/line/JOB/' a"), review=True).job
    shell(desk, "sed -i '3s/line/MINE/; 25s/line/MINE/' a")
    desk.api().approve(job)
    page.goto(f"{site.url}jobs/{job}")
    push(page, button)
    push(page, "Approve")
    reads(page, "landed")
    return job, [line for line in desk.read("a").splitlines() if "line" not in line]


def test_keeping_the_jobs_side_of_a_conflict_keeps_my_other_lines(desk, site, page):
    assert settle_a_conflict(desk, site, page, "Keep the job's")[1] == ["JOB 3", "JOB 15", "MINE 25"]


def test_a_conflict_is_settled_by_its_lines_and_an_undo_shows_everywhere_after_a_move(desk, site, page):
    other = Desk(desk.folder / "other")
    other.env["PACT_HOME"] = desk.env["PACT_HOME"]
    job, changed = settle_a_conflict(other, site, page, "Keep mine")
    assert changed == ["MINE 3", "JOB 15", "MINE 25"]

    site.stopped(job)
    other.root = other.root.rename(other.folder / "renamed")
    push(page, "Undo")
    assert "run any pact command in its new place" in page.inner_text("main")
    other.pact("status")
    page.goto(f"{site.url}jobs/{job}")
    push(page, "Undo")
    push(page, "Approve")
    reads(page, "landed")
    assert "JOB" not in other.read("a") and "MINE 25" in other.read("a")
    for path in ("", "jobs"):
        page.goto(site.url + path)
        assert page.inner_text(f"#job-{job} .badge") == "undone"
    page.goto(f"{site.url}jobs/{job}/receipt.html")
    assert page.inner_text(".meta .badge") == "undone" and site.get(f"jobs/{job}/receipt.md").text.startswith(
        "## Undone"
    )
    assert f"{job}  undone" in other.pact("status").stdout and "UNDONE" in other.pact("show", job).stdout
    assert other.json("show", job)["undone"] and other.json("digest")["jobs"] == {"landed": 1, "undone": 1}


def test_a_job_that_did_not_succeed_stays_in_the_inbox_until_it_is_dismissed(desk, site, page):
    jobs = [
        desk.run(f"# Job {n}\n" + steps(script, checks=["false"])).job
        for n, script in enumerate(("false", "touch a", "exit 3"))
    ]
    with desk.api() as pact:
        pact.store.journal.execute("UPDATE jobs SET updated = '2020' || substr(updated, 5)")
    page.goto(site.url)
    assert page.locator("#failures li").count() == 3 and "Step 1 exited 3" in page.inner_text("#failures")
    assert not cut_off(page)
    push(page, "Dismiss Job 1")
    assert [each.get_attribute("id") for each in page.locator("#failures li").all()] == [
        f"job-{jobs[n]}" for n in (2, 0)
    ]
    form = site.form(jobs[2], "dismiss-all", page="")
    late = desk.run(steps("false")).job
    site.post(jobs[2], "dismiss-all", form)
    page.reload()
    assert [each.get_attribute("id") for each in page.locator("#failures li").all()] == [f"job-{late}"]
    assert desk.pact("audit").returncode == 0


def test_a_long_task_the_daily_cap_and_a_question_with_its_answer(desk, provider, site, page):
    desk.use(provider, "planner", "verifier")
    provider.script("planner", {"mode": "ask", "text": "Tabs or <spaces>?"}, plan(write("a", "a")))
    provider.always("verifier", verdict("CONFIRMED"))
    desk.pact("budget", "set", "0")
    task = "Write a. " + "Mind every detail of it. " * 12 + "The very end."
    job = desk.json("run", task, "--yes")["job"]
    page.goto(f"{site.url}jobs/{job}")
    assert task in page.inner_text("#outcome") and not cut_off(page)
    assert "Waiting for you (budget)" in page.inner_text("#timeline")
    tab_to(page, page.get_by_label("New daily cap"))
    page.keyboard.type("3")
    push(page, "Raise the cap")
    tab_to(page, page.get_by_label("Your answer"))
    page.keyboard.type("Tabs, <always>")
    push(page, "Answer")
    reads(page, "landed")
    timeline = page.inner_text("#timeline")
    assert "The agent asked: Tabs or <spaces>?" in timeline and "said: Tabs, <always>" in timeline
    assert desk.json("budget")["daily_cap_usd"] == "3"


def test_each_interruption_has_its_reason_and_output_and_so_has_a_cancelled_step(desk, site, page):
    desk.write({".gitignore": "run\n"})
    contract = desk.contract(steps("true", "echo \"$(cat run) 'run'\"; sleep 60"))
    reasons = {signal.SIGKILL: "was killed during step 2", signal.SIGINT: "stopped by Ctrl-C"}
    command = ("run", contract, "--yes")
    for number, (kill, reason) in enumerate(reasons.items()):
        desk.write({"run": str(number)})
        process = desk.start(*command)
        read_until(process, f"{number} 'run'")
        process.send_signal(kill)
        process.wait()
        command = ("resume", job := desk.jobs()[0])
        page.goto(site.url)
        assert page.eval_on_selector("#interrupted .reason", "each => each.scrollWidth <= each.clientWidth")
        for path, where in (("", "#interrupted"), (f"jobs/{job}", "#outcome")):
            page.goto(site.url + path)
            assert reason in page.inner_text(where)
        assert reason in desk.json("show", job)["reason"] and reason in desk.pact("show", job).stdout
    desk.write({"run": "last"})
    push(page, "Resume")
    eventually(lambda: "last 'run'" in site.text(f"jobs/{job}"))
    push(page, "Cancel job")
    reads(page, "cancelled")
    runs = [each.inner_text() for each in page.locator(".timeline > li").all()[1:]]
    wanted = [("0 'run'", "was killed"), ("resumed", "1 'run'", "Ctrl-C"), ("resumed", "last 'run'")]
    assert len(runs) == 3 and all(
        part in run for run, parts in zip(runs, wanted, strict=True) for part in parts
    ), runs


def test_boards_are_named_after_their_repositories(desk, site, page):
    desk.commit({"a": "a"})
    for name in ("shop", "team/project"):
        desk.git("clone", "-q", ".", desk.folder / name)
    desk.git("worktree", "add", "-q", "../shop-fix", cwd=desk.folder / "shop")
    for name in ("shop-fix", "team/project"):
        desk.pact("board", "join", "--as", "ada", f"Work in {name}", cwd=desk.folder / name)
    page.goto(f"{site.url}board")
    assert sorted(page.locator(".tabs a").all_inner_texts()) == sorted(
        [f"{desk.folder.name}/project", "shop", "team/project"]
    )
    press(page, "link", "shop")
    page.get_by_text("Work in shop-fix").first.wait_for()
