"""What an agent is told about its step, whichever backend it is."""

from collections.abc import Sequence

from msgspec import Struct

from pactrun.contract.model import Contract, Criterion
from pactrun.core.text import clip, one_line

_OUTLINE_REACH = 15


class Assignment(Struct, frozen=True):
    contract: Contract
    step: int
    network: tuple[str, ...] = ()
    earlier: tuple[str, ...] = ()
    """What each earlier step did and learned."""
    changed: tuple[str, ...] = ()
    """The paths that this step has changed so far."""
    memories: tuple[str, ...] = ()
    granted: str = ""
    """For a skill, all that it may do."""
    board: str = ""
    """What other agents have in flight."""
    feedback: str = ""
    """Why the last attempt was not accepted, and what it had changed."""

    @property
    def asks_a_question(self) -> bool:
        return self.contract.steps[self.step].asks_a_question

    def text(self, room: int, notes: Sequence[str]) -> str:
        """About `room` characters, with the user's `notes`. What all steps share is first, to be cached."""
        contract, step = self.contract, self.contract.steps[self.step]
        share = self._share(room)
        siblings = (f"## {one_line(each.path)}\n{clip(each.text, share)}" for each in contract.siblings)
        several = len(contract.steps) > 1
        sections = {
            "Contract": contract.title if contract.title != step.title else "",
            "Context": clip(contract.context, share),
            "Files that go with the contract": "\n\n".join(siblings),
            "Facts that the user wants you to know": "\n".join(f"- {fact}" for fact in self.memories),
            "Limits": self._limits(),
            "Done when": _listed(contract.criteria),
            "All steps": self._outline() if several else "",
            "What earlier steps did": _most_recent(self.earlier, room // 6),
            "Notes from the user": "\n".join(f"- {note}" for note in notes),
            "Other agents (for your information; it does not widen your task)": clip(self.board, room // 8),
            "Your last attempt was not accepted": clip(self.feedback, room // 4),
            f"Your task: step {self.step + 1} only" if several else "Your task": clip(step.text, share),
            "This step is done when": _listed(step.criteria),
        }
        return "\n\n".join(f"# {title}\n{body.strip()}" for title, body in sections.items() if body.strip())

    def cut(self, room: int) -> list[str]:
        """The parts of the contract that `text` cannot hold whole."""
        return [name for name, text in self._parts().items() if len(text) > self._share(room)]

    def _share(self, room: int) -> int:
        return fair_share([len(text) for text in self._parts().values()], room)

    def _parts(self) -> dict[str, str]:
        contract = self.contract
        own = {
            "the contract's context": contract.context,
            f"step {self.step + 1}": contract.steps[self.step].text,
        }
        return own | {each.path: each.text for each in contract.siblings}

    def _limits(self) -> str:
        scope, services = self.contract.scope, self.contract.terms.services
        lines = [
            f"Change only: {', '.join(scope.write)}" if scope.write else "",
            f"Never change: {', '.join(scope.never)}" if scope.never else "",
            f"The network reaches only: {', '.join(self.network)}" if self.network else "",
            "`packages` means the package registries. Add a dependency with its package manager, so that the"
            " manifest and the lock file name it. What you only install does not reach the checks."
            if "packages" in self.network
            else "",
            "Do not edit the plan's own file, not even to tick its boxes. Pact keeps track of what is done."
            if any(step.boxes for step in self.contract.steps)
            else "",
            f"Running beside each command: {'; '.join(services)}" if services else "",
            f"Use only the following, or the job fails. {self.granted}" if self.granted else "",
        ]
        return "\n".join(filter(None, lines))

    def _outline(self) -> str:
        numbered = list(enumerate(self.contract.steps, 1))
        near = numbered[max(self.step - _OUTLINE_REACH, 0) : self.step + _OUTLINE_REACH]
        return "\n".join(f"{number}. {one_line(step.title, 120)}" for number, step in near)


def fair_share(sizes: Sequence[int], room: int) -> int:
    """The length to cut the longest texts to, so that all fit in `room`."""
    for done, size in enumerate(sorted(sizes)):
        if size > (share := room // (len(sizes) - done)):
            return max(share, 200)
        room -= size
    return max(sizes)


def _listed(criteria: tuple[Criterion, ...]) -> str:
    def asked(check: Criterion) -> str:
        return "has no new failures" if check.tolerant else f"exits {check.exits}"

    return "\n".join(
        f"- `{each.command}` {asked(each)}" if each.command else f"- {each.text}" for each in criteria
    )


def _most_recent(records: tuple[str, ...], room: int) -> str:
    kept: list[str] = []
    for record in reversed(records):
        kept.insert(0, clip(record, max(room // 4, 200)))
        room -= len(kept[0])
        if room <= 0:
            break
    left_out = len(records) - len(kept)
    return "\n\n".join(([f"({left_out} earlier ones are left out)"] if left_out else []) + kept)
