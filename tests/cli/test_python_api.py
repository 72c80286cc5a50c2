import inspect
import re
from pathlib import Path

import pytest

from pactrun.api import Pact, PactError, UsageError
from pactrun.jobs import records

GREET = "## Steps\n1. run: `echo hi > a.txt; echo ho > b.txt`"


def test_the_manual_names_every_operation_with_every_argument():
    page = (Path(__file__).parents[2] / "docs/python-reference.md").read_text().split("\n## ")[1]
    calls = re.findall(r"^- `\.?(\w+)\((.*)\)`", page, re.MULTILINE)
    operations = {name: each for name, each in vars(Pact).items() if hasattr(each, "__wrapped__")}
    signatures = {
        name: [each for each in inspect.signature(call).parameters if each != "self"]
        for name, call in {"Pact": Pact, **operations}.items()
    }
    assert {name: re.findall(r"(?:^|, \**)(\w+)", arguments) for name, arguments in calls} == signatures


def test_a_program_finds_its_unfinished_job_reads_the_diff_and_lands_what_it_read(desk):
    ended = desk.run("## Steps\n1. run: `true`")
    desk.run(GREET, review=True)
    with desk.api() as pact:
        [waiting] = pact.jobs(unfinished=True)
        assert [each.job for each in pact.jobs()] == [waiting.job, ended.job]
        assert "+++ b/a.txt\n@@ -0,0 +1 @@\n+hi\n" in pact.diff(waiting.job)
        with pytest.raises(PactError, match="has moved on"):
            pact.approve(waiting.job, seq=waiting.seq - 1)
        assert pact.approve(waiting.job, seq=waiting.seq).state == "landed"


def test_one_string_stands_for_a_list_of_one(desk):
    job = desk.run(GREET, checks="test -f a.txt", scope="*.txt")
    assert job.state == "landed"
    with desk.api() as pact:
        pact.undo(job.job, "a.txt", yes=True)
    assert set(desk.tree()) == {"b.txt"}


def test_a_contracts_name_in_a_string_is_not_sent_to_a_model_as_a_task(desk):
    with desk.api() as pact, pytest.raises(UsageError, match=r'pass Path\("contract.md"\)'):
        pact.run("contract.md")
    assert desk.jobs() == []


@pytest.mark.parametrize(
    "slip",
    [
        lambda pact, job: pact.run(Path("../contract.md"), yes=1),
        lambda pact, job: pact.run(None),
        lambda pact, job: pact.resume(job.job, note=3),
        lambda pact, job: pact.approve(job.job, keep="theirs"),
        lambda pact, job: pact.deny(job.job, None),
        lambda pact, job: pact.show(job),
        lambda pact, job: pact.jobs(last=None),
    ],
)
def test_a_wrong_argument_is_named_and_changes_nothing(desk, slip):
    job = desk.run(GREET, yes=False)
    with desk.api() as pact:
        with pytest.raises(UsageError, match=r"is wrong|not NoneType"):
            slip(pact, job)
        assert pact.jobs() == [job]


def test_the_journal_takes_no_record_that_it_could_not_read_again(desk):
    job = desk.run(GREET, yes=False)
    with desk.api() as pact:
        with pytest.raises(UsageError, match="nothing was recorded"):
            pact.store.append(pact.load(job.job), records.Adjusted("ada", yes=1))
        assert pact.show(job.job) == job
