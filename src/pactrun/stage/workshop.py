"""A sandbox and a stage that work together on this machine, for this project."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from pactrun.core.change import Entry
from pactrun.core.errors import Unavailable
from pactrun.core.scope import Scope
from pactrun.core.text import one_line
from pactrun.git.config import personal_config
from pactrun.journal import Blobs
from pactrun.sandbox.access import build_policy
from pactrun.sandbox.gaps import gaps
from pactrun.sandbox.launchers import MOUNTING
from pactrun.sandbox.orphans import end_orphans
from pactrun.sandbox.policy import Command, Folder, Limits
from pactrun.sandbox.process import Outcome, Sandbox, Watcher
from pactrun.settings.sources import Settings
from pactrun.stage.census import take_census
from pactrun.stage.stage import Stage
from pactrun.stage.survey import choose

if TYPE_CHECKING:
    from pactrun.stage.mirror import Mirror

_OUT = ".pact-out"
_TOOL_SECONDS = 600


class Needs(Struct, frozen=True):
    """What a job asks of its sandbox."""

    scope: Scope
    read: Sequence[str]
    env: Mapping[str, str]
    secrets: frozenset[str]
    """Values to keep out of the evidence."""
    limits: Limits
    revision: str | None = None
    """The commit to start from, in place of the working tree."""
    network: Sequence[str] = ()
    """Every host that a step will name. It opens nothing; it only completes the gaps."""
    under: Path | None = None
    """The folder of another stage, which this one starts from. That one must hold still meanwhile."""


class Confinement(Struct, frozen=True):
    """What a job got, for the permission table and the receipt."""

    mechanism: str
    stage: str
    gaps: tuple[str, ...] = ()
    """Guarantees that this machine cannot give, each with what would close it."""


class Workshop:
    """A stage, and the sandbox that runs commands in it."""

    def __init__(
        self, settings: Settings, folder: Path, needs: Needs, blobs: Blobs, holder: str, journaled: int
    ) -> None:
        project, kit = settings.project, folder / "kit"
        end_orphans(str(kit))
        git_config = personal_config(project.root)
        census, *of_others = (take_census(root, settings.home) for root in (str(project.top), *needs.read))
        masked = [path for each in (census, *of_others) for path in each.secrets]
        policy = build_policy(
            settings,
            kit,
            read=needs.read,
            env=needs.env,
            masked=masked,
            git_config=git_config,
            limits=needs.limits,
            revision=needs.revision,
        )
        mechanism, kind = choose(settings, policy, folder / "probe", census.foreign)
        self.confinement = Confinement(mechanism, kind, gaps(mechanism, needs.network))
        self.stage = Stage(
            folder, project, needs.scope, git_config, masked, blobs, holder, needs.revision, kind, needs.under
        )
        self.intact = self.stage.recover(journaled)
        """False if the stage is empty, and has to be rebuilt from the journal."""

        self._mirror: Mirror | None = None
        if kind == "mirror":
            from pactrun.stage import mirror

            self._mirror = mirror.Mirror(settings.home / "mirrors", project, policy, mechanism in MOUNTING)
            policy = self._mirror.policy
        self.top = Path(policy.top)
        """Where steps find the top of the working tree. Some mechanisms cannot show it at its own path."""
        self._sandbox = Sandbox(mechanism, policy, needs.secrets, settings.environ)

    def run(self, command: Command, watcher: Watcher) -> Outcome:
        """Run `command`. Its writes stay in the live layer, for the caller to keep or discard."""
        if not self._mirror:
            return self._sandbox.run(self.stage.mount(), command, watcher)
        self._mirror.show(live := self.stage.mirrored())
        outcome = self._sandbox.run(Folder(self._mirror.path), command, watcher)
        self._mirror.collect(live)
        return outcome

    def run_tool(
        self,
        script: str,
        arguments: Sequence[str],
        files: Mapping[str, Entry | None],
        env: Mapping[str, str],
        watcher: Watcher,
    ) -> Path:
        """Run `script` at the top, with `files` in place. Returns the folder that it knew as $OUT."""
        self.stage.write_from_top(files)
        lines = f'cd "$TOP"; export OUT="$PWD/{_OUT}"; mkdir "$OUT"\n{script}'
        argv = ("/bin/sh", "-ec", lines, "sh", *arguments)
        outcome = self.run(Command(argv, {**env, "TOP": str(self.top)}, timeout=_TOOL_SECONDS), watcher)
        out = self.stage.folder / "live" / _OUT
        if outcome.exit_code != 0 or out.is_symlink() or any(path.is_symlink() for path in out.iterdir()):
            said = one_line(outcome.stopped or outcome.output.decode(errors="replace").strip(), 400)
            raise Unavailable(f"A git filter failed in the sandbox: {said}")
        return out

    def close(self) -> None:
        """Let other jobs have the mirror. The stage can still be read, but nothing more can run."""
        if self._mirror:
            self._mirror.close()
