"""Where a new job lands: `--branch`, `--onto` and `--pr`."""

from contextlib import suppress
from pathlib import PurePath

from msgspec import Struct
from msgspec.structs import replace

from pactrun.contract.model import Contract
from pactrun.core.errors import UsageError
from pactrun.git.command import GitError, git
from pactrun.settings.places import Project
from pactrun.stage.view import from_top


class Destination(Struct, frozen=True):
    branch: str | None = None
    """None is the working tree. `{name}` stands for the contract's file name, and `{job}` for its job."""
    onto: bool = False
    pr: bool = False

    @classmethod
    def of(cls, branch: str | None, onto: str | None, pr: bool) -> "Destination":
        if branch is not None and onto is not None:
            raise UsageError("--branch makes a new branch, and --onto adds to one. Give only one of them.")
        named = branch if onto is None else onto
        return cls("pact/{job}" if named is None and pr else named, onto is not None, pr)

    @property
    def is_one_for_each(self) -> bool:
        return any(field in (self.branch or "") for field in ("{name}", "{job}"))

    def for_job(self, job_id: str, path: PurePath | None) -> "Destination":
        if self.branch is None:
            return self
        name = "-".join(path.stem.split()) if path else job_id
        return replace(self, branch=self.branch.replace("{name}", name).replace("{job}", job_id))


WORKING_TREE = Destination()


def with_ticks_of(contract: Contract, project: Project, revision: str, path: str) -> Contract:
    """Steps that landed on a branch were ticked in its copy of the contract, not in the working tree's."""
    from pactrun.contract.parser import parse_contract

    with suppress(GitError, UsageError, UnicodeDecodeError):
        text = git(project.top, "cat-file", "blob", f"{revision}:{from_top(path, project.prefix)}")
        theirs = list(parse_contract(text.decode("utf-8-sig"), path).steps)
        steps = []
        for step in contract.steps:
            twin = next((each for each in theirs if each.title == step.title), None)
            if twin:
                theirs.remove(twin)
            steps.append(replace(step, ticked=True) if twin and twin.ticked else step)
        return replace(contract, steps=tuple(steps))
    return contract
