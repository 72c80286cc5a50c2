"""What a call may take to the team service: the coordination record, and nothing that it was made from."""

from collections.abc import Iterable
from pathlib import Path
from typing import assert_never

from msgspec.structs import replace

from pactrun.board import protocol as p
from pactrun.core.digest import digest

NO_PATCH = "The patch is not on the team service."
_LONGEST_PROSE = 2000


class Discretion:
    def __init__(self, member: str, clone: str, top: Path, home: Path, secrets: Iterable[str]) -> None:
        """`clone` is random and stays on this machine, so a workspace's label cannot be guessed back."""
        self._member, self._clone, self._top = member, clone, str(top)
        self._here = self._label(self._top)
        private = {f"{top}/": "./", str(top): ".", f"{home}/": "~/", **dict.fromkeys(secrets, "[redacted]")}
        self._private = sorted(private.items(), key=lambda pair: -len(pair[0]))

    def record_of(self, call: p.Operation) -> p.Operation:
        """Every operation is named here, so a new one cannot travel until someone has decided how."""
        match call:
            case p.Join():
                return replace(
                    call, objective=self._said(call.objective), workspace=self._label(call.workspace)
                )
            case p.Refine():
                return replace(call, objective=call.objective and self._said(call.objective))
            case p.Observe():
                return replace(call, trials=tuple(map(_without_output, call.trials)))
            case p.Propose():
                return replace(call, summary=self._said(call.summary), patch=NO_PATCH)
            case p.Mark():
                return replace(call, summary=self._said(call.summary))
            case p.Attest():
                return replace(call, command=self._said(call.command), output="")
            case p.Require():
                return replace(call, text=self._said(call.text))
            case p.Resolve():
                return replace(call, reason=call.reason and self._said(call.reason))
            case p.Offer():
                remaining, check = (
                    tuple(map(self._said, call.remaining)),
                    call.check and self._said(call.check),
                )
                return replace(call, summary=self._said(call.summary), remaining=remaining, check=check)
            case p.Sync() | p.Leave() | p.Acquire() | p.Release() | p.Fetch() | p.Accept():
                return call
            case _:
                assert_never(call)

    def recognised(self, agent: p.Agent) -> p.Agent:
        """`agent`, with its real workspace if that is this very worktree."""
        return replace(agent, workspace=self._top) if agent.workspace == self._here else agent

    def _label(self, workspace: str) -> str:
        mark = digest(f"{self._clone} {workspace}".encode(errors="replace"))[:8]
        return f"{self._member}'s worktree {mark}"

    def _said(self, text: str) -> str:
        """Words that were written for peers, without the keys and paths that may have slipped in."""
        for private, public in self._private:
            if len(private) > 2:  # A home folder of "/" is not worth hiding.
                text = text.replace(private, public)
        return text[:_LONGEST_PROSE]


def _without_output(trial: p.Trial) -> p.Trial:
    """A finding's first line is Pact's own. Any others are what a test printed."""
    findings = tuple(replace(each, detail=each.detail.partition("\n")[0]) for each in trial.findings)
    return replace(trial, findings=findings)
