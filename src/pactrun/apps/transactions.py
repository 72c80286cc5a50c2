"""The object that an application holds."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any, TypeVar

import msgspec
from sqlalchemy import Connection, Engine
from sqlalchemy.ext.asyncio import AsyncEngine
from sqlalchemy.orm import Session
from starlette.types import ASGIApp

from pactrun.apps import passkeys, plans, principals, receipts
from pactrun.apps.application import Application
from pactrun.apps.capture import CAPTURES
from pactrun.apps.capture.statements import refuse_second_connections
from pactrun.apps.effects import Message
from pactrun.apps.hosted import journal_in
from pactrun.apps.keys import Keys
from pactrun.apps.masking import Secrets
from pactrun.apps.operation import Never, Query, read_function
from pactrun.apps.principals import Caller, Principal, agent_name, person_name
from pactrun.apps.schema import require_installed
from pactrun.apps.web.gate import Gate, Login, SendCode
from pactrun.apps.web.routes import build
from pactrun.core.errors import UsageError
from pactrun.core.transaction import Revoked
from pactrun.journal import Streams

F = TypeVar("F", bound=Callable[..., Any])


class Transactions:
    """An application's operations. Methods that take a connection work inside the caller's transaction.

    `engine` is an `Engine` or an `AsyncEngine`. With the second, an `async` operation gets an `AsyncSession`,
    and you call what takes a connection as `await connection.run_sync(install)`. `key` is an Ed25519 private
    key in PEM form. `secret`, `generated` and `not_secret` list `table.column` names.
    """

    def __init__(
        self,
        engine: Engine | AsyncEngine,
        *,
        key: bytes | str,
        secret: Iterable[str] = (),
        generated: Iterable[str] = (),
        not_secret: Iterable[str] = (),
    ) -> None:
        plain = engine.sync_engine if isinstance(engine, AsyncEngine) else engine
        if plain.dialect.name not in CAPTURES:
            raise UsageError(
                f"Pact can capture changes in SQLite and PostgreSQL, not in {plain.dialect.name}."
            )
        if plain.dialect.name == "sqlite" and plain.url.database in (None, "", ":memory:"):
            raise UsageError("A commit is read back on a new connection, so SQLite needs a file, not memory.")
        refuse_second_connections()
        self._app = Application(
            plain,
            engine if isinstance(engine, AsyncEngine) else None,
            Keys(key.encode() if isinstance(key, str) else key),
            Secrets(_names(secret), _names(not_secret)),
            frozenset(_names(generated)),
        )

    def operation(
        self,
        *,
        protect: Iterable[str] = (),
        never: Mapping[str, Never] | None = None,
        ensure: Mapping[str, Query] | None = None,
        step_up: bool = False,
        lasts: timedelta = timedelta(minutes=15),
    ) -> Callable[[F], F]:
        """Offer a function to agents. Its first parameter is a session, and the others are its input.

        The input can be plain types, dataclasses, msgspec structs or Pydantic models. `protect` lists tables
        and columns that must not change. `never` maps the end of "It will never…" to a query that must find
        no row, or to a function that must be false for every `Change`. `ensure` maps a statement to a query
        that must find rows, all of them true. A query is SQL or a `select()`, with the input bound by name:
        `:author`, or `:item_name` for a field of the model `item`. On PostgreSQL, give a table's schema only
        if it is off the search path. `step_up` always asks for a passkey. `lasts` is an approval's lifetime.
        """
        if not isinstance(lasts, timedelta):
            raise UsageError("lasts is a timedelta, such as timedelta(minutes=15).")

        def register(function: F) -> F:
            operation = read_function(
                function,
                protect=_names(protect),
                never=never or {},
                ensure=ensure or {},
                step_up=step_up,
                lasts=lasts,
            )
            if operation.name in self._app.operations:
                raise UsageError(f"There are two operations called {operation.name}. Rename one.")
            if inspect.iscoroutinefunction(function) and not (
                self._app.async_engine or operation.takes(Session)
            ):
                raise UsageError(
                    f"{operation.name} is async, so Transactions needs an AsyncEngine."
                    " If it takes a plain session, give its first parameter the type Session."
                )
            if any(map(callable, operation.ensure.values())):
                raise UsageError(
                    f"{operation.name}: a query under `ensure` is SQL or a select(), not a function."
                )
            self._app.operations[operation.name] = operation
            return function

        return register

    def routes(
        self,
        *,
        origin: str | Sequence[str],
        login: Login,
        sign_in: str = "/",
        send_code: SendCode | None = None,
    ) -> ASGIApp:
        """The ASGI app to mount. `origin` is the application's address.

        `login(request)` returns a `Principal`. None, or an `HTTPException` of 401, means signed out.
        `sign_in` is where a signed-out person is sent, with `{next}` for the address to come back to.
        `send_code(person, code)` delivers a passkey's enrolment code outside the browser, at most five times
        an hour. Both functions may be async.
        """
        return build(Gate(self._app, _names(origin), login, sign_in, send_code))

    def issue_token(
        self,
        connection: Connection,
        agent: str,
        *,
        acts_for: str | None = None,
        operations: Iterable[str] | None = None,
        lasts: timedelta = timedelta(days=30),
    ) -> str:
        """A bearer token with which `agent` can preview, and commit what a person has approved.

        A token can never approve. `acts_for` is the `id` of the `Principal` that the agent works for.
        """
        # A name that matches nobody would quietly let the person approve with a click.
        if not isinstance(acts_for, str | int | None) or str(acts_for).startswith("person:"):
            raise UsageError('acts_for is the id of a Principal, such as "ada".')
        person = None if acts_for is None else person_name(acts_for)
        allowed = None if operations is None else _names(operations)
        caller = Caller(agent_name(agent), False, allowed, person)
        return principals.issue(_installed_journal(connection), "token", caller, lasts)

    def revoke_tokens(self, connection: Connection, agent: str) -> None:
        """Revoke an agent's tokens and its approvals, so that a later token of that name inherits none."""
        journal, caller = _installed_journal(connection), Caller(agent_name(agent), False, None, None)
        principals.withdraw(journal, caller.name, "tokens revoked")
        for plan in plans.authorised(journal, caller):
            plans.record(journal, plan, Revoked("The agent's tokens were revoked."))

    def enrolment_code(self, connection: Connection, person: str) -> str:
        """A single-use code, good for an hour, to enrol a passkey. Deliver it outside the browser."""
        return passkeys.issue_code(_installed_journal(connection), Caller.of(Principal(person)))

    def outbox(self, connection: Connection) -> list[Message]:
        """Take the waiting `Message`s, oldest first. Deliver them, then commit: a rollback returns them."""
        rows = _installed_journal(connection).execute("DELETE FROM pact_outbox RETURNING at, id, message")
        return [msgspec.json.decode(message, type=Message) for _, _, message in sorted(rows)]

    def audit(self, connection: Connection, receipts_kept: Iterable[Any] = ()) -> list[str]:
        """List faults in the journal and its receipts. Receipts that you kept reveal deleted last events."""
        return list(
            receipts.audit(_installed_journal(connection), self._app.keys.signing.public, list(receipts_kept))
        )


def _installed_journal(connection: Connection) -> Streams:
    require_installed(connection)
    return journal_in(connection)


def _names(given: Iterable[str]) -> tuple[str, ...]:
    names = (given,) if isinstance(given, str) else tuple(given)
    if not all(isinstance(name, str) for name in names):
        raise UsageError('Give names as text, such as "invoices" or "people.email".')
    return names
