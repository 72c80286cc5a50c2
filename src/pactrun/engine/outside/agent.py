"""An agent step that an outside agent does. Each run is journaled with its changes, so none is made twice."""

from msgspec.structs import replace

from pactrun.agents.cli.backend import Backend
from pactrun.agents.cli.prompt import read_last_message, task_text
from pactrun.core.change import Effects, significant
from pactrun.core.text import clip, one_line, some
from pactrun.engine.assign import assignment
from pactrun.engine.engine import Engine
from pactrun.engine.outside.run import Run, ready_backend, run_outside
from pactrun.engine.recorder import StepFailed
from pactrun.engine.steps import finish_agent_step, settle_doubt, within_scope
from pactrun.jobs import records as r
from pactrun.jobs.needs import AGENT_SECONDS, backend_of, timeout_of


def work(engine: Engine) -> None:
    """Act on how the attempt's last run ended, or start the next."""
    job = engine.job
    _, step, progress = job.current
    name, attempt = backend_of(job.contract, step), progress.attempt
    last = progress.runs[-1] if attempt.actions else None
    if last is None or last.ending == "stopped":
        _run(engine, name)
    elif last.ending == "failed":
        raise StepFailed(f"did not finish: {name} {one_line(last.text).rstrip('.')}")
    elif last.ending == "asked":
        if engine.recorder.decide(r.Question("question", _subject(last), last.text)):
            _run(engine, name)
    elif not attempt.actions[-1].objection:
        finish_agent_step(engine.executor, last.text, answer=last.ending == "answered")
    elif any(action.objection for action in attempt.actions[:-1]):
        engine.recorder.record(
            r.Ended("refused", f"The agent insists on a change, but {attempt.actions[-1].objection}.")
        )
    else:
        _run(engine, name)


def _run(engine: Engine, name: str) -> None:
    job = engine.job
    index, step, progress = job.current
    if not _approved(engine, name):
        return
    go = settle_doubt(engine.recorder, f"{name}, in step {index + 1},")
    if go is None:
        return
    if go.assume_done:
        finish_agent_step(engine.executor, f"Assumed done by {go.by}; files of its last run were not kept.")
        return
    backend = ready_backend(engine, name)
    seconds = (timeout_of(job.contract, step) or AGENT_SECONDS) - progress.attempt.seconds
    if seconds <= 0:
        raise StepFailed("ran out of time (raise it with timeout:)")
    run = run_outside(engine, backend, _task(engine), step=index, timeout=seconds)

    effects, leak = _without_login(engine, backend, engine.executor.capture())
    effects, objection = within_scope(engine.executor, effects)
    number, objection = len(job.work.actions) + 1, leak or objection
    ended = _account(number, backend, run)
    ok = ended.ending not in ("failed", "stopped") and not objection
    action = r.ActionFinished(
        number, "agent", name, ok, run.ran.output, effects, run.ran, objection=objection
    )
    engine.executor.keep("work", ended, action)
    if run.obstacle:
        raise run.obstacle


def _approved(engine: Engine, name: str) -> bool:
    """A contract was approved whole. A typed task was not, and this agent will not ask action by action."""
    created = engine.job.created
    text = f"Let {name} work on this task? You will see its changes before they land."
    question = r.Question("contract", created.contract_hash, text, created.contract_hash)
    return created.kind != "task" or bool(engine.recorder.decide(question))


def _task(engine: Engine) -> str:
    job, progress = engine.job, engine.job.current[2]
    answers = [
        (run.text, job.questions.answers["question", _subject(run)][0].text)
        for run in progress.runs
        if ("question", _subject(run)) in job.questions.answers
    ]
    so_far = []
    if actions := progress.attempt.actions:
        changed = some((change.path for change in significant(job.plan.unfinished.values())), 50)
        so_far.append(f"Your last run:\n{clip(engine.recorder.read(actions[-1].told), 6_000)}")
        if changed:
            so_far.append(f"Your changes to these are in place: {changed}")
        so_far += [
            f"Undone, because it is not allowed: {action.objection}. Make the work hold without that."
            for action in actions
            if action.objection
        ]
    return task_text(assignment(engine), answers, so_far)


def _account(number: int, backend: Backend, run: Run) -> r.AgentRan:
    ending: r.RunEnding
    if run.obstacle:
        ending, text = "stopped", str(run.obstacle)
    elif run.ending.kind == "finished":
        ending, text = read_last_message(run.ending.text)
    else:
        ending, text = "failed", run.ending.text
    return r.AgentRan(number, backend.name, backend.model, ending, text, run.spend.calls, run.spend.cost_usd)


def _without_login(engine: Engine, backend: Backend, effects: Effects) -> tuple[Effects, str | None]:
    """Take back, and forget, the files that the login's tokens were copied into."""
    if not backend.login:
        return effects, None
    tokens = [secret.encode() for secret in backend.login.secrets]
    leaks = {}
    for change in effects.changes:
        if change.after and change.after.blob:
            content = engine.recorder.blobs.get(change.after.blob)
            if any(token in content for token in tokens):
                leaks[change] = change.after.blob
    if not leaks:
        return effects, None
    engine.executor.take_back(leaks)
    engine.recorder.store.journal.release(
        engine.job.stream, "it held a login's token", list(set(leaks.values()))
    )
    kept = tuple(change for change in effects.changes if change not in leaks)
    return replace(effects, changes=kept), f"{some(change.path for change in leaks)} held the login's token"


def _subject(run: r.AgentRan) -> str:
    return f"action-{run.action}"
