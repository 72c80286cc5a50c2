"""Where a model's price comes from: the user's config, OpenRouter's cached list, then genai-prices."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from pactrun.models.catalog import host_prices, listed_prices, refresh_prices
from pactrun.models.providers import split_model
from pactrun.models.rates import Price
from pactrun.models.upstream import Upstream
from pactrun.settings.sources import Settings

_CATALOG_NAMES = {"gemini": "google"}
# Default models that genai-prices lacks, each with an older one of the same input and output rates.
_PRICED_AS = {"anthropic:claude-sonnet-5-6": "claude-sonnet-5"}


class PriceBook:
    """Prices for calls that are about to be made: each is looked up once, from a fresh list."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._known: dict[str, Price | None] = {}

    def price(self, model: str, upstream: Upstream, tick: Callable[[], None]) -> Price | None:
        if model not in self._known:
            is_routed = upstream.endpoint.provider == "openrouter" and model not in _overrides(self._settings)
            if is_routed:
                refresh_prices(self._settings, upstream, tick)
            price, name = price_of(self._settings, model), split_model(model)[1]
            if is_routed and price and name in listed_prices(self._settings):
                price = replace(price, hosts=host_prices(name, upstream, tick))
            self._known[model] = price
        return self._known[model]


def price_of(settings: Settings, model: str) -> Price | None:
    """None means unpriced, which is not free. This never uses the network."""
    provider, name = split_model(model)
    if own := _overrides(settings).get(model):
        return Price(**own)
    if provider == "ollama":
        return None  # Most of its models run here for nothing, but its cloud models look the same.
    if provider == "openrouter" and name in (listed := listed_prices(settings)):
        return listed[name]
    catalog = _CATALOG_NAMES.get(provider, provider)
    price = _published(catalog, name)
    return _published(catalog, _PRICED_AS[model]) if price is None and model in _PRICED_AS else price


def _overrides(settings: Settings) -> dict[str, Any]:
    return settings.get("prices") or {}


def _published(provider: str, name: str) -> Price | None:
    import genai_prices
    from genai_prices.types import TieredPrices

    try:
        # Without `provider_id` a name is matched against every provider's models.
        rates = genai_prices.calc_price(genai_prices.Usage(), name, provider_id=provider).model_price
    except LookupError:
        return None
    if rates.input_mtok is None or rates.output_mtok is None:
        return Price(Decimal(0), Decimal(0)) if name.endswith(":free") else None

    def rate(unit: str, above: int) -> Any:
        value = getattr(rates, unit)
        if not isinstance(value, TieredPrices):
            return value
        return [value.base, *(tier.price for tier in value.tiers if tier.start <= above)][-1]

    def price(above: int, tiers: tuple[tuple[int, Price], ...] = ()) -> Price:
        return Price(
            input=rate("input_mtok", above),
            output=max(rate("output_mtok", above), rate("output_reasoning_mtok", above) or Decimal(0)),
            cache_read=rate("cache_read_mtok", above),
            cache_write=rate("cache_write_mtok", above),
            cache_write_1h=rate("cache_write_1h_mtok", above),
            per_call=(rate("requests_kcount", above) or Decimal(0)) / 1000,
            tiers=tiers,
        )

    tiered = [value for value in vars(rates).values() if isinstance(value, TieredPrices)]
    cliffs = sorted({tier.start for value in tiered for tier in value.tiers})
    return price(-1, tuple((cliff, price(cliff)) for cliff in cliffs))
