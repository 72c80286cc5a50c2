"""Pact as users get it: from a wheel or a git URL, outside the checkout."""

import os
import re
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest

from pactrun.settings.extras import EXTRAS
from support.installing import TOP, VERSIONS, install, python, sh, use_installed, uv
from support.planning import plan, verdict, write

CONTRACT = """
    # Greet
    ## Steps
    1. Write a greeting.
    2. run: `cp a b`
    ## Done when
    - `grep -q hi b` passes
"""


def files_in_git(folder):
    """With those that are not added yet, and without those that are deleted."""
    listed = sh("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=folder).splitlines()
    return {name for name in listed if (folder / name).exists()}


def test_each_extra_is_known_by_the_packages_that_it_declares():
    declared = tomllib.loads((TOP / "pyproject.toml").read_text())["project"]["optional-dependencies"]

    def modules(requirements):
        names = (re.match(r"[\w-]+", each)[0].lower() for each in requirements)
        return {re.sub("[-_]", ".", name) for name in names} - {"pactrun"}

    assert {name: modules(each) for name, each in declared.items()} == {
        name: {module.replace("_", ".") for module in each} for name, each in EXTRAS.items()
    }


@pytest.mark.slow
def test_the_wheel_holds_the_package_with_its_types_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == files_in_git(TOP / "src") and "pactrun/py.typed" in held


@pytest.mark.slow
def test_the_sdist_leaves_out_what_a_person_keeps_in_a_checkout(tmp_path):
    checkout, source = tmp_path / "checkout", files_in_git(TOP)
    for name in (
        *source,
        ".env",
        "tests/.env",
        "deploy/tls/privkey.pem",
        "deploy/terraform/a.tfstate",
        "notes",
    ):
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / name).write_bytes((TOP / name).read_bytes() if name in source else b"private")

    uv("build", "--sdist", "--python", sys.executable, "--out-dir", tmp_path, checkout)

    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        held = {name.partition("/")[2] for name in archive.getnames()}
    assert held - source == {"PKG-INFO"} and held >= {"LICENSE", "README.md", "docs/install.md"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("installer", "source", "version"),
    [
        (installer, source, VERSIONS[(row + column) % 2])  # Each pair of choices meets once.
        for row, installer in enumerate(["pip", "pipx", "uv"])
        for column, source in enumerate(["wheel", "git"])
    ],
)
def test_an_installed_pact_lands_a_job(desk, provider, wheel, installer, source, version):
    place = desk.folder / "installed"
    wanted = wheel if source == "wheel" else f"git+{TOP.as_uri()}"
    env = (
        os.environ
        | dict.fromkeys(("PIPX_BIN_DIR", "UV_TOOL_BIN_DIR"), f"{place}/bin")
        | dict.fromkeys(("PIPX_HOME", "PIPX_MAN_DIR", "UV_TOOL_DIR"), f"{place}/tools")
    )
    if installer == "pip":
        sh(python(version), "-m", "venv", place)
        sh(place / "bin/pip", "install", "--no-compile", wanted)
    elif installer == "pipx":
        sh(sys.executable, "-m", "pipx", "install", "--python", python(version), wanted, env=env)
    else:
        uv("tool", "install", "--python", python(version), wanted, env=env)
    use_installed(desk, place)
    desk.use(provider, "planner", "verifier")
    provider.script("planner", plan(write("a", "hi\n")))
    provider.script("verifier", verdict("CONFIRMED"))

    job = desk.json("run", desk.contract(CONTRACT), "--yes")

    assert (job["state"], desk.read("b")) == ("landed", "hi\n")
    assert "<html" in desk.pact("receipt", job["job"], "--html").stdout
    assert "Coordinate" in desk.pact("--help").stdout
    missing = desk.pact("ui")
    assert missing.returncode == 2 and missing.stderr.count("\n") == 1 and ".[ui]" in missing.stderr


@pytest.mark.slow
def test_programs_that_use_the_documented_api_pass_strict_mypy(tmp_path, wheel):
    install(f"{wheel}[apps]", tmp_path / "installed", VERSIONS[0])
    programs = sorted(Path(__file__).with_name("programs").glob("*.py"))
    against = ["--python-executable", tmp_path / "installed/bin/python"]
    said = sh(sys.executable, "-m", "mypy", "--strict", *against, *programs, cwd=tmp_path)
    assert said == "Success: no issues found in 2 source files\n"
