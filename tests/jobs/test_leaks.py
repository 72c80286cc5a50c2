import json
from urllib.parse import quote

from pactrun.sandbox.output import Redactor
from support.meanwhile import CUE, during, shell, steps
from support.planning import edit, plan, write


def test_a_value_is_redacted_in_the_forms_that_programs_print():
    word, key = "pa'ss\\wörd/\"1", "-----BEGIN KEY-----\nfirst-line-of-it\nsecond-line\n-----END KEY-----"
    account = json.dumps({"type": "service_account", "private_key": "inner-line\nand-more"})
    redactor = Redactor(
        [word, key, account, "postgres://app:p%40ssw0rd@db/shop", "redis://redis:redis@cache"]
    )
    for form in (repr(word), repr(word.encode()), json.dumps(word), quote(word), repr(key), "second-line"):
        assert redactor.scrub_text(form).strip("b'\"") == "[redacted]"
    assert redactor.scrub_text("p@ssw0rd p%40ssw0rd inner-line") == "[redacted] [redacted] [redacted]"
    assert redactor.scrub_text(public := "postgres redis service_account") == public


def test_a_file_that_gains_a_secret_waits_and_no_report_shows_the_value(desk):
    desk.commit({"old.ini": "dummy-pass-1\n"})
    desk.env["URL"] = "postgres://app:dummy-pass-1@db/shop"
    job = desk.run(steps("echo port >> old.ini; echo $URL > new.ini"), env=["URL"])
    assert job.state == "waiting" and "written to new.ini." in job.reason
    del desk.env["URL"]
    assert desk.api().approve(job.job).state == "landed" and "dummy-pass-1" in desk.read("new.ini")
    undo = desk.api().undo(job.job, yes=True)
    page = desk.pact("receipt", job.job, "--html").stdout
    for report in (page, desk.pact("diff", job.job).stdout, desk.api().diff(undo.job)):
        assert "[redacted]" in report and "dummy-pass" not in report


def test_an_agent_cannot_write_the_mark_over_a_secret(desk, provider):
    desk.use(provider, "planner")
    desk.write({"db.ini": "password = dummy-pass-1\nport = 1\n"})
    desk.env["PASSWORD"] = "dummy-pass-1"
    whole = write("db.ini", "password = [redacted]\nport = 2\n")
    provider.script("planner", plan(whole), plan(edit("db.ini", "port = 1", "port = 2")))
    job = desk.run("## Steps\n1. Set the port.", checks=["grep 'port = 2' db.ini"], env=["PASSWORD"])
    assert job.state == "landed" and desk.read("db.ini") == "password = dummy-pass-1\nport = 2\n"


def test_an_edit_to_a_hidden_file_is_not_confirmed_and_the_table_names_the_file(desk):
    desk.commit({".env": "A=1\n", "customers/a.csv": "x"})
    contract = "---\nhide: [customers/]\n---\n" + steps("test ! -e customers && echo B=2 >> .env; touch a")
    done = desk.pact("run", desk.contract(contract), "--yes", "--hide", "*.db")
    assert done.returncode == 3 and "A step wrote to .env" in " ".join(done.stdout.split())
    assert "customers/, *.db; here: .env" in " ".join(done.stdout.split())


def test_an_ignored_file_that_gains_a_token_during_a_job_is_hidden_from_then_on(desk):
    desk.commit({".gitignore": ".npmrc\n"})
    desk.write({".npmrc": "fund=false\n"})
    job = during(
        desk, steps(f"cat .npmrc && {CUE}", "test ! -e .npmrc && touch a"), "echo _auth=abc >> .npmrc"
    )
    assert job.state == "landed"


def test_a_filter_gets_its_key_and_a_step_gets_plain_files_without_it(desk):
    cipher = 'tr a-z "$(cat "$(git rev-parse --git-dir)/git-crypt/key")"'
    desk.write({".git/git-crypt/key": "n-za-m"})
    shell(desk, f"for way in clean smudge; do git config filter.crypt.$way '{cipher}'; done")
    desk.commit({".gitattributes": "*.txt filter=crypt\n", "a.txt": "hello\n"})
    work = "test ! -e .git/git-crypt && rm a.txt && git checkout . && echo more >> a.txt && git commit -qam x"
    for sandbox in ("namespaces", "landlock"):
        desk.env["PACT_SANDBOX"] = sandbox
        assert desk.run(steps(work), branch=sandbox).state == "landed"
        assert desk.git("show", f"{sandbox}:a.txt") == "uryyb\nzber\n"
