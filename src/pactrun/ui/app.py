"""The routes, and what every response has in common."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from pactrun.api import Pact, PactError
from pactrun.core.text import size
from pactrun.pages.guards import STANDALONE_HEADERS, body_within
from pactrun.pages.rendering import STYLE, templates
from pactrun.reports.receipt_markdown import receipt_markdown
from pactrun.reports.receipt_page import receipt_page
from pactrun.settings.sources import Settings
from pactrun.ui import listing, views
from pactrun.ui.actions import perform
from pactrun.ui.guard import Guard, Launch

View = Callable[[Pact, dict[str, str]], dict[str, Any]]

_TEMPLATES = templates("pactrun.ui", "pactrun.reports", "pactrun.board")
_LARGEST_FORM = 256 << 10
_STATUS = {"usage": 400, "unavailable": 503, "damaged": 503}
_HTTP_PROBLEMS = {
    "Not Found": "There is no such page.",
    "Method Not Allowed": "That is for a button on a page.",
}


def application(settings: Settings, launch: Launch) -> ASGIApp:
    site = _Site(settings, launch)
    routes = [
        Route("/", partial(site.page, "inbox", views.inbox)),
        Route("/jobs", partial(site.page, "jobs", views.jobs)),
        Route("/jobs/{job}", partial(site.page, "job", views.job)),
        Route("/jobs/{job}/receipt.{form}", site.receipt),
        Route("/jobs/{job}/screenshots/{blob}.png", site.screenshot),
        Route("/jobs/{job}/{action}", site.act, methods=["POST"]),
        Route("/batches/{batch}", partial(site.page, "batch", views.batch)),
        Route("/spend", partial(site.page, "spend", views.spend)),
        Route("/board", partial(site.page, "board", views.board)),
        Route("/shared.css", lambda _: Response(STYLE, media_type="text/css")),
        Mount("/static", StaticFiles(packages=[("pactrun.ui", "static")])),
    ]
    app = Starlette(
        routes=[Mount(site.base, routes=routes)],
        exception_handlers=dict.fromkeys((PactError, OSError, HTTPException), site.problem),
    )
    return Guard(app, launch)


def compile_templates() -> None:
    """So that the first page is as quick as the rest."""
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)


class _Site:
    def __init__(self, settings: Settings, launch: Launch) -> None:
        self._launch, self.base = launch, f"/{launch.secret}"
        self._root, self._environ = settings.project.root, settings.environ

    def _open(self) -> Pact:
        """For each request, as for each command, so that a changed config applies at once.

        The pages are about all projects, so they outlast a move of the one where the server was started.
        """
        return Pact(self._root if self._root.is_dir() else self._root.anchor, environ=self._environ)

    def page(self, name: str, view: View, request: Request) -> Response:
        with self._open() as pact:
            version = _version(pact, name)
            if request.headers.get("if-none-match") == version:
                return Response(status_code=304)
            values = view(pact, {**request.query_params, **request.path_params})
            needs_you = listing.needing_a_person(pact.store)
            return HTMLResponse(self._render(name, version=version, needs_you=needs_you, **values))

    def receipt(self, request: Request) -> Response:
        with self._open() as pact:
            job = views.find_job(pact, request.path_params["job"])
            match request.path_params["form"]:
                case "html":
                    return HTMLResponse(
                        receipt_page(pact.store, pact.load(job), pact.settings), headers=STANDALONE_HEADERS
                    )
                case "md":
                    return PlainTextResponse(receipt_markdown(pact.store, pact.load(job), pact.settings))
                case "json":
                    return JSONResponse(pact.receipt(job))
        raise HTTPException(404)

    def screenshot(self, request: Request) -> Response:
        with self._open() as pact:
            job = pact.store.load(views.find_job(pact, request.path_params["job"]))
            blob, blobs = request.path_params["blob"], pact.store.journal.blobs
            taken = {page.screenshot.blob for page in job.work.pages if page.screenshot}
            if blob not in taken or not blobs.has(blob):
                raise HTTPException(404)
            return Response(blobs.get(blob), media_type="image/png")

    async def act(self, request: Request) -> Response:
        form = await _read_form(request)
        if not self._launch.issued(form.get("token", "")):
            raise HTTPException(403, "This form is not from Pact's own page. Nothing was done.")

        def run() -> str:
            with self._open() as pact:
                return perform(pact, request.path_params["job"], request.path_params["action"], form)

        job = await run_in_threadpool(run)
        if form.get("back") == "batch":
            with self._open() as pact:
                return RedirectResponse(f"{self.base}/batches/{pact.show(job).batch}", 303)
        return RedirectResponse(f"{self.base}/" + ("" if form.get("back") == "inbox" else f"jobs/{job}"), 303)

    def problem(self, request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            status, message = error.status_code, _HTTP_PROBLEMS.get(error.detail, error.detail)
        elif isinstance(error, PactError):
            status, message = _STATUS.get(error.code, 409), str(error)
        else:
            status, message = 503, str(error)
        job = request.path_params.get("job") if request.method == "POST" else None
        return HTMLResponse(
            self._render("problem", version=None, needs_you=0, message=message, job=job), status
        )

    def _render(self, name: str, **values: Any) -> str:
        page = _TEMPLATES.get_template(f"{name}.html")
        return page.render(values, base=self.base, token=self._launch.form_token, page=name)


def _version(pact: Pact, page: str) -> str:
    """Equal for as long as the page would not change."""
    position = pact.store.journal.position()
    # Neither output nor the death of an engine is an event.
    if any(each.state == "running" for each in pact.store.listings(listing.UNSETTLED)):
        return f'"{position}-{time.time_ns()}"'
    # Nor is the passing of time, or what happens on a team's board.
    seconds = 3 if page == "board" else 30
    return f'"{position}-{int(time.time() // seconds)}"'


async def _read_form(request: Request) -> dict[str, str]:
    body = await body_within(request, _LARGEST_FORM)
    if body is None:
        raise HTTPException(413, f"The form holds more than {size(_LARGEST_FORM)}. Nothing was done.")
    return {name: value.replace("\r\n", "\n") for name, value in parse_qsl(body.decode(errors="replace"))}
