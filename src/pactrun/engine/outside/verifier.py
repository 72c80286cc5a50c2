"""A fresh run of an agent CLI as the verifier. It sees the dossier and the stage, and changes neither."""

from pactrun.core.text import one_line
from pactrun.engine.engine import Engine
from pactrun.engine.outside.run import ready_backend, run_outside
from pactrun.jobs import records as r
from pactrun.models.call import Request

_SECONDS = 10 * 60


def consult(engine: Engine, name: str, request: Request) -> None:
    """Journal the CLI's last message as the verifier's reply."""
    backend = ready_backend(engine, name)
    task = "\n\n".join(message.text for message in request.messages)
    timeout = min(engine.job.contract.terms.timeout or _SECONDS, _SECONDS)
    ran, ending, spend, obstacle = run_outside(engine, backend, task, step=None, timeout=timeout)
    engine.executor.stage.discard()
    if obstacle:
        raise obstacle
    incomplete = None if ending.kind == "finished" else one_line(ending.text)
    if incomplete:
        engine.recorder.observer.notice(f"The verifier, {name}, {incomplete}")
    usage = spend.input_tokens, spend.output_tokens, spend.cost_usd
    engine.recorder.record(
        r.Replied("verifier", name, engine.recorder.text(ending.text), *usage, incomplete, ran.seconds)
    )
