"""Asking the verifier, which sees the criteria and recorded evidence, and never the worker's own account."""

from pathlib import Path
from typing import Annotated, Any, get_args

import msgspec

from pactrun.core.replies import InvalidReply, decode_reply, strict_object
from pactrun.core.text import clip
from pactrun.engine.dossier import dossier
from pactrun.engine.engine import Engine
from pactrun.jobs import records as r
from pactrun.models.call import ContextTooLong, Message, Request
from pactrun.settings.config import AGENT_CLIS

_ROOMS = (120_000, 40_000, 12_000, 4_000)
_MOST_REPLIES = 3


class _Reply(msgspec.Struct, frozen=True):
    verdict: str
    evidence: str = ""
    confidence: Annotated[float, msgspec.Meta(ge=0, le=100)] | None = None
    findings: Any = ()


def verify(engine: Engine) -> None:
    """Judge the plan by the verifier's last reply. While it has given no usable one, ask it."""
    job = engine.job
    if not job.proof.verifier_replies:
        _ask(engine, complaint="")
        return
    try:
        judged = _judgement(engine, job.proof.verifier_replies[-1])
    except InvalidReply as invalid:
        tried = len(job.proof.verifier_replies)
        if tried < _MOST_REPLIES:
            _ask(engine, f"\n\nYour last reply was rejected: {invalid}. Reply with one valid JSON object.")
        else:
            _give_up(engine, f"The verifier gave {tried} invalid replies (the last: {invalid})")
    else:
        engine.recorder.record(judged)


def _ask(engine: Engine, complaint: str) -> None:
    job, name = engine.job, engine.models.names["verifier"]
    requests = (_request(engine, complaint, room) for room in _ROOMS)
    if name in AGENT_CLIS:
        from pactrun.engine.outside.verifier import consult

        consult(engine, name, next(requests))
        return
    try:
        engine.models.consult(
            "verifier", requests, f"verdict/{job.plan.hash}/{len(job.proof.verifier_replies)}"
        )
    except ContextTooLong:
        _give_up(engine, "The evidence does not fit the verifier's context")


def _give_up(engine: Engine, reason: str) -> None:
    engine.recorder.record(
        r.Judged(engine.job.plan.hash, "INCONCLUSIVE", reason, engine.models.names["verifier"])
    )


def _request(engine: Engine, complaint: str, room: int) -> Request:
    text, verdict = {"type": "string"}, {"type": "string", "enum": list(get_args(r.Verdict))}
    finding = strict_object(criterion={"type": "integer"}, evidence=text, verdict=verdict)
    # Evidence comes before the verdict, so that the model has looked before it says.
    schema = strict_object(
        evidence=text,
        findings={"type": "array", "items": finding},
        verdict=verdict,
        confidence={"type": "integer"},
    )
    instructions = Path(__file__).with_name("verifier.md").read_text("utf-8")
    messages = Message("system", instructions), Message("user", dossier(engine, room) + complaint)
    timeout = engine.job.contract.terms.timeout  # One that suits a quick command is too short for any model.
    return Request(messages, schema, "verdict", timeout=timeout and max(timeout, 30))


def _judgement(engine: Engine, replied: r.Replied) -> r.Judged:
    if replied.incomplete:
        raise InvalidReply("it was not complete")
    reply = decode_reply(engine.recorder.read(replied.text), _Reply)
    verdicts: tuple[r.Verdict, ...] = ("CONTRADICTED", "INCONCLUSIVE", "CONFIRMED")
    stated = reply.verdict.strip().upper()
    if stated not in verdicts:
        raise InvalidReply(f'"verdict" is one of {", ".join(verdicts)}')
    try:
        findings = msgspec.convert(reply.findings, tuple[r.Finding, ...], strict=False)
    except msgspec.ValidationError:
        findings = ()
    # The whole is no better than its worst part.
    verdict = next(each for each in verdicts if each == stated or any(f.verdict == each for f in findings))
    confidence = None if reply.confidence is None else round(reply.confidence)
    evidence = clip(reply.evidence, 4_000)
    return r.Judged(engine.job.plan.hash, verdict, evidence, replied.model, confidence, findings)
