"""How each mechanism is started."""

import os
import shutil
import sys
from pathlib import Path

from pactrun.core.errors import Unavailable
from pactrun.sandbox.mounts import HOME, KIT, mount_words
from pactrun.sandbox.policy import Command, Overlay, Policy

MECHANISMS = ("bwrap", "namespaces")
"""In order of preference."""

PYTHON = (os.path.realpath(sys.executable), "-I", "-S")
"""The base interpreter, with only the standard library. It runs in the sandbox too."""


class SandboxError(Unavailable):
    """The sandbox could not be set up, so the command did not run."""

    code = "sandbox"


def launcher(mechanism: str) -> list[str]:
    if mechanism == "namespaces":
        return [*PYTHON, str(Path(__file__).with_name("enter_namespaces.py"))]
    if mechanism != "bwrap":
        raise SandboxError("not available on this system")
    if program := shutil.which("bwrap"):
        return [
            program,
            "--unshare-all",
            "--unshare-user",
            "--cap-drop",
            "ALL",
            "--die-with-parent",
            "--new-session",
        ]
    raise SandboxError("bwrap is not installed")


def launcher_options(policy: Policy, stage: Overlay, command: Command) -> list[str]:
    """What the launcher reads from a pipe, so that no secret shows in `ps` or reaches its own environment."""
    env = {
        "HOME": HOME,
        "PWD": policy.cwd,
        "GIT_CONFIG_SYSTEM": f"{KIT}/gitconfig",
        **policy.env,
        **command.env,
    }
    settings = (word for name, value in env.items() for word in ("--setenv", name, value))
    return [*mount_words(policy, stage), *settings, "--chdir", policy.cwd]


def through_shell(argv: tuple[str, ...]) -> tuple[str, ...]:
    """`argv` so that a missing program is the command's failure (127), not the sandbox's."""
    return argv if argv[0] == "/bin/sh" else ("/bin/sh", "-c", 'exec "$@"', "sh", *argv)
