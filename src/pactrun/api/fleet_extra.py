"""Refusing in one line, where the fleet's libraries are not installed."""

from importlib.util import find_spec

from pactrun.core.errors import UsageError


def require_extra() -> None:
    if not (find_spec("temporalio") and find_spec("psycopg")):
        raise UsageError("A fleet needs Pact's fleet extra. Install it with: pip install 'pactrun[fleet]'")
