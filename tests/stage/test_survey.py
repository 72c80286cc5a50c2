import os

from pactrun.stage.stamps import stamps_in
from pactrun.stage.survey import FOLDERS_FOR_A_PROCESS, Survey


def test_a_survey_in_several_processes_sees_what_one_would(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    folders = [f"d{number}/" for number in range(2 * FOLDERS_FOR_A_PROCESS)]
    for folder in folders:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "caf\udce9 é").touch()
    expected = [stamps_in(f"{tmp_path}/{folder}") for folder in folders]
    survey = Survey(str(tmp_path), [*folders, "gone/"])
    (tmp_path / "new").mkdir()
    for folder in folders[:2]:  # One of each share, to show that it was looked at before.
        (tmp_path / folder / "late").touch()
    assert [survey.stamps(folder) for folder in folders] == expected
    assert survey.stamps("new/") == {}
