"""Installing Pact as its users do, outside the checkout."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

TOP = Path(__file__).parents[2]
VERSIONS = ("3.11", "3.13")


def sh(*argv, **options):
    """What a command that must succeed prints."""
    done = subprocess.run([*map(str, argv)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*arguments, **options):
    return sh(shutil.which("uv") or pytest.skip("uv is not installed"), *arguments, **options)


def python(version):
    path = f"{TOP}/.tools/python{version}/bin{os.pathsep}{os.environ['PATH']}"
    return shutil.which(f"python{version}", path=path) or pytest.skip(f"There is no Python {version}")


def install(requirement, place, version):
    """Make a virtualenv at `place` that holds `requirement`, with the pinned versions of what it needs."""
    # Through a link, as uv's and Homebrew's Pythons are reached.
    real, linked = Path(python(version)).resolve(), place.with_name("python")
    linked.symlink_to(real.parents[1])
    uv("venv", "--python", linked / "bin" / real.name, place)
    uv("pip", "install", "--python", place, "--constraint", TOP / "requirements-dev.txt", requirement)


def use_installed(desk, place):
    """Let `desk` run the `pact` in `place`, and take the checkout's own off its PATH."""
    others = [each for each in desk.env["PATH"].split(os.pathsep) if not Path(each, "pact").exists()]
    desk.env["PATH"] = os.pathsep.join([str(place / "bin"), *others])
    desk.command = [str(place / "bin/pact")]
