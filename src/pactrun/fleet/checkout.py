"""Where a turn works: a clone that it has to itself, and an empty folder for its stages.

Clones are used again, so a fetch brings only what is new. Stages never are: another worker may have moved
the job on since.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from msgspec import Struct

from pactrun.core.errors import Damaged, UsageError
from pactrun.git.command import git
from pactrun.git.remote import Remote
from pactrun.settings.locks import try_lock
from pactrun.settings.places import make_home
from pactrun.stage.tree import remove

_OBJECT_FORMATS = {40: "sha1", 64: "sha256"}


class Checkout(Struct, frozen=True):
    top: Path
    stages: Path

    def move_to(self, remote: Remote, revision: str) -> None:
        """Steps can read `.git`, so the remote's URL, which may hold a password, is never written there."""
        if len(revision) not in _OBJECT_FORMATS or not re.fullmatch(r"[0-9a-f]+", revision):
            raise Damaged("The job names no commit. Run pact audit --fleet.")
        for pattern in (".git/*.lock", ".git/refs/pact/*.lock"):
            for left_by_a_crash in self.top.glob(pattern):
                left_by_a_crash.unlink()
        git(self.top, "init", "--quiet", f"--object-format={_OBJECT_FORMATS[len(revision)]}")
        remote.fetch(self.top, f"+{revision}:refs/pact/latest")
        git(self.top, "checkout", "--quiet", "--force", "--detach", revision)
        git(self.top, "clean", "--quiet", "-ffdx")

    def require_inside(self, *files: Path | None) -> None:
        """For what the engine reads outside the sandbox, where a link could lead to any file."""
        for file in filter(None, files):
            if not file.resolve().is_relative_to(self.top.resolve()):
                raise UsageError(
                    f"The revision's {file.name} is a link that leads out of the repository. Remove it."
                )


@contextmanager
def free_checkout(home: Path, remote: Remote) -> Iterator[Checkout]:
    # Beside PACT_HOME, since steps see nothing that is inside it.
    clones = make_home(home.with_name(f"{home.name}-clones"))
    for number in count(1):
        name = f"{remote.project[:12]}-{number}"
        if not (lock := try_lock(clones / f"{name}.lock")):
            continue
        with lock:
            checkout = Checkout(clones / name, home / "fleet" / "stages" / name)
            checkout.top.mkdir(exist_ok=True)
            remove(str(checkout.stages))
            try:
                yield checkout
            finally:
                remove(str(checkout.stages))
            return
