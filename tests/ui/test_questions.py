import signal
import socket

import pytest

from support.desk import eventually, read_until
from support.planning import answer, plan, verdict, write


def test_a_waiting_contract_shows_every_command_and_its_permissions_and_a_no_cancels_it(desk, site):
    contract = """
        ---
        setup: [echo prepare]
        network: [example.test]
        ---
        # Tidy up
        ## Steps
        1. Do the harmless thing.
           - run: `rm -r old`
           - check: `test ! -d old`
        ## Done when
        - `make test` passes
        """
    job = desk.run(contract, yes=False).job
    shown = site.text()
    for words in ("$ echo prepare", "$ rm -r old", "$ test ! -d old", "$ make test", "Network example.test"):
        assert words in shown
    denied = site.press(job, "deny", reason="Not today")
    assert denied.state == "cancelled" and "Not today" in denied.reason
    assert "Nothing waits for you" in site.text()


def test_an_approval_lands_the_plan_on_the_page_and_an_undo_asks_first(desk, site, waiting):
    assert site.form(waiting.job, "approve", page="")["plan"] == waiting.plan_hash
    assert "a.txt added +1 \N{MINUS SIGN}0 @@ -0,0 +1 @@ 1 fresh" in site.text()
    assert site.press(waiting.job, "approve").state == "landed"
    assert desk.read("a.txt") == "fresh\n"

    undo = site.press(waiting.job, "undo")
    assert undo.waiting_for == "landing" and "a.txt deleted" in site.text(f"jobs/{undo.job}")
    assert site.press(waiting.job, "undo").job == undo.job
    assert site.press(undo.job, "cancel").state == "cancelled"
    assert desk.read("a.txt") == "fresh\n"


def test_a_job_offers_undo_only_while_some_of_its_work_is_in_place(desk, site):
    job = desk.run("## Steps\n1. run: `touch a b`\n").job
    with desk.api() as pact:
        pact.undo(job, ["a"], yes=True)
        assert "Undo…" in site.text(f"jobs/{job}")
        rest = pact.undo(job, yes=True)
        page = site.text(f"jobs/{job}")
        assert "have since been undone" in page and "Undo…" not in page
        pact.undo(rest.job, yes=True)
        assert "Undo…" in site.text(f"jobs/{job}")


def test_a_job_stays_undone_when_another_repeats_its_work_and_is_found_by_that_state(desk, site):
    contract = "## Steps\n1. run: `touch a b`\n"

    def found(state):
        page = site.get(f"jobs?state={state}")
        assert page.status_code == 200, page.text
        return [job for job in (first, second) if f'id="job-{job}"' in page.text]

    first = desk.run(contract).job
    assert "0 jobs found" in site.text("jobs?state=undone")
    with desk.api() as pact:
        pact.undo(first, yes=True)
        second = desk.run(contract).job
        pact.undo(second, ["a"], yes=True)
    assert (found("undone"), found("landed")) == ([first], [second])
    desk.root.rename(desk.folder / "moved")
    assert found("undone") == [first]
    assert [site.get(path).status_code for path in ("", f"jobs/{second}", "spend", "board")] == [200] * 4


def test_an_edit_by_hand_neither_undoes_a_job_nor_brings_it_back(desk, site):
    desk.write({"a": "1\n", "b": "1\n"})
    job = desk.run("## Steps\n1. run: `echo 2 | tee -a a b`\n").job

    def is_undone_with(files):
        desk.write(files)
        return "have since been undone" in site.text(f"jobs/{job}")

    with desk.api() as pact:
        first = pact.undo(job, ["a"], yes=True)
        assert not is_undone_with({"b": "0\n1\n2\n"})
        assert is_undone_with({"a": "mine\n", "b": "1\n"})
        desk.write({"a": "1\n"})
        pact.undo(first.job, yes=True)
        assert not is_undone_with({"a": "0\n1\n2\n"})


