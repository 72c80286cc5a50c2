"""How much output a call can be allowed under each cap. No I/O."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

from msgspec import Struct

from pactrun.core.text import dollars
from pactrun.models.call import CapReached
from pactrun.models.rates import Price


class Demand(Struct, frozen=True):
    """The bounds of one call."""

    model: str
    price: Price | None
    input_tokens: int
    """The most that the provider can count."""
    max_output: int
    min_output: int = 256
    """With less room than this, a reply is not worth its input."""
    long_cache: bool = False

    @property
    def least(self) -> int:
        return min(self.min_output, self.max_output)

    def worst_usd(self, output: int) -> Decimal:
        if self.price is None:
            return Decimal(0)
        fixed, each = self.price.worst(self.input_tokens, long_cache=self.long_cache)
        return fixed + each * output

    def worst_tokens(self, output: int) -> int:
        return 0 if self.price else self.input_tokens + output


class Cap(Struct, frozen=True):
    """One cap as it stands, in dollars or, for `tokens`, in tokens."""

    kind: Literal["job", "day", "tokens"]
    limit: Decimal
    counted: Decimal
    in_flight: Decimal
    """The part of `counted` that live calls hold, and will mostly give back."""
    remedy: str

    def allows(self, demand: Demand, *, patiently: bool = False) -> int:
        """The output that fits, now or once the live calls have given everything back."""
        left = self.limit - self.counted + (self.in_flight if patiently else 0)
        if self.kind == "tokens":
            fixed, each = Decimal(demand.worst_tokens(0)), Decimal(0 if demand.price else 1)
        elif demand.price:
            fixed, each = demand.price.worst(demand.input_tokens, long_cache=demand.long_cache)
        else:
            # OpenRouter reports a cost afterwards, so a cap that is used up can still stop the next call.
            return 0 if left <= 0 and demand.model.startswith("openrouter:") else demand.max_output
        if not each:
            return demand.max_output if not fixed or fixed <= left else 0
        return max(min(int((left - fixed) / each), demand.max_output), 0)

    def refusal(self, demand: Demand) -> CapReached:
        left = max(self.limit - self.counted, Decimal(0))
        if self.kind == "tokens":
            have, need = f"{left:,} tokens", f"{demand.worst_tokens(demand.least):,}"
        elif demand.price:
            have, need = dollars(left), dollars(demand.worst_usd(demand.least))
        else:
            return CapReached(f"{self._name} is used up. {self.remedy}", self.kind)
        return CapReached(
            f"{self._name} has {have} left, and a call to {demand.model} must reserve at least {need}."
            f" {self.remedy}",
            self.kind,
        )

    def cut_short(self, demand: Demand, output: int) -> CapReached:
        return CapReached(
            f"{self._name} left room for only {output:,} tokens from {demand.model},"
            f" and its reply needed more. {self.remedy}",
            self.kind,
        )

    @property
    def _name(self) -> str:
        if self.kind == "tokens":
            return f"The token cap of {self.limit:,} for unpriced models"
        owner = "The job's budget" if self.kind == "job" else "The daily cap"
        return f"{owner} of {dollars(self.limit)}"


def tightest(caps: Sequence[Cap], demand: Demand, *, patiently: bool = False) -> tuple[int, Cap]:
    """The output that fits under all of `caps`, and the first cap that allows no more."""
    allowed = [(cap.allows(demand, patiently=patiently), cap) for cap in caps]
    return min(allowed, key=lambda pair: pair[0])
