"""An agent CLI's only way to a model: the gateway holds the real key, and every call passes the governor.

The client gets a token that is worth nothing outside this gateway and dies with it. Replies are relayed
as they arrive and metered on the way. Retrying is left to the client, and each retry is reserved anew.
"""

import hmac
import json
import re
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self

import msgspec
from msgspec.structs import replace

from pactrun.core.errors import PactError, UsageError
from pactrun.core.text import one_line
from pactrun.journal import Journal
from pactrun.models.bodies import FRAMING_TOKENS, Body, Dialect, adapt, encode
from pactrun.models.bounds import bound, with_limit
from pactrun.models.call import ProviderError
from pactrun.models.caps import Demand
from pactrun.models.failures import Failure, explain
from pactrun.models.governor import Account, Governor
from pactrun.models.keys import find_endpoint, secret_values
from pactrun.models.listener import Client, UnixListener
from pactrun.models.prices import PriceBook
from pactrun.models.providers import GATEWAY_PROVIDERS, PROVIDERS, ROUTES, Wire
from pactrun.models.spender import Outgoing, Sent, Spender
from pactrun.models.upstream import Head, Part, Upstream
from pactrun.settings.sources import Settings

_COUNT_ROUTES: dict[Wire, str] = {
    "messages": "/messages/count_tokens",
    "responses": "/responses/input_tokens",
}
_COUNTED = {"model", "system", "instructions", "messages", "input", "tools", "tool_choice", "thinking"}
_COUNTED |= {"reasoning", "text", "output_config"}

_REQUEST_HEADERS = re.compile(r"accept|user-agent|anthropic-(version|beta)|openai-beta|x-app|originator")
_RESPONSE_HEADERS = re.compile(r"content-type|retry-after(-ms)?|x-should-retry|(x-)?request-id|.*ratelimit.*")
_USAGE_CHUNK = re.compile(rb'^data:(?=.*"choices": ?\[\])(?=.*"usage": ?\{).*\n(\r?\n)?', re.MULTILINE)