def test_the_inbox_has_the_questions_of_other_projects(desk, site):
    desk.root = desk.folder / "elsewhere"
    desk.root.mkdir()
    job = desk.run("# Far away\n## Steps\n1. run: `true`\n", yes=False).job
    assert "Far away contract elsewhere" in site.text()
    assert site.press(job, "cancel").state == "cancelled"


@pytest.mark.slow
def test_a_stale_plan_can_keep_the_jobs_side_and_an_old_page_cannot_answer_the_next_question(
    desk, site, waiting
):
    desk.write({"a.txt": "mine\n"})
    old = site.form(waiting.job, "deny")
    assert site.press(waiting.job, "approve").waiting_for == "stale"
    assert "has moved on" in site.post(waiting.job, "deny", old).text
    assert site.press(waiting.job, "approve").waiting_for == "stale"
    assert "Keep mine Keep the job's I edited it" in site.text()
    assert site.press(waiting.job, "keep-job").waiting_for == "landing"
    assert site.press(waiting.job, "approve").state == "landed"
    assert desk.read("a.txt") == "fresh\n"


@pytest.mark.slow
def test_a_budget_a_question_and_actions_are_answered_from_the_page(desk, provider, site):
    desk.use(provider, "planner", "verifier")
    provider.always("verifier", verdict("CONFIRMED"))
    ask = {"mode": "ask", "text": "Which name?"}
    provider.script("planner", ask, plan(write("no.txt", "x")), plan(write("a", "x"), write("b", "x")))
    with desk.api() as pact:
        job = pact.run("Write two files", budget="0.0001").job
    assert site.post(job, "resume", site.form(job, "resume") | {"budget": "lots"}).status_code == 400
    assert site.press(job, "resume", budget="1").waiting_for == "question"
    assert "The agent asks: Which name?" in site.text()
    assert site.press(job, "answer", text="Any\r\nname").waiting_for == "action"
    assert "Any\nname" in provider.calls("planner")[1].text
    assert site.press(job, "deny", reason="Not that one").waiting_for == "action"
    assert "Not that one" in provider.calls("planner")[2].text
    assert "covers later actions that are not shown here, and the landing" in site.text()
    assert site.press(job, "approve-rest").state == "landed"
    assert set(desk.tree()) == {"a", "b"}


@pytest.mark.slow
def test_an_interrupted_job_is_resumed_and_its_step_in_doubt_is_assumed_done(desk, site):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        desk.write(
            {
                "call.py": f"import socket; s = socket.create_connection(('localhost', {port})); print('called', flush=True); s.recv(1)"
            }
        )
        contract = desk.contract(
            f"---\nnetwork: [localhost:{port}]\n---\n## Steps\n1. run: `python3 call.py`\n"
        )
        engine = desk.start("run", contract, "--yes")
        read_until(engine, "│ called")
        with server.accept()[0]:
            engine.send_signal(signal.SIGKILL)
            engine.wait()
    (job,) = desk.jobs()
    eventually(lambda: "1 interrupted" in site.text())
    assert "Inbox 1 Jobs" in site.text() and "Needs you 1" in site.text()
    assert "Output before it was interrupted called" in site.text(f"jobs/{job}")
    assert site.press(job, "resume").waiting_for == "in_doubt"
    assert site.press(job, "assume-done").state == "answered"


@pytest.mark.slow
def test_a_job_that_goes_on_from_the_page_outlives_the_server(desk, provider, launch):
    desk.use(provider, "planner", "verifier")
    site = launch()

    def once_the_server_is_gone(_):
        site.process.wait()
        return answer("Still here.")

    provider.script("planner", once_the_server_is_gone)
    provider.always("verifier", verdict("CONFIRMED"))
    job = desk.run("# Think\nThink.\n", yes=False).job
    assert site.post(job, "approve", site.form(job, "approve")).status_code == 303
    site.process.kill()
    assert site.stopped(job).answer == "Still here."
