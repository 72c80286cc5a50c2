"""What every request passes: the host and origin checks, then a token or the application's login."""

import inspect
import re
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.util import greenlet_spawn
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from pactrun.apps import principals
from pactrun.apps.application import Application
from pactrun.apps.errors import Problem, log
from pactrun.apps.principals import TOKEN_PREFIX, Caller, Principal
from pactrun.apps.schema import require_installed
from pactrun.core.errors import UsageError
from pactrun.core.text import size
from pactrun.pages.guards import body_within

T = TypeVar("T")
Login = Callable[[Request], Principal | Awaitable[Principal | None] | None]
SendCode = Callable[[str, str], object]

LARGEST_BODY = 1 << 20


class Gate:
    def __init__(
        self, app: Application, origins: Sequence[str], login: Login, sign_in: str, send_code: SendCode | None
    ) -> None:
        self.app, self._login, self._installed = app, login, False
        self._sign_in, self.send_code = sign_in, send_code
        self._origins = {origin.partition("://")[2]: origin for origin in origins}
        if not origins or not all(re.fullmatch(r"https?://[^/\sA-Z]+", origin) for origin in origins):
            raise UsageError("An origin is a scheme and a host, with no path: https://admin.example.com")

    def origin(self, request: Request) -> str:
        origin = self._origins.get(request.headers.get("host", "").lower())
        if not origin:
            raise Problem("wrong_host", "The Host header is not that of an origin given to routes().")
        if request.headers.get("origin", origin) != origin:
            raise Problem("cross_site", "The request comes from a page of another origin.")
        return origin

    async def caller(self, request: Request) -> Caller:
        self.origin(request)
        if not self._installed:
            await self.run(_require_installed)
            self._installed = True
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and token.startswith(TOKEN_PREFIX):
            if agent := await self.run(_agent, token):
                return agent
            raise Problem("unauthenticated", "The token is unknown, expired or revoked.")
        try:
            person = await call_back(self._login, request)
        except HTTPException as error:
            # This is how FastAPI's dependencies say that nobody is signed in.
            if error.status_code != 401:
                raise
            person = None
        if not person:
            raise Problem("unauthenticated", "Sign in to the application, or send an agent's bearer token.")
        # A browser adds cookies by itself, so only the Origin shows that a page of ours is asking.
        if request.method not in ("GET", "HEAD") and "origin" not in request.headers:
            raise Problem("cross_site", "A request without an agent's token must carry an Origin header.")
        return Caller.of(person)

    def sign_in_url(self, request: Request) -> str:
        back = f"{request.url.path}?{request.url.query}".removesuffix("?")
        return self._sign_in.replace("{next}", quote(back, safe=""))

    async def run(self, action: Callable[..., T], *arguments: Any) -> T:
        """The same synchronous code serves both kinds of engine: in a greenlet, or in a thread."""
        try:
            if self.app.async_engine:
                return await greenlet_spawn(action, self.app, *arguments)
            return await run_in_threadpool(action, self.app, *arguments)
        except (SQLAlchemyError, OSError):
            log.exception("The database failed")
            raise Problem(
                "unavailable", "The database did not answer. Repeating the request is safe."
            ) from None


async def call_back(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function of the application's, plain or async."""
    if inspect.iscoroutinefunction(function):
        return await function(*arguments)
    found = await run_in_threadpool(function, *arguments)
    return await found if inspect.isawaitable(found) else found


async def body(request: Request, kind: Any) -> Any:
    data = await body_within(request, LARGEST_BODY)
    if data is None:
        raise Problem("too_large", f"A request holds at most {size(LARGEST_BODY)}.")
    try:
        return msgspec.json.decode(data or b"{}", type=kind)
    except msgspec.ValidationError as error:
        raise Problem("invalid_input", f"{error}.") from None
    except (ValueError, msgspec.DecodeError, RecursionError):
        raise Problem("bad_request", "The body is not JSON.") from None


def _require_installed(app: Application) -> None:
    with app.engine.connect() as connection:
        require_installed(connection)


def _agent(app: Application, token: str) -> Caller | None:
    with app.reading() as journal:
        return principals.holder(journal, "token", token)
