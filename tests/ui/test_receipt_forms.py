import html
import json
import re

import pytest
from markdown_it import MarkdownIt

from pactrun.reports.receipt_markdown import receipt_markdown
from pactrun.reports.receipt_page import receipt_page
from support.planning import plan, verdict, write

HOSTILE = "`` ``` <img src=x> @everyone Fixes #1 [a](http:b) \u202e"


@pytest.fixture
def job(desk, provider):
    desk.use(provider, "planner", "verifier")
    provider.script("planner", plan(write(HOSTILE.removesuffix(" \u202e"), HOSTILE)))
    provider.script("verifier", verdict("CONFIRMED", f"```\n# {HOSTILE}\n```"))
    with desk.api() as pact:
        summary = pact.run(f"Write {HOSTILE}", yes=True)
    assert summary.state == "landed"
    return summary.job


def written(form, desk, job):
    with desk.api() as pact:
        return form(pact.store, pact.load(job), pact.settings)


def test_the_page_loads_nothing_keeps_text_as_text_and_holds_the_signed_form(desk, job):
    page = desk.pact("receipt", job, "--html").stdout
    assert not re.search(r"<(img|script|link|a)\b|url\(|@import|\u202e", page)
    assert "&lt;img src=x&gt;" in page and "\\u202e" in page
    envelope = html.unescape(re.search(r'id="envelope"[^>]*>(.*?)</pre>', page)[1])
    assert json.loads(envelope) == desk.api().receipt(job)


def test_in_the_markdown_all_that_a_user_or_a_model_wrote_is_code(desk, job):
    body = desk.pact("receipt", job, "--markdown").stdout
    rendered = MarkdownIt().render(body)
    prose = re.sub(r"<code.*?</code>", "", rendered, flags=re.DOTALL)
    assert rendered.count("@everyone") >= 4 and "CONFIRMED" in prose
    assert not re.search("img|everyone|Fixes|http", prose)
    assert str(desk.folder) not in body


def test_no_run_of_backticks_is_longer_than_github_can_quote(desk):
    check = "printf %0300d 0 | tr 0 '\\140'; false"
    contract = f"# A {'`' * 80} @everyone\n## Steps\n1. run: `true`\n## Done when\n- `{check}` passes\n"
    body = written(receipt_markdown, desk, desk.run(contract).job)
    assert "[80 backticks] @everyone" in body and "\n[300 backticks]\n" in body and "`" * 80 not in body


def test_the_markdown_of_a_large_refused_job_shows_what_failed_and_fits_a_pull_request(desk):
    contract = (
        "## Steps\n1. run: `seq -f %0200.0f 400 | xargs touch`\n## Done when\n- `seq 99999; false` passes\n"
    )
    body = written(receipt_markdown, desk, desk.run(contract).job)
    assert body.startswith("## Refused") and "\n99999\n```" in body and re.search(r"and 3\d\d more", body)
    assert len(body) < 65_536


def test_both_forms_have_the_output_of_the_step_that_failed(desk):
    job = desk.run("## Steps\n1. run: `expr 1234 + 1234; exit 3`\n").job
    assert "\n2468\n" in written(receipt_markdown, desk, job) and ">2468<" in written(receipt_page, desk, job)


def test_two_forms_at_once_are_refused(desk):
    done = desk.pact("receipt", "abc", "--html", "--json")
    assert done.returncode == 2 and "Choose one" in done.stderr
