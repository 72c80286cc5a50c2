"""The headers of every response, and the checks on a request that do not depend on who may ask."""

import secrets

from starlette.requests import Request

from pactrun.pages.rendering import STANDALONE_POLICY

DATA_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
"""For a response that is no page."""

PAGE_HEADERS = DATA_HEADERS | {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
        " form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    # With no-referrer, a browser would also blank the Origin of the page's own forms.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Frame-Options": "DENY",
}
"""For a page that loads its own server's styles and scripts."""

STANDALONE_HEADERS = PAGE_HEADERS | {
    "Content-Security-Policy": f"{STANDALONE_POLICY}; frame-ancestors 'none'"
}
"""For a page that extends `standalone.html`."""


def is_secret(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


async def body_within(request: Request, limit: int) -> bytes | None:
    """None as soon as it has more than `limit` bytes."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            return None
    return bytes(body)
