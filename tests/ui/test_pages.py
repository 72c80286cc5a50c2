import html
import re
from decimal import Decimal
from types import SimpleNamespace

import pytest

from pactrun.board import protocol as p
from pactrun.board.client import call
from pactrun.board.footprint import Footprint
from pactrun.board.page import Node, board_page, picture_of
from pactrun.board.stored.board import StoredBoard
from pactrun.contract.model import Contract
from pactrun.core.finding import Finding
from pactrun.jobs import records as r
from pactrun.models.ledger import Ledger, Reserved, Settled
from pactrun.models.rates import Usage
from pactrun.pages.diff import Row, file_diff, fitted
from support.planning import plan, verdict, write


def record(pact, title, **more):
    created = r.Created("task", "project", str(pact.settings.project.root), Contract(title, ()), "", **more)
    job = pact.store.create(pact.store.new_id(), created)
    pact.store.append(job, r.Ended("answered", "Done."))
    return job.id


def test_jobs_are_paged_and_searched_and_a_sub_job_is_under_its_parent(desk, site):
    with desk.api() as pact, pact.store.journal.transaction():
        parent = record(pact, "100% done")
        record(pact, "A small part", parent=parent)
        for number in range(30):
            record(pact, f"Chore {number}")
    assert "31 jobs" in site.text("jobs") and "Page 1 of 2" in site.text("jobs")
    assert "100% done A small part" in site.text("jobs?page=2") == site.text("jobs?page=99")
    for query in ("%", "SMALL part", parent):
        found = site.get("jobs", params={"q": query}).text
        assert "1 job found" in found and "100% done" in found
    assert "0 jobs found" in site.text("jobs?q=' OR 1=1 --")
    assert "0 jobs found" in site.text("jobs?state=landed")
    assert 'href="?q=chore&amp;state=&amp;page=2"' in site.get("jobs?q=chore").text


def test_a_search_folds_every_letter_and_takes_a_word_for_a_path_only_if_it_has_a_slash(desk, site):
    with desk.api() as pact:
        record(pact, "Écrire [é*]")
    above = desk.root.parent.name
    for query, found in (
        ("éCRIRE", 1),
        ("[É*]", 1),
        ("é*e", 0),
        (desk.root.name, 1),
        (above, 0),
        (f"{above}/", 1),
    ):
        assert f">{found} job" in site.get("jobs", params={"q": query}).text, query


def test_the_inbox_says_why_a_job_failed(desk, site):
    desk.run("## Steps\n1. run: `exit 3`\n")
    assert "Step 1 exited 3" in site.text()


def test_today_shows_what_is_known_apart_from_what_is_reserved(desk, site):
    with desk.api() as pact:
        ledger, job = Ledger(pact.store.journal, pact.store.home), record(pact, "Costly")
        for name, cost in (("1", Decimal("0.1")), ("2", None)):
            ledger.open(job, Reserved(name, "a:one", Decimal("0.5"), 0, 1))
            ledger.close(job, Settled(name, cost, None))
    assert "$0.10 + 1 call of unknown cost $0.60 counted against the cap" in site.text()


def test_a_long_diff_hides_none_of_the_short_ones_after_it():
    diffs = [file_diff("f", "added", "@@ -0,0 +1 @@\n" + "+x\n" * lines) for lines in (999, 2, 49)]
    assert [(len(each.rows), each.hidden) for each in fitted(diffs, 300)] == [(247, 753), (3, 0), (50, 0)]


def test_agents_whose_long_names_begin_alike_are_labelled_apart():
    one, other = (Node(f"claude-refactor-auth-{end}", "active", 0, 0, True) for end in ("module", "tests"))
    assert one.label != other.label


def test_bad_input_is_an_error_that_names_its_cause(site):
    for path, status, cause in (
        ("jobs?page=0", 400, "not a page number"),
        ("jobs?state=odd", 400, "is not one of waiting"),
        ("jobs?q=%00", 400, "words of text"),
        ("spend?days=1e9", 400, "7, 30, 90"),
        ("board?project=x", 400, "is not one of"),
        ("jobs/<b>%ff", 404, "There is no job"),
        ("jobs/abc/receipt.html", 404, "There is no job"),
        ("nowhere", 404, "no such page"),
    ):
        response = site.get(path)
        assert (response.status_code, cause in response.text, "<b>" in response.text) == (status, True, False)


