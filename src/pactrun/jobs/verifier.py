"""Asking the verifier, which sees the criteria and recorded evidence, and never the worker's own account."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, get_args

import msgspec

from pactrun.core.replies import InvalidReply, decode_reply, strict_object
from pactrun.core.text import clip
from pactrun.jobs import records as r
from pactrun.jobs.engine import Engine
from pactrun.jobs.evidence import dossier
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
    """Ask once. Either the plan is judged, or the reply was unusable and this is called again."""
    job, name = engine.job, engine.models["verifier"]
    tried = len(job.verifier_replies)
    try:
        if tried:
            last = job.verifier_replies[-1]
            if last.incomplete:
                raise InvalidReply("it was not complete")
            return engine.record(_judgement(job.plan_hash, last.model, engine.read(last.text)))
        complaint = ""
    except InvalidReply as invalid:
        complaint = f"\n\nYour last reply was rejected: {invalid}. Reply with one valid JSON object."
        if tried >= _MOST_REPLIES:
            reason = f"The verifier gave {tried} invalid replies (the last: {invalid})"
            return engine.record(r.Judged(job.plan_hash, "INCONCLUSIVE", reason, name))
    if name in AGENT_CLIS:
        from pactrun.jobs.outside import verifier as outside_verifier

        return outside_verifier.consult(engine, name, _request(engine, complaint, _ROOMS[0]))
    try:
        engine.consult(
            "verifier", map(partial(_request, engine, complaint), _ROOMS), f"verdict/{job.plan_hash}/{tried}"
        )
    except ContextTooLong:
        engine.record(
            r.Judged(job.plan_hash, "INCONCLUSIVE", "The evidence does not fit the verifier's context", name)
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
    return Request(messages, schema, "verdict", max_output=4_000)


def _judgement(plan_hash: str, model: str, text: str) -> r.Judged:
    reply = decode_reply(text, _Reply)
    verdicts: tuple[r.Verdict, ...] = ("CONTRADICTED", "INCONCLUSIVE", "CONFIRMED")
    if (stated := reply.verdict.strip().upper()) not in verdicts:
        raise InvalidReply(f'"verdict" is one of {", ".join(verdicts)}')
    try:
        findings = msgspec.convert(reply.findings, tuple[r.Finding, ...], strict=False)
    except msgspec.ValidationError:
        findings = ()
    # The whole is no better than its worst part.
    verdict = next(each for each in verdicts if each == stated or any(f.verdict == each for f in findings))
    confidence = None if reply.confidence is None else round(reply.confidence)
    return r.Judged(plan_hash, verdict, clip(reply.evidence, 4_000), model, confidence, findings)
