"""What one run of a check showed about its tests. A job stores this, so it is a stored format."""

from collections.abc import Callable, Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

Status = Literal["unreached", "skipped", "passed", "unloaded", "failed"]
"""`unreached`: the runner meant to run it. `unloaded`: a file or package that could not be loaded."""

_WEIGHT: dict[Status, int] = {"unreached": 0, "skipped": 1, "passed": 2, "unloaded": 3, "failed": 4}


def shortened(why: str) -> str:
    """Cut between words: half of one may be half a secret, which nothing would recognise."""
    return why if len(why) <= 4000 else "".join(why[:4000].rsplit(None, 1)[:-1])


class Result(Struct, frozen=True, array_like=True):
    status: Status
    file: str = ""
    """From the project's folder, if the runner says."""
    why: str = ""
    """What a failure said, or the file that a skip came from."""


class Report(Struct, frozen=True):
    tests: dict[str, Result] = {}
    cut_short: bool = False
    """A runner started, and never got to its end."""
    silenced: bool = False
    """The canary was not reported as failed."""
    rewrote: tuple[str, ...] = ()
    """Test files that the check changed while it ran."""
    packages: tuple[str, ...] = ()
    """Those that `go test` went through."""
    other_failed: bool = False
    """A command that is no runner failed, after the tests."""

    @classmethod
    def of(
        cls, results: Iterable[tuple[str, Result]], *, cut_short: bool = False, silenced: bool = False
    ) -> "Report":
        """Of several results under one name, the worst counts."""
        tests: dict[str, Result] = {}
        for name, result in results:
            if name not in tests or _WEIGHT[result.status] > _WEIGHT[tests[name].status]:
                tests[name] = result
        return cls(tests, cut_short, silenced)

    @classmethod
    def joined(cls, reports: "list[Report]") -> "Report":
        return cls.of(
            (each for report in reports for each in report.tests.items()),
            cut_short=any(report.cut_short for report in reports),
            silenced=any(report.silenced for report in reports),
        )

    def with_text(self, rewrite: Callable[[str], str]) -> "Report":
        """The same, with each name and message rewritten: in one piece, since there can be many."""
        texts = [text.replace("\0", " ") for name, each in self.tests.items() for text in (name, each.why)]
        if (rewritten := rewrite(whole := "\0".join(texts))) == whole:
            return self
        if len(parts := rewritten.split("\0")) != len(texts):
            parts = list(map(rewrite, texts))
        results = zip(parts[::2], parts[1::2], self.tests.values(), strict=True)
        return replace(
            self, tests=Report.of((name, replace(each, why=why)) for name, why, each in results).tests
        )

    def named(self, *statuses: Status) -> list[str]:
        return [name for name, result in self.tests.items() if result.status in statuses]

    @property
    def failed(self) -> list[str]:
        return self.named("failed", "unloaded")

    @property
    def ended_early(self) -> bool:
        return self.cut_short or bool(self.named("unreached"))
