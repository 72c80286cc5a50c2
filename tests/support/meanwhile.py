"""What a user does in the real tree while a job runs."""

import subprocess

import pytest

from pactrun.api import Observer

both_stages = pytest.mark.parametrize("stage", ["overlay", "mirror"])
LINES = "".join(f"line {n}\n" for n in range(1, 31))
CUE = "echo CUE"
"""In a step, this has the user do their next thing."""


def steps(*scripts, checks=()):
    done = "".join(f"- `{check}` passes\n" for check in checks)
    return (
        "## Steps\n"
        + "".join(f"1. run: `{script}`\n" for script in scripts)
        + ("## Done when\n" + done) * bool(done)
    )


def shell(desk, script):
    identity = {f"GIT_{role}_{key}": "ada" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
    done = subprocess.run(["sh", "-ec", script], cwd=desk.root, env=desk.env | identity, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


class User(Observer):
    """At each cue, runs the next shell script or calls the next function."""

    def __init__(self, desk, *acts):
        self.desk, self.acts = desk, list(acts)

    def output(self, data):
        for _ in range(data.count(b"CUE\n")):
            if self.acts:
                act() if callable(act := self.acts.pop(0)) else shell(self.desk, act)


def during(desk, contract, *acts, **options):
    with desk.api(observer=User(desk, *acts)) as pact:
        return pact.run(desk.contract(contract, "during.md"), **{"yes": True, **options})


def approve_all(desk, job, **options):
    """Say yes until the job ends, or a conflict is in the way."""
    with desk.api() as pact:
        for _ in range(5):
            if job.waiting_for:
                job, options = pact.approve(job.job, **options), {}
    return job


def restart(desk):
    """What a restart of the machine does to stages, trunks and mirrors: nothing says that they are whole."""
    for pattern in ("stages/*/intact", "trunks/*/intact", "mirrors/*/notes"):
        for seal in desk.home.glob(pattern):
            seal.write_text("another boot")