def test_a_jobs_page_has_its_steps_with_their_cost_the_evidence_the_diff_and_the_receipt(
    desk, provider, site
):
    desk.use(provider, "planner", "verifier")
    provider.script("planner", plan(write("a.txt", "".join(f"line {n}\n" for n in range(2100)))))
    provider.script("verifier", verdict("CONFIRMED", "It has the lines."))
    summary = desk.run("## Steps\n1. Write it.\n## Done when\n- `wc -l a.txt` passes\n")
    shown = site.text(f"jobs/{summary.job}")
    assert re.search(r"1\. Write it\. [\d.]+s \$0\.0\d+ .* file_write a\.txt", shown)
    assert re.search(r"Verdict CONFIRMED [\d.]+s \$0\.0\d+", shown)
    assert "failed before, passes now Output 2100 a.txt" in shown and "It has the lines." in shown
    assert "Not shown: 101 more lines" in shown and "line 2099" in site.text(f"jobs/{summary.job}?whole")
    assert site.get(f"jobs/{summary.job}/receipt.json").json() == desk.api().receipt(summary.job)

    with desk.api() as pact:
        pact.store.journal.release(f"job/{summary.job}", "collected")
    assert "no longer stored" in site.text(f"jobs/{summary.job}")


def test_a_damaged_job_does_not_hide_the_other_questions(desk, site):
    broken, _ = (
        desk.run(f"# {title}\n## Steps\n1. run: `true`\n", yes=False).job for title in ("Broken", "Sound")
    )
    with desk.api() as pact:
        pact.store.journal.execute(
            "UPDATE events SET data = '{}' WHERE stream = ? AND seq = 1", (f"job/{broken}",)
        )
    assert "Broken cannot be shown" in site.text() and "Sound contract" in site.text()


def test_spend_is_by_model_against_the_cap_and_an_unknown_cost_is_never_zero(desk, site):
    with desk.api() as pact:
        ledger, job = Ledger(pact.store.journal, pact.store.home), record(pact, "Costly")
        for name, model, cost in (("1", "a:one", "0.1"), ("2", "a:one", "0.2"), ("3", "b:two", None)):
            ledger.open(job, Reserved(name, model, Decimal(0), 0, 1))
            ledger.close(job, Settled(name, cost and Decimal(cost), Usage(10, 1)))
    shown = site.text("spend")
    assert "a:one 2 20 2 $0.30 b:two 1 10 1 unknown" in shown
    assert "$0.30 + unknown" in shown and "Daily cap, now $2.00" in shown
    assert 'height="15.0%"' in site.get("spend").text
    assert "1 call of unknown cost" in site.text() and "unknown" in site.text("jobs")


def test_a_call_in_flight_is_not_shown_as_free(desk, site):
    with desk.api() as pact:
        ledger, job = Ledger(pact.store.journal, pact.store.home), record(pact, "Thinking")
        ledger.open(job, Reserved("1", "a:one", Decimal("0.5"), 0, 1))
        shown = site.text("spend")
        ledger.close(job, Settled("1", Decimal("0.1"), Usage(10, 1)))
    assert "a:one 1 0 0 (1 in flight)" in shown


def test_the_board_is_read_again_within_seconds_since_a_teams_news_is_not_in_this_journal(site, monkeypatch):
    clock = SimpleNamespace(time=lambda: 0)
    monkeypatch.setattr("pactrun.ui.app.time", clock)
    version = html.unescape(re.search(r'data-version="([^"]*)"', site.get("board").text)[1])
    assert site.get("board", headers={"If-None-Match": version}).status_code == 304
    clock.time = lambda: 3
    assert site.get("board", headers={"If-None-Match": version}).status_code == 200


def test_the_board_is_drawn_with_its_ties_and_the_same_page_stands_alone(desk, site):
    assert "Nobody is on this board" in site.text("board")
    with desk.api() as pact:
        board = StoredBoard(pact.store.journal, pact.settings.project.identity(create=True))
        for name in ("left", "right"):
            call(board, name, p.Join("<i>work</i>", name))
        found = Finding("conflict", ("left", "right"), "<i>.py", None, "Both change it.")
        call(board, "left", p.Observe("a" * 40, Footprint(), (p.TrialMerge("right", "merge", (found,)),)))
        call(board, "right", p.Offer("Take it", "a" * 40, to="left"))
        call(board, "left", p.Mark("Half way", "a" * 40))
        view = call(board, None, p.Sync())
    ties = [(tie.kind, tie.start.name, tie.end.name) for tie in picture_of(view).ties]
    assert ties == [("conflict", "left", "right"), ("handoff", "right", "left")]
    for page in (site.get("board").text, board_page(view, "<i>Team</i>")):
        assert (
            page.count("<line ") == 2 and "Half way" in page and "&lt;i&gt;.py" in page and "<i>" not in page
        )


@pytest.mark.parametrize("text", ["-- a", "++ b", "@@ -9 +9 @@"])
def test_a_line_that_looks_like_a_diffs_own_is_still_shown(text):
    rows = file_diff("f", "modified", f"--- a/f\n+++ b/f\n@@ -3 +4 @@\n-{text}\n+{text}\n").rows
    assert rows[1:] == [Row("deleted", text, 3, None), Row("added", text, None, 4)]
