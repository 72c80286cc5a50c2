"""Code between clones. It travels through the team's own git remote, and only if the member chose one."""

import re
from collections.abc import Sequence

from pactrun.board import protocol as p
from pactrun.board.work.repository import Repository
from pactrun.core.errors import PactError, Unavailable, UsageError
from pactrun.core.text import one_line, some
from pactrun.git.command import UNATTENDED, GitError, git, names

_REFS = "refs/pact/shared"


def address_of(repository: Repository, remote: str) -> str:
    try:
        address = repository.ask("remote", "get-url", "--push", "--", remote)
    except GitError:
        raise UsageError(f'This clone has no git remote called "{one_line(remote, 80)}".') from None
    # A relative path would mean something else in another worktree.
    return address if ":" in address else str((repository.folder / address).resolve())


class CodeTransfer:
    def __init__(self, repository: Repository, remote: str | None, secrets: Sequence[str]) -> None:
        self._repository, self._remote, self._secrets = repository, remote, secrets

    def send(self, revision: str) -> bool:
        """Whether other clones can now get `revision`."""
        if not self._remote:
            return False
        if files := self._holding_secrets(revision):
            raise UsageError(f"A key or a token is in {some(files)}, so nothing was pushed. Take it out.")
        if self._history_holds_a_secret(revision):
            raise UsageError(
                "A key or a token is in a commit that is not pushed yet, so nothing was pushed."
                " Take it out of the history."
            )
        try:
            self._git("push", "--no-follow-tags", "--", self._remote, f"{revision}:{_REFS}/{revision}")
        except GitError as error:
            raise Unavailable(f"Nothing was published, because its code was not pushed. {error}") from None
        return True

    def receive(self, revision: str) -> bool:
        """Whether this clone has `revision`, once it has been fetched if it can be."""
        if not re.fullmatch(r"[0-9a-f]{40,64}", revision):
            return False
        if self._remote and not self._repository.commit_at(revision):
            # A pattern, because for git a plain name that the remote lacks is an error.
            refspec = f"{_REFS}/{revision}*:{_REFS}/{revision}*"
            try:
                self._git("fetch", "--no-tags", "--no-write-fetch-head", "--", self._remote, refspec)
            except GitError as error:
                raise Unavailable(f"Cannot fetch {revision[:12]} from the git remote. {error}") from None
        return self._repository.commit_at(revision) is not None

    def patch(self, overlay: p.Overlay) -> str:
        if not (self.receive(overlay.revision) and (base := self._repository.commit_at(overlay.base))):
            raise PactError(
                f"The code of {overlay.id} is only in the clone of {overlay.by}. To exchange code, both of "
                "you log in with --git-remote, and it is published again."
            )
        return self._repository.patch(base, overlay.revision).decode(errors="replace")

    def _holding_secrets(self, revision: str) -> list[str]:
        patterns = "\n".join(self._secrets).encode(errors="replace")
        try:
            found = git(self._repository.folder, "grep", "-lzF", "-f", "-", revision, "--", stdin=patterns)
        except GitError:
            return []  # That is also how git says that nothing matches. A bad revision fails the push.
        return [name.partition(":")[2] for name in names(found)]

    def _history_holds_a_secret(self, revision: str) -> bool:
        """A push takes every earlier commit along, with its message and whatever a later one removed."""
        shown = ("--format=%w(0,1,1)%B", "-m", "-U0", "--text", "--no-ext-diff", "--no-textconv")
        unpushed = (revision, "--not", "--remotes")
        log = git(self._repository.folder, "log", "--root", "--no-color", *shown, *unpushed, "--")
        added = b"\n".join(line for line in log.split(b"\n") if not line.startswith(b"-"))
        return any(secret.encode(errors="replace") in added for secret in self._secrets)

    def _git(self, command: str, *arguments: str) -> None:
        self._repository.ask(command, "--quiet", "--recurse-submodules=no", *arguments, env=UNATTENDED)
