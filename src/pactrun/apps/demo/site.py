"""The demo's pages and its server.

The link in the terminal signs in the approver. Any other browser, such as an agent's, is a guest who can
propose and cannot approve.
"""

import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sqlalchemy import create_engine, select
from sqlalchemy.orm import Session
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from pactrun.apps import Principal, Transactions, install
from pactrun.apps.demo import company
from pactrun.apps.demo.company import Grant, Invoice, Person, Project
from pactrun.pages.guards import PAGE_HEADERS, is_secret
from pactrun.pages.rendering import templates
from pactrun.pages.serving import Listener, Server
from pactrun.settings.signing import fresh_pem


class Site:
    def __init__(self, folder: Path, port: int) -> None:
        self.origins = [f"http://localhost:{port}", f"http://127.0.0.1:{port}"]
        self.engine = create_engine(f"sqlite:///{folder}/demo.db")
        self.pact = Transactions(self.engine, key=fresh_pem())
        self.password, self._cookie = secrets.token_urlsafe(16), f"demo-{port}"
        company.declare(self.pact)
        with self.engine.begin() as connection:
            company.create(connection)
            install(connection)
            self.token = self.pact.issue_token(connection, "helpdesk")
            self.code = self.pact.enrolment_code(connection, "ada")

    def application(self) -> Starlette:
        routes = [
            Route("/", self._admin),
            Route("/colleague", self._colleague, methods=["POST"]),
            Mount("/static", StaticFiles(packages=[("pactrun.apps.demo", "static")])),
            Mount("/pact", self.pact.routes(origin=self.origins, login=self._login)),
        ]
        hosts = Middleware(TrustedHostMiddleware, allowed_hosts=["localhost", "127.0.0.1"])
        return Starlette(routes=routes, middleware=[hosts])

    def _login(self, request: Request) -> Principal:
        is_ada = is_secret(request.cookies.get(self._cookie, ""), self.password)
        return Principal("ada", may_approve=True) if is_ada else Principal("guest")

    def _admin(self, request: Request) -> Response:
        if is_secret(request.query_params.get("key", ""), self.password):
            response = RedirectResponse("/", 303)
            response.set_cookie(self._cookie, self.password, httponly=True)
            return response
        with Session(self.engine) as session:
            tables = {
                table.__tablename__: {row.id: row for row in session.scalars(select(table))}
                for table in (Person, Project, Grant, Invoice)
            }
        visitor = self._login(request)
        # To let the approver play the agent, their page holds its token. A real application's never would.
        token = self.token if visitor.may_approve else ""
        page = templates("pactrun.apps.demo").get_template("admin.html")
        return HTMLResponse(page.render(visitor=visitor, token=token, **tables), headers=PAGE_HEADERS)

    def _colleague(self, request: Request) -> Response:
        if request.headers.get("origin") not in self.origins:
            return Response("The request comes from another site.", 403)
        with Session(self.engine) as session, session.begin():
            company.change_contractors_access(session)
        return RedirectResponse("/", 303)


def serve(port: int, announce: Callable[[Site], None]) -> None:
    listener = Listener(port)
    with tempfile.TemporaryDirectory(prefix="pact-demo-") as folder, suppress(KeyboardInterrupt):
        site = Site(Path(folder), listener.port)
        announce(site)
        Server(site.application(), listener).serve_forever()
