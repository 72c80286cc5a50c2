import os

from sqlalchemy import create_engine, text
from sqlalchemy.orm import Session
from starlette.applications import Starlette

from pactrun.apps import Principal, Transactions

engine = create_engine("sqlite:///notes.db")
pact = Transactions(engine, key=os.environ["APP_SIGNING_KEY"])


@pact.operation(
    protect=["notes.body"],
    never={"archive a pinned note": "SELECT 1 FROM notes WHERE pinned AND archived"},
    ensure={"all are archived": "SELECT min(archived) FROM notes WHERE author = :author"},
)
def archive_notes(session: Session, author: str) -> None:
    """Archive an author's notes."""
    session.execute(text("UPDATE notes SET archived = 1 WHERE author = :author"), {"author": author})


def login(request):  # Your application's own. This one trusts a cookie, which yours must not.
    return Principal(request.cookies["user"], may_approve=True) if "user" in request.cookies else None


app = Starlette()  # or FastAPI()
app.mount("/pact", pact.routes(origin="http://localhost:8000", login=login))
