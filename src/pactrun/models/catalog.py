"""OpenRouter's own price list, kept for a day in PACT_HOME, and the prices of a model's hosts."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pactrun.core.errors import UsageError
from pactrun.models.keys import find_endpoint
from pactrun.models.rates import MILLION, Price
from pactrun.models.upstream import Upstream
from pactrun.settings.files import write_whole
from pactrun.settings.sources import Settings

CATALOG_VERSION = 1
_FRESH_FOR = timedelta(days=1)
_PATIENCE_SECONDS = 5


class _Catalog(Struct, frozen=True):
    v: int
    base_url: str
    fetched: datetime
    prices: dict[str, Price | None]


class _Listed(Struct, frozen=True):
    id: str
    pricing: Any = None


class _Listing(Struct, frozen=True):
    data: list[_Listed]


class _Host(Struct, frozen=True):
    pricing: Any = None


class _Hosts(Struct, frozen=True):
    endpoints: list[_Host]


class _HostListing(Struct, frozen=True):
    data: _Hosts


def listed_prices(settings: Settings) -> dict[str, Price | None]:
    """The last list that was fetched, however old. None is a price that OpenRouter calls unknown."""
    catalog = _cached(settings)
    return catalog.prices if catalog else {}


def refresh_prices(settings: Settings, upstream: Upstream, tick: Callable[[], None]) -> None:
    """Fetch the list unless the cached one is fresh. If that fails, the older prices still serve."""
    now = datetime.now(UTC)
    if (catalog := _cached(settings)) and now - catalog.fetched < _FRESH_FOR:
        return
    parts = upstream.send("/models", None, tick, patience=_PATIENCE_SECONDS)
    with suppress(msgspec.DecodeError, OSError):
        listing = msgspec.json.decode(b"".join(p for p in parts if isinstance(p, bytes)), type=_Listing)
        prices = {model.id: _price(model.pricing) for model in listing.data}
        catalog = _Catalog(CATALOG_VERSION, upstream.endpoint.base_url, now, prices)
        write_whole(_path(settings), msgspec.json.encode(catalog))


def host_prices(name: str, upstream: Upstream, tick: Callable[[], None]) -> tuple[Price, ...]:
    """What each host of a model charges. The list has one price, and OpenRouter may choose a dearer host."""
    route = f"/models/{quote(name, safe='/:')}/endpoints"
    parts = upstream.send(route, None, tick, patience=_PATIENCE_SECONDS)
    with suppress(msgspec.DecodeError):
        listing = msgspec.json.decode(b"".join(p for p in parts if isinstance(p, bytes)), type=_HostListing)
        return tuple(price for host in listing.data.endpoints if (price := _price(host.pricing)))
    return ()


def _cached(settings: Settings) -> _Catalog | None:
    try:
        catalog = msgspec.json.decode(_path(settings).read_bytes(), type=_Catalog)
        base_url = find_endpoint(settings, "openrouter").base_url
    except (OSError, msgspec.DecodeError, UsageError):
        return None
    return catalog if (catalog.v, catalog.base_url) == (CATALOG_VERSION, base_url) else None


def _path(settings: Settings) -> Path:
    return settings.home / "openrouter-prices.json"


def _price(pricing: Any) -> Price | None:
    try:
        # An override with no size, such as one for a time of day, may apply to any call.
        tiers = [
            (max(int(override.get("min_prompt_tokens", 0)) - 1, 0), _flat(pricing | override))
            for override in pricing.get("overrides") or ()
        ]
        return replace(_flat(pricing), tiers=tuple(sorted(tiers, key=lambda tier: tier[0])))
    except (ArithmeticError, AttributeError, KeyError, TypeError, ValueError):
        return None


def _flat(pricing: dict[str, Any]) -> Price:
    def per_million(name: str) -> Decimal:
        rate = Decimal(str(pricing[name]))
        if not rate.is_finite() or rate < 0:
            raise ValueError(f"{name} is unknown")
        return rate * MILLION

    def optional(name: str) -> Decimal | None:
        return None if pricing.get(name) is None else per_million(name)

    return Price(
        input=per_million("prompt"),
        output=max(per_million("completion"), optional("internal_reasoning") or Decimal(0)),
        cache_read=optional("input_cache_read"),
        cache_write=optional("input_cache_write"),
        cache_write_1h=optional("input_cache_write_1h"),
        per_call=(optional("request") or Decimal(0)) / MILLION,
    )
