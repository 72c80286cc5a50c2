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


SCREENS = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 700}}


def press(page, role, name):
    """Reach a control with the Tab key alone, see that its focus shows, and press Enter."""
    tab_to(page, page.get_by_role(role, name=name).first)
    page.keyboard.press("Enter")


def tab_to(page, control):
    control.wait_for()
    page.wait_for_load_state()
    for _ in range(100):
        if control.evaluate("each => each === document.activeElement"):
            assert control.evaluate("each => getComputedStyle(each).outlineStyle") != "none"
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"The Tab key does not reach {control}.")


def cut_off(page):
    """The start of each element that reaches past a side of the screen."""
    return page.evaluate(
        """() => [...document.body.querySelectorAll("*")].filter((each) => {
            const { left, right } = each.getBoundingClientRect();
            return left < 0 || right > document.documentElement.clientWidth + 1;
        }).map((each) => each.outerHTML.slice(0, 80))"""
    )
