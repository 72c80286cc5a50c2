"""Bringing the remote's branches into a worker's clone, so that a job can be compared with them."""

from pathlib import Path

from pactrun.git.command import git
from pactrun.git.remote import Remote


def mirror_branches(remote: Remote, clone: Path) -> None:
    """Afterwards the clone, whose HEAD is detached, has these branches and no others."""
    own = git(clone, "for-each-ref", "--format=%(refname)", "refs/heads").split()
    git(clone, "update-ref", "--stdin", stdin=b"".join(b"delete %b\n" % ref for ref in own))
    remote.fetch(clone, "+refs/heads/*:refs/heads/*")
