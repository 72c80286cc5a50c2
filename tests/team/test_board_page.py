"""The team's board page in Chromium, served from a real PostgreSQL."""

import pytest

from pactrun.board import protocol as p
from pactrun.board.client import call
from support import chromium

pytestmark = pytest.mark.slow

MARKUP = "Fix <img src=x onerror=\"document.title='taken'\"> prices"
LONG_PATH = f"services/{'billing_' * 12}/prices.py"


@pytest.fixture
def visit(team, stack):
    """Open the page as a browser does: the token is the password that it is asked for."""
    browser = stack.enter_context(chromium.launch())

    def visit(token, screen="desktop"):
        credentials = {"username": "anyone", "password": token}
        page = browser.new_page(viewport=chromium.SCREENS[screen], http_credentials=credentials)
        page.goto(team.url)
        return page

    return visit


@pytest.mark.parametrize("screen", chromium.SCREENS)
def test_the_page_shows_its_own_projects_work_as_text_and_fits_the_screen(team, visit, screen, tmp_path):
    team.admin.create("bank")
    call(team.board("eve", "bank"), "teller", p.Join("Count the vault", "a worktree"))
    call(ada := team.board("ada"), "pricer", p.Join(MARKUP, "a worktree"))
    call(ada, "pricer", p.Acquire((LONG_PATH,)))
    call(team.board("bob"), "shipper", p.Join("Ship orders", "another worktree"))

    page = visit(team.token("cy"), screen)
    page.screenshot(path=tmp_path / "board.png", full_page=True)
    said = page.inner_text("main")
    assert page.title() == "shop · Pact" and page.locator("main img").count() == 0
    assert all(each in said for each in (MARKUP, LONG_PATH, "Ship orders")) and "vault" not in said
    assert page.locator("svg .agent").count() == 2
    # The policy names the style by its hash, and a browser drops a style that does not match.
    assert page.locator(".card").first.evaluate("card => getComputedStyle(card).borderTopStyle") == "solid"
    assert chromium.cut_off(page) == []


def test_an_open_page_follows_the_board_across_a_restart_until_its_token_is_revoked(team, visit):
    issued, token = team.admin.issue("shop", "cy")
    page = visit(token)
    page.get_by_text("Nobody is on this board").wait_for()
    call(team.board("ada"), "pricer", p.Join("Round the prices", "a worktree"))
    team.stop()
    team.start()
    page.get_by_text("Round the prices").first.wait_for()
    team.admin.revoke(issued.id)
    assert page.reload().status == 401 and "Round the prices" not in page.content()
