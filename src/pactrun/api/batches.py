"""From files and folders to a batch. Every check that can refuse one comes before any job is journaled."""

from collections.abc import Callable, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from msgspec.structs import replace

from pactrun.api.brief import Brief, no_such_contract
from pactrun.api.destination import Destination
from pactrun.core.errors import UsageError
from pactrun.core.text import closest, one_line, some
from pactrun.jobs import records as r
from pactrun.jobs.batch import Batch
from pactrun.jobs.store import Store
from pactrun.stage.destinations.branch import in_the_way

MOST_JOBS = 1_000
MOST_AT_ONCE = 64
_SUFFIXES = (".md", ".markdown")


def contract_files(root: Path, sources: Sequence[Path]) -> list[Path]:
    """As the user would name them. A folder stands for its Markdown files, by name, but for its README."""
    found: dict[Path, Path] = {}
    for source in sources:
        if not (root / source).exists():
            raise no_such_contract(str(source), "A batch takes contracts and folders.")
        files = [source]
        if (root / source).is_dir():
            names = sorted(each.name for each in (root / source).iterdir() if _is_contract(each))
            if not (files := [source / name for name in names]):
                raise UsageError(f"{one_line(str(source))} has no contract in it. A contract is a .md file.")
        for file in files:
            found.setdefault((root / file).resolve(), file)
    if not 0 < len(found) <= MOST_JOBS:
        raise UsageError(f"A batch has from 1 to {MOST_JOBS:,} contracts, and this has {len(found):,}.")
    return list(found.values())


def plan_batch(
    store: Store,
    briefs: dict[Path, Brief],
    destination: Destination,
    at_once: int,
    new_job: Callable[[str, Brief, Destination], r.Created],
) -> tuple[Batch, dict[str, r.Created]]:
    if not 0 < at_once <= MOST_AT_ONCE:
        raise UsageError(f"--jobs takes a whole number from 1 to {MOST_AT_ONCE}.")
    if destination.pr and not destination.is_one_for_each:
        raise UsageError("With --pr, each job of a batch needs a branch of its own. Put {name} in its name.")
    after = {
        name: [_named(name, each, briefs) for each in brief.contract.terms.after or ()]
        for name, brief in briefs.items()
    }
    _require_an_order(after, one_line_only=destination.is_one_for_each)
    batch_id, ids = store.new_id(), {name: store.new_id() for name in briefs}
    places = {name: destination.for_job(ids[name], name) for name in briefs}
    if destination.is_one_for_each:
        _require_distinct({name: place.branch or "" for name, place in places.items()})
    batch = Batch(batch_id, {ids[name]: tuple(ids[each] for each in after[name]) for name in briefs}, at_once)
    jobs = {}
    for name, brief in briefs.items():
        created = new_job(ids[name], brief, places[name])
        is_shared = bool(created.branch) and not destination.is_one_for_each
        member = r.Membership(batch_id, str(name), batch.jobs[ids[name]])
        jobs[ids[name]] = replace(created, member=member, onto=created.onto or is_shared)
    return batch, jobs


def _is_contract(path: Path) -> bool:
    is_aside = path.name.startswith(".") or path.stem.lower() == "readme"
    return path.suffix.lower() in _SUFFIXES and not (is_aside or path.is_dir())


def _named(owner: Path, written: str, briefs: dict[Path, Brief]) -> Path:
    """The contract that `after:` means: by its path from the one that says so, or else by its name alone."""
    here, wanted = briefs[owner].path, Path(written.replace("\\", "/"))
    beside = (here.parent / wanted).resolve() if here else None
    found = [name for name, brief in briefs.items() if brief.path == beside or name == wanted][:1] or [
        name for name in briefs if written in (name.name, name.stem)
    ]
    if len(found) == 1:
        return found[0]
    if found:
        problem = f"could be {some(map(str, found))}. Write its path."
    else:
        near = closest(wanted.name, (name.name for name in briefs if name != owner))
        advice = f"Did you mean {one_line(near)}?" if near else "Add it, or remove it from after:."
        problem = f"is not in this batch. {advice}"
    raise UsageError(f'{one_line(str(owner))}: after: "{one_line(written)}" {problem}')


def _require_an_order(after: dict[Path, list[Path]], *, one_line_only: bool) -> None:
    """With a branch for each, a job can start from only one, which must hold all that it is after."""
    try:
        order = list(TopologicalSorter(after).static_order())
    except CycleError as error:
        circle = ", which is after ".join(one_line(str(name)) for name in reversed(error.args[1]))
        raise UsageError(f"after: goes in a circle, so none of these could start: {circle}.") from None
    before: dict[Path, set[Path]] = {}
    for name in order if one_line_only else ():
        before[name] = {*after[name], *(each for other in after[name] for each in before[other])}
        if after[name] and not any(before[other] | {other} == before[name] for other in after[name]):
            raise UsageError(
                f"{one_line(str(name))} is after {some(map(str, after[name]))}, which land on separate"
                " branches. Put one of those after the other, or land them all on one branch with --onto."
            )


def _require_distinct(branches: dict[Path, str]) -> None:
    refs: list[str] = []
    for name, branch in branches.items():
        if in_the_way(refs, branch):
            raise UsageError(
                f"{one_line(str(name))} would share branch {branch} with another contract. Rename it."
            )
        refs.append(f"refs/heads/{branch}")
