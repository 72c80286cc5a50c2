"""Finding Pact's home folder and the project."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from pactrun.core.digest import digest
from pactrun.core.errors import UsageError
from pactrun.settings.files import write_once


def find_home(environ: Mapping[str, str]) -> Path:
    """PACT_HOME, which may not exist yet."""
    if chosen := environ.get("PACT_HOME"):
        return Path(chosen).expanduser().resolve()
    import platformdirs

    return platformdirs.user_data_path("pact").resolve()


def make_home(home: Path) -> Path:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if home.stat().st_mode & 0o077:
            home.chmod(0o700)
    except OSError as error:
        raise UsageError(f"Cannot use {home} as PACT_HOME: {error.strerror}.") from None
    return home


class Project(Struct, frozen=True):
    root: Path
    """The folder that Pact was started in. Commands run there, and paths are relative to it."""
    top: Path
    """The root of the git working tree around it, or `root` again. The stage covers all of this."""
    git_dir: Path | None = None
    common_dir: Path | None = None

    @classmethod
    def find(cls, root: Path, home: Path) -> "Project":
        root = root.resolve()
        for top in (root, *root.parents):
            if _too_wide(top, home):
                break  # A repository of dotfiles in HOME does not own every folder below it.
            if git_dir := _git_dir(top):
                pointer = git_dir / "commondir"
                common = git_dir / os.fsdecode(pointer.read_bytes().strip()) if pointer.exists() else git_dir
                # Steps may read the common folder, so a stray pointer must not name just any folder.
                if os.path.isdir(common / "objects") and os.path.isdir(common / "refs"):
                    return cls(root, top, git_dir, common.resolve())
        return cls(root, root)

    @property
    def prefix(self) -> str:
        """The way from `top` to `root`: empty, or ending in a slash."""
        return "".join(f"{part}/" for part in self.root.relative_to(self.top).parts)

    def require_stageable(self, home: Path) -> None:
        if reason := _too_wide(self.root, home):
            raise UsageError(f"{self.root} {reason}")
        if self.root.is_relative_to(home):
            raise UsageError(f"{self.root} is inside PACT_HOME, which steps cannot see. Work elsewhere.")
        if self.git_dir and ".git" in self.root.relative_to(self.top).parts:
            raise UsageError(f"{self.root} is inside .git. Run Pact in the project's own folder.")

    def identity(self, *, create: bool = False) -> str:
        """A random id that worktrees share and that survives a move; without git, one made from the path."""
        if self.common_dir:
            file = self.common_dir / "pact-id"
            with suppress(OSError):
                data = write_once(file, os.urandom(16).hex().encode(), 0o644) if create else file.read_bytes()
                return data.decode(errors="replace").strip()
        return digest(os.fsencode(self.common_dir or self.root))[:32]


def _too_wide(folder: Path, home: Path) -> str | None:
    if Path.home().resolve().is_relative_to(folder):
        return "is or holds your home folder, so steps could read all of it. Run Pact in a project's folder."
    if home.is_relative_to(folder):
        return f"holds PACT_HOME ({home}), which steps must not reach. Set PACT_HOME to a folder outside it."
    return None


def _git_dir(top: Path) -> Path | None:
    git_dir = top / ".git"
    if os.path.isfile(git_dir):
        git_dir = top / os.fsdecode(git_dir.read_bytes().removeprefix(b"gitdir:").strip())
    return git_dir.resolve() if os.path.isfile(git_dir / "HEAD") else None
