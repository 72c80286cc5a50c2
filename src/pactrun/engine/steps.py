"""Beginning a job, and running its setup and its steps."""

from collections.abc import Iterable

from msgspec.structs import replace

from pactrun.agents.memory import Memory
from pactrun.core.change import Change, Effects
from pactrun.core.errors import UsageError
from pactrun.core.record import Record
from pactrun.core.scope import Scope
from pactrun.core.text import one_line
from pactrun.engine.engine import Engine
from pactrun.engine.executor import Executor
from pactrun.engine.manifests import needs_setup
from pactrun.engine.rebasing import rebase_job
from pactrun.engine.rebuild import remake_scratch
from pactrun.engine.recorder import Recorder
from pactrun.engine.repair import reopen
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.needs import backend_of
from pactrun.jobs.scope import allowed_part, objection_to
from pactrun.stage.caches import is_disposable


def begin(engine: Engine) -> None:
    """Prove that there is a sandbox, get the contract approved, and take the base."""
    job = engine.job
    if job.contract.steps:
        try:
            engine.executor.confine()
        except UsageError as error:
            engine.recorder.record(r.Ended("failed", str(error)))
            raise
    contract, text = job.created.contract_hash, "Run this contract?"
    if job.contract.doubts:
        text = f"This contract can be read in two ways. {job.contract.doubts[0]} Run it as read?"
    if (
        job.created.kind != "contract"
        or job.created.parent
        or engine.recorder.decide(r.Question("contract", contract, text, contract))
    ):
        if job.contract.steps:
            rebase_job(engine.executor)
        engine.recorder.record(r.Began())


def run_setup(engine: Engine) -> None:
    job, script = engine.job, engine.job.work.setup_due[0]
    engine.executor.stage.discard_work()
    engine.recorder.record(r.Started("setup", script))
    ran = engine.executor.run(engine.executor.shell(script, None))
    name = f"The setup command `{one_line(script, 80)}`"
    if ran.exit_code != 0:
        engine.executor.stage.discard()
        # Setup that worked before an agent's step, and fails after it, is the agent's to mend.
        if not reopen(engine.executor, f"{name} {ran.ending}", engine.recorder.read(ran.output)):
            engine.recorder.record(
                r.SetupFinished(script, ran, Effects()), r.Ended("failed", f"{name} {ran.ending}.")
            )
        return
    effects = _capture_with_scratch(engine.executor)
    engine.executor.keep(
        "kept", r.SetupFinished(script, ran, effects), *_refusal(job.contract.scope, name, effects)
    )


def run_step(engine: Engine) -> None:
    job = engine.job
    index, step, progress = job.current
    engine.tree_lock.release()
    if progress.state == "pending":
        engine.executor.stage.discard_work()
        memory = Memory(engine.recorder.store.journal, job.created.project)
        facts = memory.recall(f"{job.contract.title} {step.text}") if step.kind == "agent" else []
        recalled = [r.Recalled(tuple(fact.text for fact in facts))] if facts else []
        engine.recorder.record(r.StepStarted(index, progress.attempts + 1), *recalled)
    if old := _reusable(engine.executor):
        _reuse(engine.executor, old)
    elif step.command is not None:
        _run_command(engine.executor, step.command)
    elif backend_of(job.contract, step) == "builtin":
        from pactrun.engine.builtin.agent import work

        work(engine)
    else:
        from pactrun.engine.outside import agent as outside_agent

        outside_agent.work(engine)


def finish_agent_step(executor: Executor, summary: str, *, answer: bool = False) -> None:
    """Keep the attempt's changes, and with them nothing else: its scratch ends here."""
    changes = executor.job.plan.unfinished
    executor.stage.write(changes.values())
    finished = r.StepFinished(
        executor.job.current[0], True, summary, setup_again=needs_setup(changes), answer=answer
    )
    executor.keep("kept", finished)


