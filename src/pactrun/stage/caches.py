"""The usual caches and installed dependencies, which are scratch whether or not a project ignores them."""

import re

_DISPOSABLE = (
    *("__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".import_linter_cache/"),
    *(".hypothesis/", ".coverage", "*.pyc"),
)
CACHES = (
    *_DISPOSABLE,
    "node_modules/",
    ".pnpm-store/",
    ".venv/",
    ".tox/",
    ".nox/",
    ".gradle/",
    "*.egg-info/",
)
"""As ignore patterns."""


def _matcher(patterns: tuple[str, ...]) -> re.Pattern[str]:
    each = (re.escape(pattern).replace(r"\*", "[^/]*") + "$" * (pattern[-1] != "/") for pattern in patterns)
    return re.compile(f"(^|/)({'|'.join(each)})")


_IS_DISPOSABLE, _IS_CACHE = _matcher(_DISPOSABLE), _matcher(CACHES)


def is_disposable(path: str) -> bool:
    """Whether `path` is a cache that its tool makes again unasked. A folder ends in a slash."""
    return _IS_DISPOSABLE.search(path) is not None


def is_cache(path: str) -> bool:
    return _IS_CACHE.search(path) is not None
