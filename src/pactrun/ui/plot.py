"""The geometry of the plot of spend."""

import math
from decimal import Decimal
from typing import NamedTuple

from pactrun.models.daily_spend import Amount, Day, sum_of

COLOURS = 5
"""The last colour is for all the remaining models."""


class Block(NamedTuple):
    """A part of a bar, in percent of the plot's height from its top."""

    model: str | None
    usd: Decimal
    top: float
    height: float


class Plot:
    def __init__(self, days: list[Day], cap: Decimal) -> None:
        self.days, self.cap = days, cap
        self.total = sum_of(day.total for day in days)
        names = sorted({model for day in days for model in day.by_model})
        totals = {name: sum_of(day.by_model.get(name, Amount()) for day in days) for name in names}
        self.models = dict(sorted(totals.items(), key=lambda pair: -pair[1].known_usd))
        self.colours = {model: min(rank, COLOURS - 1) for rank, model in enumerate(self.models)}
        highest = max(cap, *(day.total.counted_usd for day in days), Decimal("0.01"))
        unit = Decimal(10) ** (highest / 4).adjusted()
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times * 5 >= highest)
        self.ticks = [step * number for number in range(math.ceil(highest / step) + 1)]

    def level(self, usd: Decimal) -> float:
        return round(float(100 - 100 * usd / self.ticks[-1]), 2)

    def blocks(self, day: Day) -> list[Block]:
        parts = [(model, day.by_model[model].known_usd) for model in self.models if model in day.by_model]
        blocks, below = [], Decimal(0)
        for model, usd in (*parts, (None, day.total.held_usd)):
            if usd:
                top = self.level(below + usd)
                blocks.append(Block(model, usd, top, round(max(self.level(below) - top, 0.5), 2)))
                below += usd
        return blocks