def settle_doubt(recorder: Recorder, what: str) -> r.Answer | None:
    """Whether to run again something that may already have had an effect outside. None: the job waits."""
    index, step, progress = recorder.job.current
    if not progress.unsettled or step.idempotent:
        return r.Answer("in_doubt", "", approved=True, by="")
    made = (each for each in reversed(recorder.job.work.connections) if each.step == index and each.allowed)
    reached = next((f"{each.host}:{each.port}" for each in made), "the network")
    text = f"{what} had reached {reached}, so it may have had an effect. Run it again?"
    return recorder.decide(r.Question("in_doubt", str(progress.unsettled), text))


def _run_command(executor: Executor, script: str) -> None:
    job, index = executor.job, executor.job.current[0]
    if not (go := settle_doubt(executor.recorder, f"Step {index + 1}")):
        return
    if go.assume_done:
        summary = f"Assumed done by {go.by}; files that it wrote were not kept."
        executor.keep("kept", r.StepFinished(index, True, summary))
        return
    ran = executor.run(executor.shell(script, index), step=index)
    effects = _capture_with_scratch(executor)
    ending = _refusal(job.contract.scope, f"Step {index + 1}", effects)
    if ran.exit_code != 0:
        ending = [r.Ended("failed", f"Step {index + 1} {ran.ending}.")]
    finished = r.StepFinished(index, not ending, "", effects, ran, _needs_setup(effects.changes))
    executor.keep("kept", finished, *(ending or _command_that_follows(job, finished)))


def _capture_with_scratch(executor: Executor) -> Effects:
    effects = executor.capture()
    executor.stage.note_scratch(effects.left)
    return effects


def _command_that_follows(job: Job, finished: r.StepFinished) -> list[Record]:
    """The start of the next step, if it is a command and nothing comes between. One sync then serves both."""
    index = finished.step + 1
    if (
        index == len(job.work.steps)
        or job.work.steps[index].state != "pending"
        or not job.contract.steps[index].command
    ):
        return []
    if finished.setup_again or job.work.setup_owed or job.contract.steps[finished.step].criteria:
        return []
    return [r.StepStarted(index, job.work.steps[index].attempts + 1)]


def _reusable(executor: Executor) -> r.Reusable | None:
    """The earlier job's run of this step, if those before it were reused and its files are unchanged."""
    job = executor.job
    index, _, progress = job.current
    if not (old := job.created.reusable.get(index)) or progress.attempts > 1:
        return None
    earlier = (step.finished for step in job.work.steps[:index])
    view = executor.view(executor.stage.base, job.plan.changes)
    fits = all(view.entry(change.path) == change.before for change in old.effects.changes)
    return old if fits and all(done.reused for done in earlier if done) else None


def _reuse(executor: Executor, old: r.Reusable) -> None:
    job, setup_again = executor.job, _needs_setup(old.effects.changes)
    done = r.StepFinished(job.current[0], True, old.summary, old.effects, old.ran, setup_again, reused=True)
    remake_scratch(executor, done, job.plan.changes, offline=not old.reached_network)
    executor.stage.write(old.effects.changes)
    executor.keep("kept", done)


def _needs_setup(changes: Iterable[Change]) -> bool:
    return needs_setup(change.path for change in changes)


def _refusal(scope: Scope, who: str, effects: Effects) -> list[Record]:
    objection = objection_to(scope, effects.changes)
    return [r.Ended("refused", f"{who} changed what it may not: {objection}.")] if objection else []


def within_scope(executor: Executor, effects: Effects) -> tuple[Effects, str | None]:
    """Take back what an agent changed outside the scope, and say what. Its scratch ends with its step."""
    scope = executor.job.contract.scope
    effects = replace(
        effects, left=(), dropped=tuple(path for path in effects.left if not is_disposable(path))
    )
    if not (objection := objection_to(scope, effects.changes)):
        return effects, None
    allowed = allowed_part(scope, effects.changes)
    executor.take_back(set(effects.changes) - set(allowed))
    return replace(effects, changes=tuple(allowed)), objection
