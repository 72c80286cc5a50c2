"""What a provider's error means, and whether trying again can help. No I/O."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from msgspec import Struct

from pactrun.core.errors import PactError
from pactrun.core.text import duration, one_line
from pactrun.models.call import ContextTooLong, ProviderError, ProviderRefusal
from pactrun.models.keys import Endpoint
from pactrun.models.providers import PROVIDERS

Kind = Literal["busy", "outage", "unreachable", "credit", "key", "model", "context", "redirect", "rejected"]
PASSING: tuple[Kind, ...] = ("busy", "outage", "unreachable")

_CREDIT = re.compile(
    r"insufficient_quota|enforced_spend_limit_reached|billing_error|billing_hard_limit"
    r"|credit balance is too low|API usage limits|key limit exceeded",
    re.IGNORECASE,
)
_CONTEXT = re.compile(
    r"context[ _](length|size|window|limit)|(prompt|input) is too long|request.too.large|input token count",
    re.IGNORECASE,
)
_NO_MODEL = re.compile(r"model_not_found|not a valid model|(unknown|invalid) model", re.IGNORECASE)
_STATUS_OF_TYPE = {"invalid_request_error": 400, "authentication_error": 401, "rate_limit_error": 429}
_STATUS_OF_TYPE |= {"rate_limit_exceeded": 429, "permission_error": 403, "invalid_prompt": 400}


class Failure(Struct, frozen=True):
    kind: Kind
    detail: str
    """The provider's own words, or what happened to the connection."""
    status: int | None = None
    body: str = ""
    reset_in: float | None = None
    """Seconds until the provider says that it will serve again."""

    @property
    def summary(self) -> str:
        detail = one_line(" ".join(self.detail.split()), 300).rstrip(".")
        return ": ".join(part for part in (self.status and f"HTTP {self.status}", detail) if part)


def classify(status: int, headers: Mapping[str, str], body: str, now: datetime) -> Failure:
    """The meaning of an error response. With status 200, `body` is an error found inside the reply."""
    error = _error_in(body)
    code = status if status != 200 else _status_of(error)
    kind: Kind
    if 300 <= code < 400:
        kind = "redirect"
    elif _CREDIT.search(body) or (code == 402 and "retry-after" not in headers):
        kind = "credit"
    elif code in (402, 429):
        # More tokens than a whole minute allows: no wait makes room for that.
        kind = "context" if "Request too large" in body else "busy"
    elif code == 401 or "API_KEY_INVALID" in body:
        kind = "key"
    elif code == 413 or _CONTEXT.search(body):
        kind = "context"
    elif code == 404 or _NO_MODEL.search(body):
        kind = "model"
    else:
        kind = "outage" if code in (408, 409) or (code >= 500 and code != 501) else "rejected"
    detail = error.get("message") if isinstance(error.get("message"), str) else body
    reset_in = _reset_in(headers, body, now) if kind in ("busy", "outage", "credit") else None
    return Failure(kind, str(detail), None if status == 200 else status, body, reset_in)


def explain(failure: Failure, endpoint: Endpoint, model: str) -> PactError:
    provider = PROVIDERS[endpoint.provider]
    name, said = endpoint.provider, f"({failure.summary})"
    reset = ""
    if failure.reset_in and (failure.kind == "credit" or failure.reset_in > 60):
        reset = f" It resets in {duration(failure.reset_in)}; set wait_for_reset to wait that long."
    match failure.kind:
        case "context":
            return ContextTooLong(f"The request is too long for {model} {said}.")
        case "credit":
            message = f"{name} is out of credit or quota {said}. Add credit or raise its limit.{reset}"
        case "busy":
            message = f"{name} is limiting the rate of calls {said}. Try again later.{reset}"
        case "key" if endpoint.key:
            message = f"{name} refused the key {said}. Check {endpoint.source}."
        case "key":
            variable = provider.key_variable or provider.url_variable
            message = f"{endpoint.base_url} wants a key {said}. Check {variable}."
        case "model":
            message = f"{endpoint.base_url} has no model {model} {said}. Check the name and the address."
        case "redirect":
            message = (
                f"{endpoint.base_url} redirects elsewhere (HTTP {failure.status}), and a key never follows."
                f" Set {provider.url_variable} to the final address."
            )
        case "rejected":
            message = f"{name} rejected the request for {model} {said}."
        case "outage" | "unreachable":
            message = f"{endpoint.base_url} gave no reply for {model} {said}. Try again later.{reset}"
    return (ProviderError if failure.kind in PASSING else ProviderRefusal)(
        message, failure.reset_in if reset else None
    )


def _error_in(body: str) -> dict[str, Any]:
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    if isinstance(document, list) and document:  # Gemini.
        document = document[0]
    error = document.get("error", document) if isinstance(document, dict) else None
    return error if isinstance(error, dict) else {"message": error}


def _status_of(error: Mapping[str, Any]) -> int:
    code = error.get("code")
    if re.fullmatch(r"[45][0-9][0-9]", str(code)):
        return int(str(code))
    return _STATUS_OF_TYPE.get(str(code)) or _STATUS_OF_TYPE.get(str(error.get("type")), 500)


def _reset_in(headers: Mapping[str, str], body: str, now: datetime) -> float | None:
    after, reset = headers.get("retry-after", "").strip(), headers.get("x-ratelimit-reset", "")
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", after):
        return float(after)
    with suppress(ValueError, TypeError):
        if after:
            return max((parsedate_to_datetime(after) - now).total_seconds(), 0)
        if re.fullmatch(r"[0-9]{13}", reset):  # OpenRouter: milliseconds since the epoch.
            return max(int(reset) / 1000 - now.timestamp(), 0)
        if found := re.search(r'"retryDelay": ?"([0-9.]{1,12})s"', body):  # Gemini.
            return float(found[1])
        if found := re.search(r"regain access on ([0-9-]{10}) at ([0-9:]{5}) UTC", body):  # Anthropic.
            moment = datetime.fromisoformat(f"{found[1]}T{found[2]}").replace(tzinfo=UTC)
            return max((moment - now).total_seconds(), 0)
    return None
