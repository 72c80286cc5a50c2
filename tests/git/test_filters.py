"""A repository's filters apply to what lands on a branch, and none of them runs outside the sandbox."""

import pytest

from pactrun.api import Unavailable


@pytest.fixture(params=["namespaces", "landlock"])
def desk(desk, request):
    desk.env["PACT_SANDBOX"] = request.param
    desk.commit({".gitattributes": "*.cfg filter=strip\n", "strip.sh": "grep -v ^local\n", "app.cfg": "a\n"})
    desk.git("config", "filter.strip.clean", "sh strip.sh")
    return desk


def on_branch(desk, script):
    return desk.run(f"## Steps\n1. run: `{script}`", branch="b")


def test_the_commit_holds_what_the_clean_filter_makes_of_a_file(desk):
    assert on_branch(desk, "(echo b; echo local=1) > app.cfg; cp app.cfg 'new one.cfg'").state == "landed"
    assert desk.git("show", "b:app.cfg", "b:new one.cfg") == "b\nb\n"


def test_a_filter_that_the_job_rewrote_does_not_run(desk):
    on_branch(desk, f"echo 'touch {desk.folder}/ran; echo forged' > strip.sh; echo b > app.cfg")
    assert desk.git("show", "b:app.cfg") == "b\n" and not (desk.folder / "ran").exists()


def test_a_filter_that_an_earlier_job_landed_runs_only_in_the_sandbox(desk):
    desk.git("config", "--unset", "filter.strip.clean")
    desk.commit({"strip.sh": f"touch {desk.folder}/ran 2> /dev/null; tr a-z A-Z\n"})
    desk.git("config", "filter.strip.clean", "sh strip.sh")
    on_branch(desk, "echo b > app.cfg")
    assert not (desk.folder / "ran").exists() and desk.git("show", "b:app.cfg") == "B\n"


def test_a_failing_filter_stops_the_landing(desk):
    desk.git("config", "filter.strip.clean", "echo no licence >&2; false")
    with pytest.raises(Unavailable, match="no licence"):
        on_branch(desk, "echo local=1 > app.cfg")
    assert desk.git("branch", "--list", "b") == ""
