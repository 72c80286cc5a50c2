"""Who is asking, and the credentials that Pact issues: agents' tokens and enrolment codes."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Literal

import msgspec
from msgspec import Struct

from pactrun.core.digest import digest
from pactrun.core.record import Record
from pactrun.journal import Streams, timestamp

TOKEN_PREFIX = "pact_"
CREDENTIALS = "credentials"

Kind = Literal["token", "code"]


class Principal(Struct, frozen=True):
    """A signed-in person. `operations` lists the only ones that they may use, and None allows all.

    Whoever may preview an operation sees the rows that it changes.
    """

    id: str
    may_approve: bool = False
    operations: Sequence[str] | None = None


class Caller(Struct, frozen=True):
    """A person or an agent. The two never share a name."""

    name: str
    may_approve: bool
    operations: Sequence[str] | None
    person: str | None
    """Whose hands this is: the person's own name, or that of the one an agent acts for."""

    @classmethod
    def of(cls, principal: Principal) -> "Caller":
        name = person_name(principal.id)
        # As text, one name would allow every operation whose name is part of it.
        allowed = [principal.operations] if isinstance(principal.operations, str) else principal.operations
        return cls(name, principal.may_approve, allowed, name)

    def may_use(self, operation: str) -> bool:
        return self.operations is None or operation in self.operations


class CredentialChanged(Record, frozen=True, tag="credential.changed"):
    principal: str
    change: str


def person_name(identifier: str) -> str:
    return f"person:{identifier}"


def person_id(name: str) -> str:
    return name.removeprefix("person:")


def agent_name(identifier: str) -> str:
    return f"agent:{identifier}"


def issue(journal: Streams, kind: Kind, caller: Caller, lasts: timedelta) -> str:
    secret = TOKEN_PREFIX + secrets.token_urlsafe(32) if kind == "token" else secrets.token_hex(10)
    journal.append(CREDENTIALS, CredentialChanged(caller.name, f"{kind} issued"))
    journal.execute(
        "INSERT INTO pact_credentials VALUES (?, ?, ?, ?, ?)",
        (
            _hash(secret),
            kind,
            caller.name,
            msgspec.json.encode(caller).decode(),
            timestamp(datetime.now(UTC) + lasts),
        ),
    )
    return secret


def holder(journal: Streams, kind: Kind, secret: str) -> Caller | None:
    rows = journal.execute(
        "SELECT terms FROM pact_credentials WHERE hash = ? AND kind = ? AND expires > ?",
        (_hash(secret), kind, timestamp()),
    )
    return msgspec.json.decode(rows[0][0], type=Caller) if rows else None


def live(journal: Streams, kind: Kind, name: str) -> int:
    query = "SELECT count(*) FROM pact_credentials WHERE principal = ? AND kind = ? AND expires > ?"
    return int(journal.execute(query, (name, kind, timestamp()))[0][0])


def withdraw(journal: Streams, name: str, change: str) -> None:
    journal.append(CREDENTIALS, CredentialChanged(name, change))
    journal.execute("DELETE FROM pact_credentials WHERE principal = ?", (name,))


def _hash(secret: str) -> str:
    return digest(secret.encode())
