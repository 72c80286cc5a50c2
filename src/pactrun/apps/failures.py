"""What an error that an operation raised means, and how much of it may be told."""

from sqlalchemy.exc import DBAPIError, IntegrityError, NoResultFound
from starlette.exceptions import HTTPException

from pactrun.apps.errors import Refusal, log
from pactrun.apps.operation import Operation


def is_outage(error: BaseException) -> bool:
    """Whether trying again could help: a lost connection or a lock, as against a bad statement."""
    if not isinstance(error, DBAPIError):
        return False
    state, name = getattr(error.orig, "sqlstate", None) or "", getattr(error.orig, "sqlite_errorname", "")
    transient = state.startswith(("08", "40", "53", "55P03", "57")) or name.startswith(
        ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL", "SQLITE_IOERR")
    )
    return transient or error.connection_invalidated or "database is locked" in str(error.orig)


def lost_savepoint(error: BaseException | None) -> bool:
    """On PostgreSQL, this is all that shows of a COMMIT that was sent past SQLAlchemy, and failed."""
    return error is not None and (
        getattr(error, "sqlstate", None) == "3B001" or lost_savepoint(error.__cause__ or error.__context__)
    )


def reason_for(operation: Operation, error: Exception) -> str:
    """Only what was written for the caller is quoted. Any other error's text may hold a secret."""
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, HTTPException) and error.status_code < 500:
        return str(error.detail)
    if isinstance(error, NoResultFound):
        return "A row that the input names does not exist."
    log.error("%s failed", operation.name, exc_info=error)
    cause = "breaks a constraint of the database" if isinstance(error, IntegrityError) else "failed"
    return f"{operation.name} {cause} ({type(error).__name__}). The application's log says more."