class Gateway:
    """Serves on `socket_path` while it is open. `notice` is called from its threads."""

    def __init__(
        self,
        journal: Journal,
        settings: Settings,
        account: Account,
        socket_path: Path,
        *,
        provider: str,
        notice: Callable[[str], None],
        model: str | None = None,
    ) -> None:
        """`model` is the provider's name for the one that the user was shown. Any other must have a price."""
        if provider not in GATEWAY_PROVIDERS:
            raise UsageError(
                f'An agent CLI cannot use "{provider}". Use one of {", ".join(GATEWAY_PROVIDERS)}.'
            )
        self.token = f"pact-step-{secrets.token_hex(24)}"
        self._endpoint = find_endpoint(settings, provider)
        self._settings = settings
        self._account = account
        self._approved = f"{provider}:{model}" if model else None
        self._socket_path = socket_path
        self._notice = notice
        self._governor = Governor(journal, settings)
        self._spender = Spender(self._governor, account, notice)
        self._prices = PriceBook(settings)
        self._lasting: PactError | None = None
        self._latest: PactError | None = None

    def __enter__(self) -> Self:
        self._upstream = Upstream(self._endpoint, secret_values(self._settings))
        self._listener = UnixListener(self._socket_path, self._serve)
        return self

    def __exit__(self, *_: object) -> None:
        """Calls still in flight are abandoned, and counted, before this returns."""
        self._listener.close()
        self._upstream.close()

    @property
    def refusal(self) -> PactError | None:
        """What stopped the client: a cap, no credit or a bad key, or else the failure of its last call."""
        return self._lasting or self._latest

    def _serve(self, client: Client) -> None:
        route = "/" + client.path.partition("?")[0].removeprefix("/").removeprefix("v1/")
        wires = PROVIDERS[self._endpoint.provider].gateway
        wire = next((wire for wire in wires if ROUTES[wire] == route), None)
        try:
            data = client.read_body()
            if not self._knows(client):
                _refuse(client, 401, "This is not the token of this step.")
            elif client.command == "POST" and wire:
                self._call(client, wire, _document(data))
            elif client.command == "POST" and route == _COUNT_ROUTES["messages"] and "messages" in wires:
                body = _document(data)
                bound("messages", body)  # What could not be sent is not counted either.
                client.answer(*self._count(client, "messages", body))
            else:
                _refuse(
                    client, 404, f"Pact does not forward {one_line(route, 80)} to {self._endpoint.provider}."
                )
        except UsageError as error:
            self._latest = ProviderError(str(error))
            self._notice(str(error))
            _refuse(client, 400, str(error))
        except PactError as error:
            self._lasting = error
            # Claude Code retries a 400, and Codex retries a 402.
            _refuse(client, 402 if wire == "messages" else 400, str(error))

    def _knows(self, client: Client) -> bool:
        offered = (client.headers.get("x-api-key", ""), client.headers.get("authorization", ""))
        tokens = (value.removeprefix("Bearer ").encode(errors="replace") for value in offered)
        return any(hmac.compare_digest(token, self.token.encode()) for token in tokens)

    def _call(self, client: Client, wire: Wire, body: Body) -> None:
        demand, dialect = self._demand(client, wire, body), Dialect()
        # Usage is always asked for. A client that did not ask may not expect a chunk with no choices.
        hide_usage = wire == "chat" and not (body.get("stream_options") or {}).get("include_usage")
        relay = partial(_relay, client, hide_usage)
        query = "?beta=true" if client.path.endswith("?beta=true") else ""
        while True:
            write = partial(with_limit, wire, body, endpoint=self._endpoint, dialect=dialect)
            outgoing = Outgoing(demand, wire, write, query, _asked(client))
            sent = self._spender.send(
                self._upstream, outgoing, tick=client.still_there, ended=self._remember, relay=relay
            )
            failure = sent.outcome.failure
            plainer = failure and adapt(dialect, sent.body, sent.reservation.max_output, failure)
            # The limit and the request for usage are the gateway's to adjust. A schema is the client's.
            if not plainer or "schema" in plainer.refused:
                break
            dialect, demand = plainer, replace(demand, max_output=plainer.max_output or demand.max_output)
        if failure:
            self._fail(client, sent.head, failure, demand.model)
        else:
            client.end()

    def _demand(self, client: Client, wire: Wire, body: Body) -> Demand:
        bounds = bound(wire, body)
        model = f"{self._endpoint.provider}:{bounds.name}"
        price = self._prices.price(model, self._upstream, client.still_there)
        if price is None and self._approved not in (None, model):
            raise UsageError(
                f"{one_line(model, 80)} has no price, and this step was approved for {self._approved}."
            )
        demand = Demand(
            model, price, bounds.input_tokens, bounds.max_output, bounds.min_output, bounds.long_cache
        )
        if wire not in _COUNT_ROUTES or self._governor.has_room(self._account, demand):
            return demand
        # A token for each byte is about four times too many, which would stop a long session with most of
        # its budget unspent. The provider's own count is free, and is documented as close, not exact.
        status, _, answer = self._count(client, wire, {k: v for k, v in body.items() if k in _COUNTED})
        with suppress(msgspec.DecodeError):
            counted = msgspec.json.decode(answer, type=_Count).input_tokens
            if status == 200 and counted > 0:
                margin = counted // 10 + FRAMING_TOKENS
                return replace(demand, input_tokens=min(counted + margin, demand.input_tokens))
        return demand

    def _count(self, client: Client, wire: Wire, body: Body) -> tuple[int, Mapping[str, str], bytes]:
        parts = list(
            self._upstream.send(_COUNT_ROUTES[wire], encode(body), client.still_there, _asked(client))
        )
        if not parts or not isinstance(parts[0], Head):
            return 502, *_error(502, f"{self._endpoint.base_url} gave no reply.")
        return parts[0].status, _told(parts[0]), b"".join(part for part in parts if isinstance(part, bytes))

    def _remember(self, sent: Sent) -> None:
        """A client may hang up as soon as it has the last event, so this cannot wait until `send` returns."""
        failure, model = sent.outcome.failure, sent.reservation.demand.model
        if failure is None:
            self._latest = sent.cut_short()
        elif failure.kind in ("credit", "key"):
            self._lasting = explain(failure, self._endpoint, model)
        # A client deals with a full context itself, by making its history shorter.
        elif failure.kind != "context" and (failure.body or not sent.abandoned):
            self._latest = explain(failure, self._endpoint, model)

    def _fail(self, client: Client, head: Head | None, failure: Failure, model: str) -> None:
        if client.answered:
            if failure.body:  # The provider's own error went by. A reply that was cut must look cut.
                client.end()
        elif failure.kind in ("credit", "key", "redirect"):
            raise explain(failure, self._endpoint, model)
        elif head:
            client.answer(head.status, _told(head), failure.body.encode())
        else:
            client.answer(502, *_error(502, str(explain(failure, self._endpoint, model))))


class _Count(msgspec.Struct):
    input_tokens: int


def _relay(client: Client, hide_usage: bool, part: Part) -> None:
    """A 200 is passed on as it arrives. An error is held back, since another dialect may mend it."""
    if isinstance(part, Head) and part.status == 200:
        client.begin(_told(part))
    elif isinstance(part, bytes) and client.answered:
        client.write(_USAGE_CHUNK.sub(b"", part) if hide_usage else part)


def _document(data: bytes) -> Body:
    try:
        body = json.loads(data)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise UsageError("The request is not a JSON object.")
    return body


def _asked(client: Client) -> dict[str, str]:
    return _only(_REQUEST_HEADERS, {name.lower(): value for name, value in client.headers.items()})


def _told(head: Head) -> dict[str, str]:
    return _only(_RESPONSE_HEADERS, head.headers)


def _only(names: re.Pattern[str], headers: Mapping[str, str]) -> dict[str, str]:
    return {
        k: v.strip() for k, v in headers.items() if names.fullmatch(k) and v.isascii() and v.isprintable()
    }


def _error(status: int, message: str) -> tuple[dict[str, str], bytes]:
    """An error that the clients of all three formats can read."""
    kinds = {401: "authentication_error", 402: "billing_error", 404: "not_found_error", 502: "api_error"}
    error = {"type": kinds.get(status, "invalid_request_error"), "message": message}
    return {"content-type": "application/json"}, encode({"type": "error", "error": error})


def _refuse(client: Client, status: int, message: str) -> None:
    if not client.answered:
        headers, body = _error(status, message)
        client.answer(status, headers | {"x-should-retry": "false"}, body)
