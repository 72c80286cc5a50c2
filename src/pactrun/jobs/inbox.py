"""A job's inbox: what people tell its agent while it works. Anyone may append, and its engine reads."""

from pactrun.core.errors import UsageError
from pactrun.core.record import Record
from pactrun.jobs.job import Job
from pactrun.jobs.store import Store

LONGEST_NOTE = 16_000


class Message(Record, frozen=True, tag="note.sent"):
    by: str
    text: str
    step: int | None
    """The step that was running."""


def post(store: Store, job_id: str, by: str, text: str) -> None:
    """The engine reads the inbox after each step, so a note that is accepted here is never too late."""
    require_note(text)
    with store.journal.transaction():
        job = store.load(job_id)
        if job.ended or job.concluded or not job.agent_steps_to_come():
            raise UsageError(_why_unheard(job))
        is_running = job.current[2].state == "running"
        store.journal.append(_stream(job), Message(by, text.strip(), job.work.cursor if is_running else None))


def unheard(store: Store, job: Job) -> list[Message]:
    return [event.decode(Message) for event in store.journal.read(_stream(job), after=job.questions.heard)]


def require_note(text: str) -> None:
    if not text.strip():
        raise UsageError("The note is empty. Say what the agent should know.")
    if len(text) > LONGEST_NOTE:
        raise UsageError(
            f"A note is at most {LONGEST_NOTE:,} characters. Put the rest in a file, and name it."
        )


def _stream(job: Job) -> str:
    """Sub-jobs hear what their parent is told."""
    return f"inbox/{job.created.parent or job.id}"


def _why_unheard(job: Job) -> str:
    if not any(step.kind == "agent" for step in job.contract.steps):
        return f"Job {job.id} has no agent step, so nobody would hear that."
    when = "now" if job.ended or job.question else "once it ends or waits"
    return f'No agent will run again in job {job.id}. To give feedback {when}: pact revise {job.id} "TEXT"'
