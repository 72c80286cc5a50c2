"""Pact as users get it: from a wheel or a git URL, outside the checkout."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from urllib.request import urlopen

import pytest

from pactrun.settings.extras import EXTRAS

TOP = Path(__file__).parents[2]
UV = shutil.which("uv")
PYTHONS = {"3.11": shutil.which("python3.11"), "3.13": str(TOP / ".tools/python3.13/bin/python")}
# The code that uses each extra. Importing it shows a dependency that only another extra brings.
USES = {
    "apps": "import pactrun.apps",
    "browser": "import playwright.sync_api, pactrun.jobs.builtin.browsing",
    "fleet": "import pkgutil, pactrun.fleet as p; [__import__(m.name) for m in pkgutil.walk_packages(p.__path__, 'pactrun.fleet.')]",
    "mcp": "import pkgutil, pactrun.bridge as p; [__import__(m.name) for m in pkgutil.walk_packages(p.__path__, 'pactrun.bridge.')]",
    "notify": "import desktop_notifier, pactrun.api.notifications",
    "otel": "import pactrun.api.traces.exporter",
    "postgres": "import pactrun.journal.postgres",
    "team": "import pkgutil, pactrun.team as p; [__import__(m.name) for m in pkgutil.walk_packages(p.__path__, 'pactrun.team.')]",
    "ui": "import pkgutil, pactrun.ui as p; [__import__(m.name) for m in pkgutil.walk_packages(p.__path__, 'pactrun.ui.')]",
    "voice": "import faster_whisper, pactrun.api.voice",
}
SERVES = {"apps": ("apps", "demo"), "ui": ("ui",)}

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not UV, reason="uv is not installed")]


def sh(*argv, **options):
    done = subprocess.run([*map(str, argv)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    sh(UV, "build", "--wheel", "--python", sys.executable, "--out-dir", folder, TOP)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_package_and_declares_the_extras(wheel):
    tracked = sh("git", "ls-files", cwd=TOP / "src").split()
    assert "pactrun/py.typed" in tracked and set(tracked) <= set(zipfile.ZipFile(wheel).namelist())
    declared = tomllib.loads((TOP / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert declared.keys() == EXTRAS.keys() == USES.keys()


@pytest.mark.parametrize(
    ("installer", "source", "version"),
    [("pip", "wheel", "3.11"), ("pipx", "git", "3.11"), ("uv", "git", "3.13"), ("uv", "wheel", "3.13")],
)
def test_an_installed_pact_lands_a_job(desk, wheel, installer, source, version):
    python, place = PYTHONS[version], desk.folder / "installed"
    if not (python and os.path.exists(python)):
        pytest.skip(f"Python {version} is not installed")
    wanted = wheel if source == "wheel" else f"git+file://{TOP}"
    places = dict.fromkeys(("PIPX_BIN_DIR", "UV_TOOL_BIN_DIR"), f"{place}/bin")
    env = os.environ | places | dict.fromkeys(("PIPX_HOME", "UV_TOOL_DIR", "PIPX_MAN_DIR"), f"{place}/tools")
    if installer == "pip":
        sh(python, "-m", "venv", place)
        sh(place / "bin/pip", "install", wanted)
    elif installer == "pipx":
        sh(sys.executable, "-m", "pipx", "install", "--python", python, wanted, env=env)
    else:
        sh(UV, "tool", "install", "--python", python, wanted, env=env)
    contract = desk.contract("## Steps\n1. run: `echo hi > a`\n## Done when\n- `test -f a` passes")
    pact = {"cwd": desk.root, "env": desk.env}
    assert "LANDED" in sh(place / "bin/pact", "run", contract, "--yes", **pact) and desk.read("a") == "hi\n"
    assert "<html" in sh(place / "bin/pact", "receipt", desk.jobs()[0], "--html", **pact)
    assert "Coordinate" in sh(place / "bin/pact", "--help", **pact)
    missing = subprocess.run([place / "bin/pact", "ui"], capture_output=True, text=True, **pact)
    assert missing.returncode == 2 and missing.stderr.count("\n") == 1 and ".[ui]" in missing.stderr


@pytest.mark.parametrize("extra", EXTRAS)
def test_each_extra_works_when_it_is_the_only_one(desk, wheel, extra):
    place = desk.folder / "installed"
    sh(UV, "venv", "--python", sys.executable, place)
    sh(
        UV,
        "pip",
        "install",
        "--python",
        place,
        "--constraint",
        TOP / "requirements-dev.txt",
        f"{wheel}[{extra}]",
    )
    present = f"from pactrun.settings.extras import require_extra; require_extra('{extra}')"
    sh(place / "bin/python", "-c", f"{present}; {USES[extra]}", cwd=desk.root)
    if extra in SERVES:
        argv = [place / "bin/pact", *SERVES[extra], "--port", "0"]
        desk.started.append(
            server := subprocess.Popen(argv, cwd=desk.root, env=desk.env, stdout=subprocess.PIPE, text=True)
        )
        url = next(word for line in server.stdout for word in line.split() if word.startswith("http://"))
        with urlopen(url, timeout=60) as page:
            assert page.status == 200
