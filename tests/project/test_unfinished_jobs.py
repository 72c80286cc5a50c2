"""A job that a release left waiting or interrupted can be finished. `scripts/sample-unfinished` makes them."""

import json

import pytest

from support.meanwhile import LINES, approve_all
from support.planning import answer, verdict
from support.samples import UNFINISHED, empty_desk, thaw


@pytest.mark.slow
@pytest.mark.parametrize("sample", sorted(UNFINISHED.iterdir()), ids=lambda sample: sample.name)
def test_each_unfinished_job_lands_and_loses_nobodys_work(sample, provider):
    jobs = json.loads((sample / "jobs.json").read_text())
    with empty_desk() as desk:
        thaw(sample, desk)
        desk.use(provider, "planner", "verifier")
        provider.always("planner", answer("done"))
        provider.always("verifier", verdict("CONFIRMED"))

        def finish(name, **options):
            return approve_all(desk, desk.api().resume(jobs[name]), **options)

        for name in ("cut off", "to land", "on a branch", "interrupted", "merged", "delegating"):
            assert finish(name).state == "landed", name
        assert [desk.read(name) for name in ("cut1", "cut2", "landed")] == ["job\n"] * 3
        assert (desk.read("resumed"), desk.read("part")) == ("one\nbuilt\n", "part\n")
        assert desk.git("show", "side:branched") == "job\n"
        assert desk.read("merged") == LINES.partition("\n")[2] + "job\n"

        if sample.name == "0.1.0":  # It kept no base, so it cannot tell whose edit came first.
            assert "was not kept" in finish("raced").reason
            assert finish("raced", keep="mine").exit_code == 0 and desk.read("raced").startswith("MINE 1")
        else:
            assert finish("raced").state == "landed"
            assert desk.read("raced") == LINES.replace("line", "MINE", 1) + "job\n"
        assert desk.api().undo(jobs["merged"], yes=True).state == "landed"
        assert desk.read("merged") == LINES.partition("\n")[2]
        assert desk.pact("audit").returncode == 0
