"""What a call may take to the team service: the coordination record, and nothing that it was made from."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import assert_never

from msgspec.structs import replace

from pactrun.board import protocol as p
from pactrun.board.footprint import Footprint
from pactrun.board.surfaces import canonical
from pactrun.core.digest import digest

_NO_PATCH = "The patch is not on the team service."


class PrivacyFilter:
    def __init__(self, member: str, clone: str, top: Path, home: Path, secrets: Iterable[str]) -> None:
        """`clone` is random and stays on this machine, so a workspace's label cannot be guessed back."""
        self._member, self._clone, self._top = member, clone, str(top)
        self._here = self._label(self._top)
        self._secrets = sorted(secrets, key=len, reverse=True)
        # Only the whole folder, at the start of a path: /app is in neither tests/app nor /application.
        self._folders = [
            (re.compile(rf"(?:(?<![\w.~-])|(?<=\s-\w)){re.escape(str(folder))}(?!\.?[\w-])"), short)
            for folder, short in ((top, "."), (home, "~"))
            if folder.name
        ]

    def record_of(self, call: p.Operation) -> p.Operation:
        """Every operation is named here, so a new one cannot travel until someone has decided how."""
        match call:
            case p.Join():
                return replace(
                    call,
                    objective=self._said(call.objective),
                    workspace=self._label(call.workspace),
                    changes=self._surfaces(call.changes),
                    relies=self._surfaces(call.relies),
                )
            case p.Refine():
                return replace(
                    call,
                    objective=call.objective and self._said(call.objective),
                    changes=call.changes and self._surfaces(call.changes),
                    relies=call.relies and self._surfaces(call.relies),
                )
            case p.Acquire() | p.Release() | p.Revoke() | p.Mute():
                return replace(call, surfaces=self._surfaces(call.surfaces))
            case p.Observe():
                trials = tuple(map(_without_output, call.trials))
                return replace(call, trials=trials, footprint=_without_literals(call.footprint))
            case p.Report():
                trials = tuple(map(_without_output, call.trials))
                return replace(
                    call, trials=trials, footprint=call.footprint and _without_literals(call.footprint)
                )
            case p.Propose():
                return replace(call, summary=self._said(call.summary), patch=_NO_PATCH)
            case p.Mark():
                return replace(call, summary=self._said(call.summary))
            case p.Attest():
                return replace(call, command=self._said(call.command), output="")
            case p.Require():
                return replace(call, text=self._said(call.text))
            case p.Resolve():
                return replace(call, reason=call.reason and self._said(call.reason))
            case p.Offer():
                return replace(
                    call,
                    summary=self._said(call.summary),
                    surfaces=self._surfaces(call.surfaces),
                    remaining=tuple(map(self._said, call.remaining)),
                    check=call.check and self._said(call.check),
                )
            case p.Sync() | p.Leave() | p.Fetch() | p.Accept() | p.Evict():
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
        text = self._without_secrets(text)
        for folder, short in self._folders:
            text = folder.sub(short, text)
        return text[: p.LONGEST_PROSE]

    def _surfaces(self, surfaces: tuple[str, ...]) -> tuple[str, ...]:
        """An absolute path is refused here: the service would refuse it only once it had travelled."""
        return canonical(tuple(map(self._without_secrets, surfaces)))

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[redacted]")
        return text


def _without_literals(footprint: Footprint) -> Footprint:
    return replace(footprint, claims=tuple(replace(each, name="") for each in footprint.claims))


def _without_output(trial: p.TrialMerge) -> p.TrialMerge:
    """A finding's first line is Pact's own. Any others are what a command printed, or quote the source."""
    findings = tuple(replace(each, detail=each.detail.partition("\n")[0]) for each in trial.findings)
    return replace(trial, findings=findings)
