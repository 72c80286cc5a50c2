"""The demo's pages and its server.

The link in the terminal signs in the approver. Any other browser, such as an agent's, is a guest who can
propose and cannot approve.
"""

import secrets
import socket
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn
from jinja2 import Environment, PackageLoader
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
from pactrun.apps.web.routes import HEADERS
from pactrun.core.errors import UsageError
from pactrun.settings.signing import fresh_pem


class Site:
    def __init__(self, folder: Path, port: int) -> None:
        self.origins = [f"http://localhost:{port}", f"http://127.0.0.1:{port}"]
        self.engine = create_engine(f"sqlite:///{folder}/demo.db")
        self.pact = Transactions(self.engine, key=fresh_pem())
        self.password, self._cookie = secrets.token_urlsafe(16), f"demo-{port}"
        self._page = Environment(loader=PackageLoader("pactrun.apps.demo"), autoescape=True).get_template(
            "admin.html"
        )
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
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
            Mount("/pact", self.pact.routes(origin=self.origins, login=self._login)),
        ]
        hosts = Middleware(TrustedHostMiddleware, allowed_hosts=["localhost", "127.0.0.1"])
        return Starlette(routes=routes, middleware=[hosts])

    def _is_password(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(errors="replace"), self.password.encode())

    def _login(self, request: Request) -> Principal:
        is_ada = self._is_password(request.cookies.get(self._cookie, ""))
        return Principal("ada", may_approve=True) if is_ada else Principal("guest")

    def _admin(self, request: Request) -> Response:
        if self._is_password(request.query_params.get("key", "")):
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
        return HTMLResponse(self._page.render(visitor=visitor, token=token, **tables), headers=HEADERS)

    def _colleague(self, request: Request) -> Response:
        """An ordinary write, made without Pact: every active contractor gets other access."""
        if request.headers.get("origin") not in self.origins:
            return Response("The request comes from another site.", 403)
        with Session(self.engine) as session, session.begin():
            held = {(grant.person_id, grant.project_id) for grant in session.scalars(select(Grant))}
            projects = session.scalars(select(Project.id)).all()
            for person in session.scalars(
                select(Person.id).filter_by(role="contractor", status="active")
            ).all():
                lacking = [project for project in projects if (person, project) not in held]
                if lacking:
                    session.add(Grant(person_id=person, project_id=lacking[0], level="read"))
                else:
                    grant = session.scalars(select(Grant).filter_by(person_id=person)).all()[-1]
                    grant.level = "write" if grant.level == "read" else "read"
        return RedirectResponse("/", 303)


def serve(port: int, announce: Callable[[Site], None]) -> None:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UsageError(f"Cannot listen on port {port}: {error.strerror}. Choose another --port.") from None
    with listener, tempfile.TemporaryDirectory(prefix="pact-demo-") as folder, suppress(KeyboardInterrupt):
        site = Site(Path(folder), listener.getsockname()[1])
        announce(site)
        uvicorn.Server(uvicorn.Config(site.application(), log_level="warning")).run([listener])
