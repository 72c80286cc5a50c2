"""Root passes permission checks that users fail. So when root runs these tests, nobody runs them again."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

import pactrun
from support.machine import LINUX, lack

TESTS = Path(__file__).parents[1]
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}
FILES = (
    "test_private_git.py",
    "test_confinement.py",
    "test_ordinary_work.py",
    "test_network.py",
    "test_stopping.py",
)
FILES += ("test_home.py::test_a_layer_lasts_and_changes_neither_those_below_nor_the_users_cache",)
# What does not depend on the user, and is slow.
LEFT_OUT = " and ".join(
    f"not {word}"
    for word in ("psql", "flood", "reserved", "redacted", "git_", "revision", "own_proxy", "hangs")
)


def python_for_anyone(env):
    """This Python may live in root's home. Another of the same version can load the same packages."""
    for candidate in (sys.executable, f"/usr/bin/python3.{sys.version_info.minor}"):
        probe = ["/bin/sh", "-c", '"$0" -c "import msgspec, pytest"', candidate]
        if subprocess.run(probe, env=env, cwd="/", capture_output=True, **NOBODY).returncode == 0:
            return candidate
    return pytest.skip("an ordinary user can run no Python that has these packages")


if LINUX and os.geteuid() == 0:

    @pytest.mark.parametrize("setup", ["bwrap-overlay", "namespaces-overlay", "landlock-mirror"])
    @pytest.mark.slow
    def test_the_same_holds_for_an_ordinary_user(setup):
        if reason := lack(setup):
            pytest.skip(reason)
        with tempfile.TemporaryDirectory(dir="/tmp") as folder:
            for source in (TESTS / "sandbox", TESTS / "support", Path(pactrun.__file__).parent):
                shutil.copytree(source, Path(folder, source.name))
            if setup.startswith("bwrap"):
                shutil.copy(shutil.which("bwrap"), folder)
            subprocess.run(["chown", "-R", "65534:65534", folder], check=True)
            env = {
                "PATH": f"{folder}:{os.defpath}",
                "HOME": folder,
                "PYTHONPATH": f"{folder}:{sysconfig.get_path('purelib')}",
                "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            }
            options = ["-q", "--tb=short", f"--basetemp={folder}/tmp", "-k", f"{setup} and {LEFT_OUT}"]
            argv = [python_for_anyone(env), "-m", "pytest", *options, *(f"sandbox/{file}" for file in FILES)]
            done = subprocess.run(argv, cwd=folder, env=env, capture_output=True, text=True, **NOBODY)

        assert done.returncode == 0, done.stdout + done.stderr
        assert "skipped" not in done.stdout.splitlines()[-1]
