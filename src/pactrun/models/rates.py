"""What a number of tokens costs. No I/O."""

from decimal import Decimal

from msgspec import Struct

MILLION = 1_000_000


class Usage(Struct, frozen=True, omit_defaults=True):
    """What a provider says that a call used."""

    input_tokens: int
    """All of them: those read from the cache and written to it are included."""
    output_tokens: int
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    """The part of `cache_write` that is kept for an hour."""
    reported_usd: Decimal | None = None


class Price(Struct, frozen=True, omit_defaults=True):
    """USD per million tokens. A cache rate of None is the plain input rate."""

    input: Decimal
    output: Decimal
    cache_read: Decimal | None = None
    cache_write: Decimal | None = None
    cache_write_1h: Decimal | None = None
    per_call: Decimal = Decimal(0)
    tiers: tuple[tuple[int, "Price"], ...] = ()
    """Ascending. A call with more input tokens than a tier's number pays its price for every token."""
    hosts: tuple["Price", ...] = ()
    """Those of the hosts that a router may choose. They bound a call, whose real cost it then reports."""

    def estimate(self, input_tokens: int, output_tokens: int) -> Decimal:
        """What a call of this size costs without a cache."""
        return self.cost(Usage(input_tokens, output_tokens))

    def cost(self, usage: Usage) -> Decimal:
        price = self._reached(usage.input_tokens)[-1]
        read = price.input if price.cache_read is None else price.cache_read
        write = price.input if price.cache_write is None else price.cache_write
        write_1h = write if price.cache_write_1h is None else price.cache_write_1h
        total = (
            max(usage.input_tokens - usage.cache_read - usage.cache_write, 0) * price.input
            + usage.cache_read * read
            + max(usage.cache_write - usage.cache_write_1h, 0) * write
            + usage.cache_write_1h * write_1h
            + usage.output_tokens * price.output
        )
        return total / MILLION + price.per_call

    def worst(self, input_tokens: int, *, long_cache: bool = False) -> tuple[Decimal, Decimal]:
        """The most that up to `input_tokens` can cost, and the most that each output token can."""
        prices = [price for host in (self, *self.hosts) for price in host._reached(input_tokens)]
        rates = [rate for price in prices for rate in (price.input, price.cache_read, price.cache_write)]
        if long_cache:
            rates += [price.cache_write_1h for price in prices]
        dearest = max(rate for rate in rates if rate is not None)
        fixed = input_tokens * dearest / MILLION + max(price.per_call for price in prices)
        return fixed, max(price.output for price in prices) / MILLION

    def _reached(self, input_tokens: int) -> list["Price"]:
        return [self, *(price for above, price in self.tiers if input_tokens > above)]
