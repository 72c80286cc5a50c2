"""The system's Chromium, driven by Playwright, with native WebMCP."""

import shutil
from contextlib import contextmanager

import pytest

# Playwright adds --headless, a fresh profile and --no-sandbox itself.
FLAGS = [
    "--enable-features=WebMCP",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def executable():
    """Chromium's path. Without it, or without Playwright, the test is skipped."""
    pytest.importorskip("playwright", reason="Playwright is not installed: pip install playwright")
    return shutil.which("chromium") or pytest.skip("Chromium is not on PATH: apt-get install chromium")


@contextmanager
def launch():
    path = executable()
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=FLAGS) as browser,
    ):
        yield browser


def add_authenticator(page):
    """Give `page` a security key whose owner always touches it and knows the PIN."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("WebAuthn.enable")
    options = {
        "protocol": "ctap2",
        "transport": "internal",
        "hasUserVerification": True,
        "isUserVerified": True,
    }
    devtools.send("WebAuthn.addVirtualAuthenticator", {"options": options})
