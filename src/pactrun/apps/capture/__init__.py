"""Recording in the database what a function does, so that bulk statements, cascades and triggers count too.

While a capture is on, the function cannot end the transaction, change the schema, or write anywhere unseen.
"""

from sqlalchemy import Connection

from pactrun.apps.capture.base import Capture
from pactrun.apps.capture.postgres import PostgresCapture
from pactrun.apps.capture.sqlite import SqliteCapture

__all__ = ["CAPTURES", "Capture", "capture_for"]

CAPTURES: dict[str, type[Capture]] = {"sqlite": SqliteCapture, "postgresql": PostgresCapture}


def capture_for(connection: Connection) -> Capture:
    return CAPTURES[connection.dialect.name](connection)
