"""Beginning a job, and running its setup and its steps."""

import re
from collections.abc import Iterable

from pactrun.backends.memory import Memory
from pactrun.core.change import Change, Effects
from pactrun.core.errors import UsageError
from pactrun.core.record import Record
from pactrun.core.scope import Scope
from pactrun.core.text import one_line
from pactrun.jobs import records as r
from pactrun.jobs.engine import Engine
from pactrun.jobs.job import Job
from pactrun.jobs.judging.repair import reopen
from pactrun.jobs.needs import backend_of
from pactrun.jobs.rebuild import remake_scratch
from pactrun.jobs.scoping import objection_to

_MANIFEST = re.compile(
    r"(^|/)(package(-lock)?\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lockb?|pyproject\.toml|setup\.(py|cfg)"
    r"|(uv|poetry|pdm|Pipfile|Cargo|Gemfile|composer|mix)\.lock|Pipfile|Gemfile|Cargo\.toml|go\.(mod|sum)"
    r"|composer\.json|mix\.exs|pom\.xml|build\.gradle(\.kts)?|environment\.ya?ml"
    r"|[^/]*requirements[^/]*\.(txt|in)|requirements/[^/]*\.(txt|in))$"
)


def begin(engine: Engine) -> None:
    """Prove that there is a sandbox, then get the contract approved."""
    job = engine.job
    if job.has_work:
        try:
            _ = engine.workshop
        except UsageError as error:
            engine.record(r.Ended("failed", str(error)))
            raise
    contract = job.created.contract_hash
    if (
        job.created.kind != "contract"
        or job.created.parent
        or engine.decide(r.Question("contract", contract, "Run this contract?", contract))
    ):
        engine.record(r.Began())


def run_setup(engine: Engine) -> None:
    job, script = engine.job, engine.job.setup_due[0]
    engine.stage.discard_work()
    engine.record(r.Started("setup", script))
    ran = engine.run(engine.shell(script, None))
    name = f"The setup command `{one_line(script, 80)}`"
    if ran.exit_code != 0:
        engine.stage.discard()
        # Setup that worked before an agent's step, and fails after it, is the agent's to mend.
        if not reopen(engine, f"{name} {ran.ending}", engine.read(ran.output)):
            engine.record(r.SetupFinished(script, ran, Effects()), r.Ended("failed", f"{name} {ran.ending}."))
        return
    effects = engine.capture()
    engine.keep("kept", r.SetupFinished(script, ran, effects), *_refusal(job.contract.scope, name, effects))


def run_step(engine: Engine) -> None:
    job = engine.job
    index, step, progress = job.current
    engine.unlock_tree()
    if progress.state == "pending":
        engine.stage.discard_work()
        memory = Memory(engine.store.journal, job.created.project)
        facts = memory.recall(f"{job.contract.title} {step.text}") if step.kind == "agent" else []
        recalled = [r.Recalled(tuple(fact.text for fact in facts))] if facts else []
        engine.record(r.StepStarted(index, progress.attempts + 1), *recalled)
    if index in job.created.reusable and progress.attempts == 1:
        _reuse(engine, job.created.reusable[index])
    elif step.command is not None:
        _run_command(engine, step.command)
    elif backend_of(job.contract, step) == "builtin":
        from pactrun.jobs.builtin.agent import work

        work(engine)
    else:
        from pactrun.jobs.outside import agent as outside_agent

        outside_agent.work(engine)


def finish_agent_step(engine: Engine, summary: str, *, answer: bool = False) -> None:
    """Keep the attempt's changes, and with them nothing else: its scratch ends here."""
    index, _, progress = engine.job.current
    changes = progress.attempt.changes.values()
    engine.stage.write(changes)
    engine.keep(
        "kept", r.StepFinished(index, True, summary, setup_again=_needs_setup(changes), answer=answer)
    )


def settle_doubt(engine: Engine, what: str) -> r.Answer | None:
    """Whether to run again something that may already have had an effect outside. None: the job waits."""
    _, step, progress = engine.job.current
    if not progress.unsettled or step.idempotent:
        return r.Answer("in_doubt", "", approved=True, by="")
    made = (
        each for each in reversed(engine.job.connections) if each.step == engine.job.cursor and each.allowed
    )
    reached = next((f"{each.host}:{each.port}" for each in made), "the network")
    text = f"{what} had reached {reached}, so it may have had an effect. Run it again?"
    return engine.decide(r.Question("in_doubt", str(progress.unsettled), text))


def _run_command(engine: Engine, script: str) -> None:
    index = engine.job.current[0]
    if not (go := settle_doubt(engine, f"Step {index + 1}")):
        return
    if go.assume_done:
        engine.keep(
            "kept",
            r.StepFinished(index, True, f"Assumed done by {go.by}; files that it wrote were not kept."),
        )
        return
    ran = engine.run(engine.shell(script, index), step=index)
    effects = engine.capture()
    ending = _refusal(engine.job.contract.scope, f"Step {index + 1}", effects)
    if ran.exit_code != 0:
        ending = [r.Ended("failed", f"Step {index + 1} {ran.ending}.")]
    finished = r.StepFinished(index, not ending, "", effects, ran, _needs_setup(effects.changes))
    engine.keep("kept", finished, *(ending or _command_that_follows(engine.job, finished)))


def _command_that_follows(job: Job, finished: r.StepFinished) -> list[Record]:
    """The start of the next step, if it is a command and nothing comes between. One sync then serves both."""
    index = finished.step + 1
    if (
        index == len(job.steps)
        or job.steps[index].state != "pending"
        or not job.contract.steps[index].command
    ):
        return []
    if finished.setup_again or job.setup_owed or job.contract.steps[finished.step].criteria:
        return []
    return [r.StepStarted(index, job.steps[index].attempts + 1)]


def _reuse(engine: Engine, old: r.Reusable) -> None:
    setup_again = _needs_setup(old.effects.changes)
    done = r.StepFinished(
        engine.job.current[0], True, old.summary, old.effects, old.ran, setup_again, reused=True
    )
    remake_scratch(engine, done, engine.job.changes, offline=not old.reached_network)
    engine.stage.write(old.effects.changes)
    engine.keep("kept", done)


def _refusal(scope: Scope, who: str, effects: Effects) -> list[Record]:
    objection = objection_to(scope, effects.changes)
    return [r.Ended("refused", f"{who} changed what it may not: {objection}.")] if objection else []


def _needs_setup(changes: Iterable[Change]) -> bool:
    return any(_MANIFEST.search(change.path) for change in changes)
