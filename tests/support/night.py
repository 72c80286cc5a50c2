"""Contracts of several steps, and a shell script as the agent that does them."""

import json

from pactrun.api import Observer


def contract(*steps, done=(), front="", title="A job"):
    """A step that starts with $ is a command. Its further lines go under it."""
    lines = [f"---\n{front}\n---" if front else "", f"# {title}", "## Steps"]
    for number, step in enumerate(steps, 1):
        first, *below = step.split("\n")
        lines.append(f"{number}. run: `{first[2:]}`" if first.startswith("$") else f"{number}. {first}")
        lines += [f"   - {line}" for line in below]
    return "\n".join([*lines, *(["## Done when"] if done else []), *(f"- `{each}`" for each in done)]) + "\n"


def use_agent(desk, script):
    """It has all that it was told in $TOLD, and the line of its own step in $STEP."""
    preamble = "TOLD=$(cat); STEP=$(echo \"$TOLD\" | sed -n '/^# Your task/{n;p}')"
    desk.home.mkdir(mode=0o700, exist_ok=True)
    command = json.dumps(["sh", "-c", f"{preamble}\n{script}"])
    (desk.home / "config.toml").write_text(f'backend = "script"\n[backends.script]\ncommand = {command}\n')


def commits(desk, branch):
    return desk.git("log", "--reverse", "--format=%s", f"main..{branch}").splitlines()


def attempts(job):
    return [step.attempts for step in job.steps]


class When(Observer):
    """Calls `act(job)` once, at the first event of this type that meets `condition`."""

    def __init__(self, kind, act, condition=lambda job, record: True):
        self.kind, self.act, self.condition = kind, act, condition

    def event(self, job, event, record):
        if self.act and event.type == self.kind and self.condition(job, record):
            act, self.act = self.act, None
            act(job)
