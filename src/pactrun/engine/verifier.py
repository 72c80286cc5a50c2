"""The call to the verifier: a model, or a fresh run of an agent CLI whose changes are discarded."""

from pactrun.core.text import one_line
from pactrun.engine.executor import Executor
from pactrun.engine.models import Models
from pactrun.evidence import verifier
from pactrun.jobs import records as r
from pactrun.models.call import ContextTooLong, Request
from pactrun.models.governor import Account
from pactrun.settings.config import AGENT_CLIS

_CLI_SECONDS = 10 * 60


def verify(executor: Executor, models: Models) -> r.Judged | None:
    """The verdict in the verifier's last reply. While it has given no usable one, ask it, and return None."""
    job, recorder, name = executor.job, executor.recorder, models.names["verifier"]
    move = verifier.next_move(job.proof.verifier_replies, recorder.read, job.plan.hash, name)
    if isinstance(move, r.Judged):
        return move
    requests = verifier.requests(job, recorder.blobs, recorder.scrub, move)
    if name in AGENT_CLIS:
        _consult_cli(executor, models.account, name, next(requests))
        return None
    try:
        models.consult("verifier", requests, f"verdict/{job.plan.hash}/{len(job.proof.verifier_replies)}")
    except ContextTooLong:
        reason = "The evidence does not fit the verifier's context"
        return r.Judged(job.plan.hash, "INCONCLUSIVE", reason, name)
    return None


def _consult_cli(executor: Executor, account: Account, name: str, request: Request) -> None:
    """Journal the CLI's last message as the verifier's reply."""
    from pactrun.agents.cli.run import CliRun
    from pactrun.engine.host.programs import run_program

    recorder = executor.recorder
    if executor.job.contract.terms.holdout:
        executor.stage.discard_work()  # What the checks left may quote the held-out tests.
    program = CliRun(recorder.settings, name, "\n\n".join(message.text for message in request.messages))
    timeout = min(executor.job.contract.terms.timeout or _CLI_SECONDS, _CLI_SECONDS)
    ran, ending, text, spend, obstacle = run_program(executor, account, program, step=None, timeout=timeout)
    executor.stage.discard()
    if obstacle:
        raise obstacle
    incomplete = None if ending == "done" else one_line(text)
    if incomplete:
        recorder.observer.notice(f"The verifier, {name}, {incomplete}")
    usage = spend.input_tokens, spend.output_tokens, spend.cost_usd
    recorder.record(r.Replied("verifier", name, recorder.text(text), *usage, incomplete, ran.seconds))
