"""A job's calls to models, each journaled with its reply."""

import time
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, cast, get_args

import msgspec
from msgspec.structs import replace

from pactrun.core.text import one_line
from pactrun.engine.recorder import Recorder
from pactrun.jobs import records as r
from pactrun.jobs.cut_texts import cut_texts
from pactrun.jobs.needs import effort_of, model_of
from pactrun.models.call import ContextTooLong, Effort, Request, Role
from pactrun.models.governor import Account

if TYPE_CHECKING:
    from pactrun.models.caller import Caller


class Models:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._job = recorder, recorder.job
        self._waited = 0.0

    @cached_property
    def names(self) -> dict[Role, str]:
        """Those that the job began with, unless the user has named others since."""
        named = {role: name for role in get_args(Role) if (name := self._recorder.settings.get(role))}
        return self._job.created.models | named

    @property
    def account(self) -> Account:
        return Account(self._job.created.parent or self._job.id, self._job.questions.budget)

    def think(self, request: Request, key: str, briefing: r.Briefing, struggle: str | None) -> None:
        """Journal the reply of the current step's model. A model that the terms name is never replaced."""
        contract, step = self._job.contract, self._job.current[1]
        request = replace(request, effort=cast("Effort | None", effort_of(contract, step)))
        role: Role = "planner"
        if not (model := model_of(contract, step)):
            role = "escalation" if self._escalates(struggle) else "planner"
            model = self.names[role]
        self._ask(role, model, request, key, briefing)

    def consult(self, role: Role, requests: Iterable[Request], key: str) -> None:
        """Journal a model's reply to the first of `requests` that fits its context."""
        for request in requests:
            try:
                return self._ask(role, self.names[role], request, key)
            except ContextTooLong as error:
                too_long = error
        raise too_long

    def _escalates(self, struggle: str | None) -> bool:
        stronger, progress = self.names.get("escalation"), self._job.current[2]
        if struggle and stronger and stronger != self.names["planner"] and not progress.escalated:
            self._recorder.record(r.Escalated(stronger, struggle))
        return self._job.current[2].escalated is not None

    def _ask(
        self, role: Role, model: str, request: Request, key: str, briefing: r.Briefing | None = None
    ) -> None:
        """If the reply under `key` is already paid for, no model is asked."""
        recorder, key = self._recorder, f"{self._job.id}/{key}"
        began, self._waited = time.monotonic(), 0.0
        if not (reply := self._caller.recorded(key)):
            reply = self._caller.call(model, request, key=key)
        elif briefing:
            briefing = replace(briefing, notes=(), board=None)  # They may have come after it was written.
        for name in self._newly_cut(briefing):
            recorder.observer.notice(f"{model} was given only part of {one_line(name)}.")
        calls = (r.ToolCalled(call.id, call.name, recorder.text(call.arguments)) for call in reply.tool_calls)
        replied = r.Replied(
            role,
            reply.model,
            recorder.text(reply.text),
            reply.input_tokens,
            reply.output_tokens,
            reply.cost_usd,
            reply.incomplete,
            round(time.monotonic() - began - self._waited, 3),
            tool_calls=tuple(calls),
            thinking=recorder.text(msgspec.json.encode(reply.thinking)) if reply.thinking else None,
            briefing=briefing,
        )
        recorder.record(replied)

    def _newly_cut(self, briefing: r.Briefing | None) -> list[str]:
        known = cut_texts(self._job.work.replies)
        return [name for name in briefing.cut if name not in known] if briefing else []

    @cached_property
    def _caller(self) -> "Caller":
        from pactrun.models.caller import Caller

        recorder = self._recorder

        def excuse(seconds: float) -> None:
            """Waiting for a provider is not the step's time."""
            recorder.deadline += seconds
            self._waited += seconds

        return Caller(
            recorder.store.journal,
            recorder.settings,
            self.account,
            tick=recorder.tick,
            notice=recorder.observer.notice,
            waiting=excuse,
        )
