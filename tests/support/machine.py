"""A project, a home folder and a Workspace, under one chosen mechanism and kind of stage."""

import os
import shlex
import shutil
import subprocess
import sys
import textwrap
import time
from functools import cache
from pathlib import Path

import pytest

from pactrun.core.change import accumulate
from pactrun.core.scope import Scope
from pactrun.journal import Journal
from pactrun.sandbox.launchers import MOUNTING, PYTHON
from pactrun.sandbox.policy import Command, Limits
from pactrun.sandbox.process import Watcher
from pactrun.settings.sources import Settings
from pactrun.stage.workspace import Needs, Workspace

LINUX = sys.platform == "linux"
MOUNTED = ["bwrap-overlay", "bwrap-mirror", "namespaces-overlay", "namespaces-mirror"] if LINUX else []
UNMOUNTED = "landlock-mirror" if LINUX else "seatbelt-mirror"
CONFINED = [*MOUNTED, UNMOUNTED]
EVERY = [*CONFINED, "none-mirror"]
EACH_MECHANISM = [setup for setup in CONFINED if setup not in ("bwrap-mirror", "namespaces-mirror")]
EACH_PLACE = [*MOUNTED[2:3], UNMOUNTED]
"""An overlay at the project's own path, and a mirror at another."""

LIMITS = Limits(memory=2 << 30, processes=500, output=64 << 20)

ENGINE = """
    import os, sys
    from pathlib import Path
    from pactrun.core.scope import Scope
    from pactrun.journal import Journal
    from pactrun.sandbox.policy import Command, Limits
    from pactrun.sandbox.process import Watcher
    from pactrun.settings.sources import Settings
    from pactrun.stage.workspace import Needs, Workspace

    settings = Settings(Path.cwd(), os.environ)
    needs = Needs(Scope(), (), {}, frozenset(), Limits(1 << 30, 100, 1 << 20))
    workspace = Workspace(settings, settings.home / "stages/job", needs, Journal(settings.home).blobs, "job")
    stage = workspace.open_stage(workspace.take_base(Watcher()))
    stage.recover(0)
    print(workspace.confinement.mechanism, workspace.confinement.stage, flush=True)
    workspace.run(stage, Command.shell(os.environ["SCRIPT"]), Watcher(lambda data: os.write(1, data)))
"""


def under(setups):
    """Run a test once for each setup. With none, as on another system, the test does not exist."""
    return pytest.mark.parametrize("machine", setups, indirect=True) if setups else lambda test: None


def program(name, *also_in):
    found = shutil.which(name, path=os.pathsep.join([*map(str, also_in), os.environ["PATH"]]))
    return found or pytest.skip(f"{name} is not installed")


@cache
def lack(setup):
    """What this machine lacks for `setup`. Pact's own self-test is not asked, since it is under test."""
    mechanism, stage = setup.split("-")
    if mechanism == "bwrap":
        if not shutil.which("bwrap"):
            return "bwrap is not installed"
        if stage == "overlay" and b"--overlay" not in subprocess.check_output(["bwrap", "--help"]):
            return "this bwrap has no --overlay"
    if mechanism in MOUNTING and subprocess.run(["unshare", "-Urm", "true"], capture_output=True).returncode:
        return "user namespaces are not allowed"
    if mechanism == "landlock":
        from pactrun.sandbox.entry.landlock import version

        try:
            version()
        except OSError as error:
            return f"Landlock {error}"
    return None


def write(root, files):
    for name, text in files.items():
        (path := Path(root, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        if text.startswith("#!"):
            path.chmod(0o755)


def python(source, *arguments):
    return shlex.join([*PYTHON, "-c", textwrap.dedent(source), *map(str, arguments)])


def git(folder, *arguments):
    identity = ("-c", "user.name=Ada", "-c", "user.email=ada@example.com")
    return subprocess.check_output(["git", *identity, *map(str, arguments)], cwd=folder, text=True)


def running(marker):
    """The processes that have `marker` in their command line."""
    listed = subprocess.check_output(["ps", "-axww", "-o", "args="], text=True)
    return [line for line in listed.splitlines() if marker in line]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


class Machine:
    def __init__(self, root, setup):
        self.root = root
        self.mechanism, self.kind = setup.split("-")
        self.mounts = self.mechanism in MOUNTING
        self.project, self.home = root / "my project", root / "home"
        self.pact_home = self.home / "Application Support/pact"
        self.project.mkdir()
        self.pact_home.mkdir(parents=True)
        self.environ = {
            "PATH": os.defpath,
            "PACT_HOME": str(self.pact_home),
            "PACT_SANDBOX": self.mechanism,
            "PACT_STAGE": self.kind,
        }
        self.journal = Journal(self.pact_home)
        self.workspace, self.stages, self.known = None, {}, {}

    @property
    def stage(self):
        return self.stages[self.workspace]

    def write(self, files):
        write(self.project, files)

    def commit(self):
        git(self.project, "init", "-q", "--template=")
        git(self.project, "add", "-A")
        git(self.project, "commit", "-qm", "First")

    def open(self, root=None, job="job", read=(), env=(), secrets=(), limits=LIMITS, **more):
        settings = Settings(root or self.project, self.environ)
        needs = Needs(Scope(), [str(path) for path in read], dict(env), frozenset(secrets), limits, **more)
        self.workspace = Workspace(settings, self.pact_home / "stages" / job, needs, self.journal.blobs, job)
        self.stages[self.workspace] = self.workspace.open_stage(self.workspace.take_base(Watcher()))
        self.condition = self.stage.recover(0)
        self.known = {}
        return self.workspace

    def run(self, script, watcher=None, timeout=60, **more):
        command = Command(("/bin/sh", "-c", script), timeout=timeout, **more)
        return (self.workspace or self.open()).run(self.stage, command, watcher or Watcher())

    def says(self, script, **more):
        """The output of a script that has to succeed."""
        outcome = self.run(script, **more)
        assert outcome.exit_code == 0, f"{outcome.stopped or outcome.exit_code}: {outcome.output.decode()}"
        return outcome.output.decode().strip()

    def start_engine(self, script, *wrapper):
        """Run `script` from another process, which first prints the mechanism and the stage that it got."""
        env = {**os.environ, **self.environ, "PATH": os.environ["PATH"], "SCRIPT": script}
        argv = [*wrapper, sys.executable, "-c", textwrap.dedent(ENGINE)]
        return subprocess.Popen(argv, cwd=self.project, env=env, stdout=subprocess.PIPE)

    def keep(self):
        """End the step as the engine does. Returns the kind of each change, by path."""
        effects = self.stage.capture(self.known)
        accumulate(self.known, effects.changes)
        self.stage.keep("kept")
        return {change.path: change.kind for change in effects.changes}

    def step(self, script):
        self.says(script)
        return self.keep()

    def content(self, path):
        return self.journal.blobs.text(self.known[path].after.blob)

    def close(self):
        for workspace, stage in self.stages.items():
            stage.close()
            workspace.close()
        self.journal.close()
