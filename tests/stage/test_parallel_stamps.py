import os

import pytest

from pactrun.stage import parallel_stamps, stamps
from pactrun.stage.parallel_stamps import FOLDERS_FOR_A_PROCESS, ParallelStamps
from pactrun.stage.stamps import stamps_in


def test_several_processes_see_what_one_would(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    folders = [f"d{number}/" for number in range(2 * FOLDERS_FOR_A_PROCESS)]
    for folder in folders:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "caf\udce9 é").touch()
    expected = [stamps_in(f"{tmp_path}/{folder}") for folder in folders]
    looked = ParallelStamps(str(tmp_path), [*folders, "gone/"])
    (tmp_path / "new").mkdir()
    for folder in folders[:2]:  # One of each share, to show that it was looked at before.
        (tmp_path / folder / "late").touch()
    assert [looked.stamps(folder) for folder in folders] == expected
    assert looked.stamps("new/") == {}


@pytest.mark.parametrize("stage", ["overlay", "mirror"])
def test_a_job_whose_stamps_are_taken_in_parallel_sees_and_finds_each_change(desk, monkeypatch, stage):
    monkeypatch.setattr(parallel_stamps, "FOLDERS_FOR_A_PROCESS", 1)
    monkeypatch.setattr(stamps, "_COARSEST_CLOCK_NS", 0)
    desk.env["PACT_STAGE"] = stage
    desk.commit({"edited/f": "old", "same/deep/f": "old", "same/f": "same"})
    desk.write({"ignored/f": "x"})
    assert desk.run("## Steps\n1. run: `touch first`").state == "landed"
    desk.write({"edited/f": "new", "same/deep/g": "added", ".gitignore": "/ignored/f\n"})
    job = desk.run("## Steps\n1. run: `cat edited/f same/deep/g same/f > same/deep/f; echo y > ignored/f`")
    assert (job.state, desk.read("same/deep/f"), desk.read("ignored/f")) == ("landed", "newaddedsame", "x")
