"""Pact's own model calls: retried while that can help, and each reply recorded as it is paid for."""

import random
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial

from pactrun.core.text import duration
from pactrun.journal import Journal
from pactrun.models.bodies import Dialect, adapt, most_input_tokens, write_body
from pactrun.models.call import Reply, Request
from pactrun.models.caps import Demand
from pactrun.models.failures import Failure, explain, retry_delay
from pactrun.models.governor import Account, Governor
from pactrun.models.keys import find_endpoint, redact, secret_values
from pactrun.models.ledger import Recorded
from pactrun.models.prices import PriceBook
from pactrun.models.providers import PROVIDERS, split_model
from pactrun.models.spender import Outgoing, Sent, Spender
from pactrun.models.upstream import TICK_SECONDS, Upstream
from pactrun.settings.sources import Settings


class Caller:
    """`tick` runs several times a second during any wait, and may raise to abandon the call."""

    def __init__(
        self,
        journal: Journal,
        settings: Settings,
        account: Account,
        *,
        tick: Callable[[], None],
        notice: Callable[[str], None],
        waiting: Callable[[float], None] = lambda seconds: None,
    ) -> None:
        self._journal = journal
        self._settings = settings
        self._account = account
        self._tick = tick
        self._notice = notice
        self._waiting = waiting
        self._governor = Governor(journal, settings)
        self._spender = Spender(self._governor, account, notice)
        self._prices = PriceBook(settings)
        self._refused: dict[str, frozenset[str]] = {}

    def call(self, model: str, request: Request, *, key: str) -> Reply:
        """The reply recorded for this job under `key`. Only if there is none is the model asked."""
        while not (recorded := self._governor.ledger.recorded(self._account.job, key)):
            endpoint = find_endpoint(self._settings, split_model(model)[0])
            with closing(Upstream(endpoint, secret_values(self._settings))) as upstream:
                self._ask(upstream, model, request, key)
        call, reply = recorded
        text = self._journal.blobs.text(reply.blob)
        return Reply(call.model, text, call.input_tokens, call.output_tokens, call.cost_usd, reply.incomplete)

    def _ask(self, upstream: Upstream, model: str, request: Request, key: str) -> None:
        """Send the request until a reply to it is recorded, or raise."""
        endpoint, name = upstream.endpoint, split_model(model)[1]
        price = self._prices.price(model, upstream, self._tick)
        dialect = Dialect(self._refused.get(model, frozenset()))
        retries, may_wait = 0, self._settings.get("wait_for_reset") or 0.0
        while True:
            self._tick()
            write = partial(write_body, endpoint, name, request, dialect=dialect)
            wanted = dialect.max_output or request.max_output
            demand = Demand(model, price, most_input_tokens(write(wanted)), wanted)
            outgoing = Outgoing(demand, PROVIDERS[endpoint.provider].wire, write)
            keep = partial(self._keep, key, upstream.secrets)
            sent = self._spender.send(upstream, outgoing, tick=self._tick, ended=keep)
            if cap_reached := sent.cut_short():
                raise cap_reached
            if (failure := sent.outcome.failure) is None:
                self._refused[model] = dialect.refused
                return
            if plainer := adapt(dialect, sent.body, sent.reservation.max_output, failure):
                dialect = plainer
            elif (delay := retry_delay(failure, retries, may_wait)) is not None:
                self._pause(model, failure, delay)
                retries, may_wait = retries + 1, may_wait - delay
            else:
                raise explain(failure, endpoint, model)

    def _keep(self, key: str, secrets: Iterable[str], sent: Sent) -> Recorded | None:
        """The reply, unless there is none, or a higher cap would get a better one."""
        outcome = sent.outcome
        if outcome.ending is None or sent.cut_short():
            return None
        # The stream was redacted as it came, but a key can be spread over several events.
        text = redact(outcome.text.encode(errors="replace"), secrets)
        blob = self._journal.blobs.put(text, f"job/{self._account.job}")
        return Recorded(key, blob, None if outcome.ending == "complete" else outcome.ending)

    def _pause(self, model: str, failure: Failure, delay: float) -> None:
        self._notice(f"{model} gave no reply ({failure.summary}). Trying again in {duration(delay)}.")
        # Jobs that failed together should not come back together.
        delay += random.uniform(0, min(delay / 4, 1))
        self._waiting(delay)
        until = time.monotonic() + delay
        while (left := until - time.monotonic()) > 0:
            self._tick()
            time.sleep(min(left, TICK_SECONDS))
