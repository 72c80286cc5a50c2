"""What a skill is, how one comes from a job or from other skills, and the contract that runs it."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from pactrun.contract.model import Contract, Criterion, Step, title_of
from pactrun.core.change import significant
from pactrun.core.digest import canonical_digest
from pactrun.core.errors import UsageError
from pactrun.core.scope import Scope, clean_pattern
from pactrun.core.text import one_line
from pactrun.jobs.job import Job
from pactrun.jobs.needs import backend_of, hosts_of
from pactrun.jobs.records import Grant
from pactrun.settings.terms import Terms, parse_term

SKILL_VERSION = 1


class Part(Struct, frozen=True, forbid_unknown_fields=True):
    """One task, with its own approved scope."""

    task: Annotated[str, Meta(pattern=r"\S")]
    actions: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()

    @property
    def grant(self) -> Grant:
        return Grant(self.actions, tuple(map(clean_pattern, self.paths)), self.programs)


class Skill(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    v: int = SKILL_VERSION
    name: str
    parts: Annotated[tuple[Part, ...], Meta(min_length=1, max_length=100)]
    never: tuple[str, ...] = ()
    setup: tuple[str, ...] = ()
    services: tuple[str, ...] | msgspec.UnsetType = msgspec.UNSET
    env: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    hide: tuple[str, ...] | msgspec.UnsetType = msgspec.UNSET
    """Left out when there is none, so that a skill keeps the hash that was approved."""

    @property
    def hash(self) -> str:
        return canonical_digest(msgspec.to_builtins(self))

    def contract(self) -> Contract:
        """Every term that could widen a run is stated, so that no config can."""
        steps = tuple(
            Step(
                title_of(part.task),
                part.task,
                criteria=tuple(Criterion(check, check) for check in part.checks),
                network=parse_term("network", part.hosts),
            )
            for part in self.parts
        )
        stated = {key: parse_term(key, getattr(self, key)) for key in ("setup", "env", "read")}
        stated["hide"] = parse_term("hide", self.hide or ())
        stated["services"] = parse_term("services", self.services or ())
        paths = dict.fromkeys(path for part in self.parts for path in part.grant.paths)
        scope = Scope(tuple(paths), tuple(map(clean_pattern, self.never)))
        return Contract(
            f"Skill {self.name}", steps, scope=scope, terms=Terms(backend="builtin", network=(), **stated)
        )


def checked_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise UsageError(
            f'"{one_line(name, 80)}" cannot name a skill. Use letters, digits and dashes, as in tidy-docs.'
        )
    return name


def from_job(name: str, job: Job, subjobs: Sequence[Job], paths: Sequence[str]) -> Skill:
    """The task of `job`, held to what it did. `paths` adds patterns, for names that differ by run."""
    contract = job.contract
    if job.created.kind != "task" or backend_of(contract, contract.steps[0]) != "builtin":
        raise UsageError(
            f"Job {job.id} is not a typed task of the built-in agent, which a skill is made from."
        )
    if job.state not in ("landed", "answered"):
        raise UsageError(
            f"Job {job.id} is {job.state}. Only a task that was approved and finished can be saved."
        )
    accepted = (each for each in (job, *subjobs) if each.state in ("landed", "answered"))
    done = [action for each in accepted for action in each.work.actions if action.ok or action.ran]
    # A file that is really named with a star must not turn into a pattern.
    changed = {c.path for action in done for c in significant(action.effects.changes) if "*" not in c.path}
    part = Part(
        task=contract.steps[0].text,
        actions=tuple(sorted({action.action for action in done})),
        paths=tuple(sorted({*changed, *map(clean_pattern, paths)})),
        programs=tuple(sorted({program for action in done for program in action.programs})),
        hosts=hosts_of(contract, contract.steps[0]),
        checks=tuple(each.command for each in contract.criteria if each.command),
    )
    shared: dict[str, Any] = {key: getattr(contract.terms, key) or () for key in ("setup", "env", "read")}
    shared["hide"] = contract.terms.hide or msgspec.UNSET
    shared["services"] = contract.terms.services or msgspec.UNSET
    return Skill(name=checked_name(name), parts=(part,), never=contract.scope.never, **shared)


def compose(name: str, skills: Sequence[Skill]) -> Skill:
    """One job that runs `skills` in turn, and lands all of their work or none."""
    first = skills[0]
    for skill in skills:
        # These are given to a whole job, so one part's would reach the others.
        if {*skill.env, *skill.read} != {*first.env, *first.read}:
            raise UsageError(
                f"{first.name} and {skill.name} differ in env or read, so they cannot share a job."
            )
    return Skill(
        name=checked_name(name),
        parts=tuple(part for skill in skills for part in skill.parts),
        never=tuple(dict.fromkeys(pattern for skill in skills for pattern in skill.never)),
        setup=tuple(dict.fromkeys(command for skill in skills for command in skill.setup)),
        services=tuple(dict.fromkeys(each for skill in skills for each in skill.services or ()))
        or msgspec.UNSET,
        env=first.env,
        read=first.read,
        hide=tuple(dict.fromkeys(path for skill in skills for path in skill.hide or ())) or msgspec.UNSET,
    )
