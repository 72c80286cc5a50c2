"""A job's calls to models, each journaled with its reply."""

import time
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, get_args

from pactrun.engine.recorder import Recorder
from pactrun.jobs import records as r
from pactrun.models.call import ContextTooLong, Request, Role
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

    def consult(self, role: Role, requests: Iterable[Request], key: str) -> None:
        """Journal a model's reply to the first of `requests` that fits its context.

        If the reply under `key` is already paid for, no model is asked.
        """
        began, self._waited = time.monotonic(), 0.0
        for request in requests:
            try:
                reply = self._caller.call(self.names[role], request, key=f"{self._job.id}/{key}")
                break
            except ContextTooLong as error:
                too_long = error
        else:
            raise too_long
        usage = reply.input_tokens, reply.output_tokens, reply.cost_usd
        seconds = round(time.monotonic() - began - self._waited, 3)
        text = self._recorder.text(reply.text)
        self._recorder.record(r.Replied(role, reply.model, text, *usage, reply.incomplete, seconds))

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
