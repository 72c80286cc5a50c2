"""Which command installs what a job has added."""

from contextlib import closing

import pytest

from pactrun.core.change import Change, Entry
from pactrun.jobs.manifests import installs_after
from pactrun.jobs.store import Store
from support.machine import write

NODE = '{"version": "1", "devDependencies": {"tiny": "^1"}}'
PIP = "python3 -m pip install"
# The file, its text before and after, the project's other files, and the command.
CASES = [
    ("package.json", "{}", NODE, [], "npm install"),
    ("package.json", NODE, NODE.replace('"1"', '"2"'), [], None),
    ("package.json", "{}", "{", [], None),
    ("web/app/package.json", "{}", NODE, ["web/pnpm-lock.yaml"], "cd ./web && pnpm install"),
    ("Cargo.toml", "", "[target.'cfg(unix)'.dependencies]\ntiny = '1'", [], "cargo fetch"),
    ("pyproject.toml", "", "[dependency-groups]\ndev = ['tiny>=1', {a = 'b'}]", [], f"{PIP} 'tiny>=1'"),
    ("pyproject.toml", "", "[project]\ndependencies = ['tiny']", ["uv.lock"], "uv sync"),
    ("pyproject.toml", "", "[tool.poetry.dependencies]\ntiny = '1'", [], "poetry install"),
    ("setup.cfg", "", "[options]\ninstall_requires =\n  tiny  # new\n", [], f"{PIP} tiny"),
    (
        "setup.py",
        "setup(install_requires=['old'])",
        "NEEDS = ['old', 'tiny']\nsetup(keywords=['other'], install_requires=NEEDS)",
        ["venv/pyvenv.cfg", "venv/bin/pip"],
        "venv/bin/python -m pip install tiny",
    ),
    (
        "requirements/dev.txt",
        "",
        "tiny",
        [".venv/pyvenv.cfg"],
        "uv pip install --python .venv/bin/python -r requirements/dev.txt",
    ),
    ("examples/package.json", "{}", NODE, [], None),
]


@pytest.mark.parametrize(("path", "before", "after", "others", "command"), CASES)
def test_a_manifest_that_grew_is_installed_with_the_projects_own_tool(
    tmp_path, path, before, after, others, command
):
    write(tmp_path, dict.fromkeys(others, ""))
    with closing(Store.open(tmp_path / "state")) as store:
        blobs = store.journal.blobs
        old, new = (Entry("file", blob=blobs.put(text.encode(), "test")) for text in (before, after))

        assert installs_after([Change(path, old, new)], blobs, tmp_path) == ((command,) if command else ())
