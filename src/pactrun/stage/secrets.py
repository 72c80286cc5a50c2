"""Which files steps must not see: everything named `.env*`, examples and virtualenvs aside."""

import os
import re

_EXAMPLE = re.compile(r"[._-](example|sample|template|tmpl|tpl|dist)s?([._-]|$)", re.IGNORECASE)


def is_secret_name(name: str) -> bool:
    return name.startswith(".env") and not _EXAMPLE.search(name)


def secrets_at(path: str) -> list[str]:
    """What to hide for a path with such a name. A link leads to the same secret under another."""
    if os.path.exists(f"{path}/pyvenv.cfg"):
        return []
    if os.path.islink(path) and os.path.isfile(path) and not _EXAMPLE.search(os.readlink(path)):
        return [path, os.path.realpath(path)]
    return [path]
