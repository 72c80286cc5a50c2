"""A run of the harness: every trial of the design, each on the record before the next begins."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pactrun
from pactrun.bench import results
from pactrun.bench.design import SCRIPTED, trials
from pactrun.bench.players import binary_digest
from pactrun.bench.scenario import Scenario
from pactrun.bench.trial import INTERRUPTED, run_trial
from pactrun.board.work.repository import Repository
from pactrun.core.digest import canonical_digest
from pactrun.core.errors import UsageError
from pactrun.git.command import GitError
from pactrun.settings.sources import Settings
from pactrun.settings.terms import parse_money


def run(
    scenarios: Sequence[Scenario],
    backends: tuple[str, str],
    out: Path,
    environ: Mapping[str, str],
    *,
    repeats: int,
    dataset: str,
    budget: str | None,
) -> Iterator[results.Row]:
    if budget is not None:
        parse_money("--budget", budget)
    settings = Settings(Path(), environ)
    backends = backends[0].lower(), backends[1].lower()
    binaries = {backend: binary_digest(backend, settings) for backend in backends}
    try:
        out.touch()
    except OSError as error:
        raise UsageError(f"Cannot write {out}: {error.strerror}.") from None
    results.read(out)  # Before any money is spent on results that could not be added.
    run_id, commit = os.urandom(4).hex(), _own_commit()
    for trial in trials(scenarios, backends, repeats):
        row = results.Row(
            run=run_id,
            at=datetime.now(UTC).isoformat(timespec="seconds"),
            dataset=dataset,
            dataset_sha256=canonical_digest(sorted(each.digest for each in scenarios)),
            scenario=trial.scenario.name,
            fixture_sha256=trial.scenario.digest,
            pact_version=pactrun.__version__,
            pact_commit=commit,
            condition=trial.condition,
            repeat=trial.repeat,
            position=trial.position,
            scripted=SCRIPTED in backends,
            backend_a=trial.backends[0],
            backend_b=trial.backends[1],
            binary_sha256_a=binaries[trial.backends[0]],
            binary_sha256_b=binaries[trial.backends[1]],
        )
        row = results.append(out, run_trial(trial, row, environ, budget))
        yield row
        if row.reason == INTERRUPTED:
            raise KeyboardInterrupt


def _own_commit() -> str | None:
    """Pact's own commit, if it runs from a checkout."""
    package = Repository(Path(pactrun.__file__).parent)
    with suppress(GitError):
        package.ask("ls-files", "--error-unmatch", "__init__.py")
        commit = package.ask("rev-parse", "HEAD")
        return f"{commit}-dirty" if package.ask("status", "--porcelain", ".") else commit
    return None
