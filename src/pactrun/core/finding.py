"""What is wrong when lines of unmerged work are merged. The board finds it, and a job's receipt keeps it."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from pactrun.core.text import one_line

Kind = Literal["conflict", "break", "test", "inconclusive", "dependency", "overlap"]
_AGAIN = "//"
"""No path in a repository has this."""


class Finding(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    between: tuple[str, str]
    path: str | None
    symbol: str | None
    detail: str
    sites: tuple[str, ...] = ()
    """Each thing that is wrong, such as a broken use: see `numbered`. A dismissal covers only these."""
    among: tuple[str, ...] = ()
    """Every line of work, where one finding stands for those of several pairs."""

    @property
    def parties(self) -> tuple[str, ...]:
        return self.among or self.between

    @property
    def needs_action(self) -> bool:
        return self.kind in ("conflict", "break", "test")

    @property
    def place(self) -> str:
        return "::".join(filter(None, (self.path, self.symbol)))

    @property
    def files(self) -> set[str | None]:
        """Where it has to be mended."""
        return (
            {each.partition(_AGAIN)[0] for each in self.sites} if self.symbol and self.sites else {self.path}
        )

    @property
    def key(self) -> str:
        """The same for as long as it is the same trouble, however the lines move."""
        return f"{self.kind} {' '.join(sorted(self.between))} {self.place}"


def numbered(sites: Iterable[str]) -> tuple[str, ...]:
    """A second use in `a.py` is `a.py//2`. So it is a site of its own, and stays that however lines move."""
    return tuple(
        f"{site}{_AGAIN}{nth}" if nth > 1 else site
        for site, times in Counter(sites).items()
        for nth in range(1, times + 1)
    )


def in_words(finding: Finding) -> str:
    where = f" in {finding.place}" if finding.place else ""
    return one_line(
        " ".join(f"{finding.kind}{where}, between {' and '.join(finding.parties)}: {finding.detail}".split()),
        600,
    )
