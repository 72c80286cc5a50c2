"""Choosing a sandbox and a stage that work together on this machine, for this project."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from pactrun.core.errors import UsageError
from pactrun.core.scope import Scope
from pactrun.journal import Blobs
from pactrun.sandbox.access import build_policy
from pactrun.sandbox.launchers import MECHANISMS, SandboxError
from pactrun.sandbox.policy import Command, Limits
from pactrun.sandbox.process import Outcome, Sandbox, Watcher, end_orphans
from pactrun.settings.git import personal_config
from pactrun.settings.sources import Settings
from pactrun.stage.secrets import find_secret_files
from pactrun.stage.stage import Stage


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
        masked = [path for root in (str(project.top), *needs.read) for path in find_secret_files(root)]
        policy = build_policy(
            settings,
            kit,
            read=needs.read,
            env=needs.env,
            masked=masked,
            git_config=git_config,
            limits=needs.limits,
        )
        self.stage = Stage(folder, project, needs.scope, git_config, masked, blobs, holder, needs.revision)
        self.intact = self.stage.recover(journaled)
        """False if the stage is empty, and has to be rebuilt from the journal."""

        failures = []
        for mechanism in [forced] if (forced := settings.get("sandbox")) else MECHANISMS:
            try:
                self._sandbox = Sandbox(mechanism, policy, needs.secrets)
                self._self_test(settings)
            except SandboxError as error:
                failures.append(f"  {mechanism}: {error}")
            else:
                self.confinement = Confinement(mechanism, self.stage.kind)
                return
        raise UsageError("\n".join(["No sandbox works here, so Pact will not run commands.", *failures]))

    def run(self, command: Command, watcher: Watcher) -> Outcome:
        """Run `command`. Its writes stay in the live layer, for the caller to keep or discard."""
        return self._sandbox.run(self.stage.mount(), command, watcher)

    def _self_test(self, settings: Settings) -> None:
        """Do the whole set-up once: some systems grant a namespace and then deny what it is for."""
        name = f".pact-{os.urandom(4).hex()}"
        script = f'echo > {name} && ! test -e "$1"'
        journal = str(settings.home / "journal.db")
        outcome = self.run(Command(("/bin/sh", "-c", script, "sh", journal), timeout=30), Watcher())
        self.stage.discard()
        if outcome.exit_code != 0:
            said = outcome.output.decode(errors="replace").strip()
            raise SandboxError(outcome.stopped or said or "a step could see the journal")
