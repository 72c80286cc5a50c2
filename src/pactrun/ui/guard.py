"""Who may read the pages, and which requests may act.

The secret of a launch is the first part of every path, and no cookie is set: a browser sends a host's
cookies to all of its ports, so to any other server on loopback. A forged request has nothing to ride on.

Against DNS rebinding, `Host` must be 127.0.0.1 or localhost. Only a POST acts, and it needs the page's own
`Origin` and a second secret from the form.
"""

import secrets
from dataclasses import dataclass, field

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pactrun.pages.guards import PAGE_HEADERS, is_secret


@dataclass(frozen=True)
class Launch:
    port: int
    secret: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)
    form_token: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/{self.secret}/"

    def issued(self, form_token: str) -> bool:
        return is_secret(form_token, self.form_token)


class Guard:
    def __init__(self, app: ASGIApp, launch: Launch) -> None:
        self._app, self._launch = app, launch
        port = "" if launch.port == 80 else f":{launch.port}"
        self._hosts = (f"127.0.0.1{port}", f"localhost{port}")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in PAGE_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        # A refusal is plain text, because every page has the secret in its links.
        objection = self._objection(scope)
        respond = PlainTextResponse(f"Pact: {objection}\n", 403) if objection else self._app
        await respond(scope, receive, send_guarded)

    def _objection(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        if (host := headers.get("host")) not in self._hosts:
            return f"this server answers only as {' or '.join(self._hosts)}."
        if not is_secret(scope["path"].removeprefix("/").partition("/")[0], self._launch.secret):
            return "open the whole address that pact ui printed. It is new at each launch."
        origin = headers.get("origin")
        acts = scope["method"] not in ("GET", "HEAD")
        if (acts or origin) and origin != f"http://{host}":
            return "this request did not come from Pact's own page."
        return None
