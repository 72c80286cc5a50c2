"""A git remote: what a fleet's submitter and workers share of a project, and where a branch is pushed."""

import os
import re
from pathlib import Path

from pactrun.core.digest import digest
from pactrun.core.errors import Unavailable, UsageError
from pactrun.core.text import one_line
from pactrun.git.command import UNATTENDED, GitError, git
from pactrun.settings.sources import Settings

_URL = re.compile(r"\w[\w+]*://(?:[^/]*@)?(?P<host>[^/]*?)(?::\d+)?(?:/|$)(?P<path>.*)")
_SCP = re.compile(r"(?:[^/]*@)?(?P<host>[^/:]+):(?P<path>.*)")
_SECRET_IN_PATH = re.compile(r"\w[\w+]*://[^/]+(/.*@|.*\?)")
_OBJECTS_ONLY = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")


class Declined(Unavailable):
    """The remote's own rules refuse the push, so another try would only be refused again."""


class Remote:
    def __init__(self, url: str, relative_to: Path) -> None:
        if _SECRET_IN_PATH.match(url):  # The name goes into the journal, receipts and messages.
            raise UsageError(
                "The remote's URL has a query, or an @ in its path, which may be part of a password."
                " In a password, write / as %2F and ? as %3F. In a path, write @ as %40."
            )
        if found := _URL.fullmatch(url) or _SCP.fullmatch(url):
            self._url = url
            name = f"{found['host'].lower()}/{found['path'].lstrip('/')}"
        else:
            self._url = name = str((relative_to / url).resolve())
        self.name = name.rstrip("/").removesuffix(".git")
        """The same over ssh and https, and free of credentials. Each machine uses its own URL."""
        self.project = digest(os.fsencode(self.name))[:32]
        """The id under which every clone of the remote finds its jobs."""

    @classmethod
    def of(cls, settings: Settings) -> "Remote":
        """The fleet's."""
        project, name = settings.project, settings.get("fleet_remote") or "origin"
        if not project.git_dir:
            raise UsageError(f"A fleet works on a git repository, and {project.root} is not in one.")
        try:
            url = git(project.top, "remote", "get-url", "--", name)
        except GitError:
            raise UsageError(
                f'This repository has no remote "{one_line(name)}". Add it, or name another in fleet_remote.'
            ) from None
        return cls(os.fsdecode(url).strip(), project.top)

    def refs(self, repository: Path) -> dict[str, str]:
        """What each branch and tag points at now."""
        listed = self._ask(repository, "ls-remote", "--heads", "--tags", "--", self._url)
        lines = filter(None, listed.split("\n"))  # A name may hold U+2028, where splitlines would cut.
        return {ref: commit for commit, _, ref in (line.partition("\t") for line in lines)}

    def has(self, repository: Path, revision: str) -> bool:
        """Whether one of its branches or tags leads to `revision`. No ref of `repository` changes."""
        tips = set(self.refs(repository).values())
        if tips and not _reaches(repository, tips, revision):
            self.fetch(repository, *tips)  # It may have moved on to commits that are not here yet.
        return _reaches(repository, tips, revision)

    def fetch(self, repository: Path, *refspecs: str) -> None:
        wanted = "".join(f"{refspec}\n" for refspec in refspecs)
        self._ask(repository, "fetch", *_OBJECTS_ONLY, "--stdin", "--", self._url, stdin=wanted.encode())

    def move_branch(self, repository: Path, branch: str, commit: str, head: str | None) -> None:
        """The remote refuses, unless the branch is still at `head` or, with None, does not exist."""
        self.push(repository, branch, commit, f"--force-with-lease=refs/heads/{branch}:{head or ''}")

    def push(self, repository: Path, branch: str, commit: str, *options: str) -> None:
        refspec = f"{commit}:refs/heads/{branch}"
        self._ask(repository, "push", "--quiet", "--no-follow-tags", *options, "--", self._url, refspec)

    def _ask(self, repository: Path, *arguments: str, stdin: bytes = b"") -> str:
        try:
            return os.fsdecode(git(repository, *arguments, stdin=stdin, env=UNATTENDED))
        except GitError as error:
            said = " ".join(str(error).split())
            message = f"Cannot use the remote {self.name}: {one_line(said, 400).rstrip('.')}"
            if re.search(r"\[remote rejected\].*(declined|denied|prohibited)", said):
                raise Declined(f"{message}. To take the work instead: pact diff JOB | git apply") from None
            raise Unavailable(f"{message}.") from None


def _reaches(repository: Path, tips: set[str], revision: str) -> bool:
    beyond = "".join(f"^{tip}\n" for tip in tips).encode()
    return not git(repository, "rev-list", "-1", "--ignore-missing", revision, "--stdin", stdin=beyond)
