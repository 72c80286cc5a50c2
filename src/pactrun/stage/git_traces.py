"""What git does to the user's files that no step meant.

Git keeps no empty folder, no mode but the executable bit and, where it converts them, no line ends. So
`git stash; git stash pop` changes all three.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from pactrun.core.change import Change, Entry, is_folder, parents

_GITS_MODES = {False: (0o644, 0o664), True: (0o755, 0o775)}


def with_its_mode(before: Entry, after: Entry) -> Entry:
    is_gits = before.type == after.type and after.mode in _GITS_MODES[bool(before.mode & 0o100)]
    return replace(after, mode=before.mode) if is_gits else after


def with_its_line_ends(before: bytes, after: bytes) -> bytes:
    plain = after.replace(b"\r\n", b"\n")
    if before.replace(b"\r\n", b"\n") == plain:
        return before
    if b"\0" in before or b"\n" not in before:
        return after
    if before.count(b"\r\n") == before.count(b"\n"):
        return plain.replace(b"\n", b"\r\n")
    return after if b"\r\n" in before else plain


def empty_folders(changes: Sequence[Change], is_users: Callable[[str], bool]) -> Iterator[Change]:
    """The removals of the user's folders that held no file."""
    holders = {parent for c in changes if not is_folder(c.before) for parent in parents(c.path)}
    for change in changes:
        if (
            is_folder(change.before)
            and not change.after
            and change.path not in holders
            and is_users(change.path)
        ):
            yield change


def loses_work(committed: bytes, draft: bytes, before: bytes, after: bytes) -> bool:
    """Whether a change drops a line that the user's `draft` added, or brings back one that it removed."""
    old, mine, was, now = (Counter(text.splitlines()) for text in (committed, draft, before, after))
    return any(now[line] < min(was[line], mine[line]) for line in mine - old) or any(
        now[line] > max(was[line], mine[line]) for line in old - mine
    )
