"""What a job tells an agent at the start of an attempt."""

from pactrun.agents.assignment import Assignment
from pactrun.agents.builtin.planner import Result, Turn
from pactrun.agents.builtin.replies import Abilities
from pactrun.core.change import significant
from pactrun.core.text import clip, one_line, some
from pactrun.engine.engine import Engine
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.needs import hosts_of

_REMEMBERED_STEPS = 40


def assignment(engine: Engine) -> Assignment:
    job = engine.job
    index, step, progress = job.current
    return Assignment(
        job.contract,
        index,
        network=hosts_of(job.contract, step),
        earlier=tuple(
            _account(engine, earlier) for earlier in range(max(index - _REMEMBERED_STEPS, 0), index)
        ),
        notes=tuple(job.questions.notes),
        board=engine.board.context(),
        memories=progress.attempt.memories,
        granted=str(job.created.grants.get(index, "")),
        feedback=engine.recorder.read(progress.reopened[-1].feedback) if progress.reopened else "",
    )


def abilities(job: Job) -> Abilities:
    return Abilities(
        act=job.created.kind != "draft",
        delegate=not job.created.parent,
        browse=bool(hosts_of(job.contract, job.current[1])),
    )


def turns(engine: Engine) -> list[Turn]:
    """The built-in agent's attempt so far."""

    def result(record: r.Told | r.ActionFinished) -> Result:
        if isinstance(record, r.Told):
            return Result(True, engine.recorder.read(record.text))
        return Result(record.ok, engine.recorder.read(record.told), bool(record.effects.changes))

    offered = abilities(engine.job)
    return [
        Turn(
            reply.model,
            engine.recorder.read(reply.text),
            reply.incomplete,
            tuple(map(result, results)),
            offered,
        )
        for reply, results in engine.job.current[2].attempt.turns
    ]


def _account(engine: Engine, index: int) -> str:
    step, progress = engine.job.contract.steps[index], engine.job.work.steps[index]
    lines = [f"Step {index + 1} ({progress.state}): {one_line(step.title, 120)}"]
    if changed := [change.path for change in significant(engine.job.plan.of_step(index).values())]:
        lines.append(f"Changed: {some(changed, 12)}")
    if done := progress.finished:
        lines.append(
            clip(engine.recorder.read(done.ran.output), 1200) if done.ran else clip(done.summary, 2000)
        )
    return "\n".join(lines).strip()
