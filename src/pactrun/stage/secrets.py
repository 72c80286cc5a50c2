"""Finding the `.env` files that steps must not see."""

import os
import re
from contextlib import suppress

_EXAMPLE = re.compile(r"[._-](example|sample|template|tmpl|tpl|dist)s?([._-]|$)", re.IGNORECASE)


def find_secret_files(root: str) -> list[str]:
    """The absolute paths of everything named `.env*` below `root`, examples and virtualenvs aside."""
    found, folders = [], [root]
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                if is_secret_name(entry.name) and not os.path.exists(f"{entry.path}/pyvenv.cfg"):
                    found.append(entry.path)
                    # A link leads to the same secret under another name.
                    if entry.is_symlink() and entry.is_file() and not _EXAMPLE.search(os.readlink(entry)):
                        found.append(os.path.realpath(entry))
                elif entry.is_dir(follow_symlinks=False) and entry.name != ".git":
                    folders.append(entry.path)
    return sorted(set(found))


def is_secret_name(name: str) -> bool:
    return name.startswith(".env") and not _EXAMPLE.search(name)
