"""What the agent's browser saw, in the receipt and on the pages."""

import json
import subprocess
import sys
from base64 import b64decode

import pytest

from pactrun.core.digest import digest
from pactrun.reports import receipt_page
from pactrun.reports.timeline import Timeline
from support import chromium
from support.planning import answer, plan, verdict

pytestmark = pytest.mark.slow


@pytest.fixture
def host(tmp_path):
    (tmp_path / "index.html").write_text("<h1>Shop</h1><p>Sold out: &lt;b&gt;tea&lt;/b&gt;</p>")
    command = [sys.executable, "-um", "http.server", "0", "--bind", "127.0.0.1", "--directory", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f"localhost:{server.stdout.readline().split()[5]}"
        server.terminate()


def test_the_receipt_names_each_page_and_both_pages_show_it_until_it_is_collected(
    desk, provider, site, host, tmp_path, monkeypatch
):
    chromium.executable()
    desk.use(provider, "planner", "verifier")
    actions = {"action": "browser_open", "url": f"http://{host}/"}, {"action": "browser_read"}
    provider.script("planner", plan(*actions, more=True), answer("No tea."))
    provider.script("verifier", verdict("CONFIRMED"))
    job = desk.json("run", desk.contract(f"---\nnetwork: [{host}]\n---\n# Is there tea?\n"), "--yes")["job"]

    opened, read = json.loads(b64decode(desk.json("receipt", job)["payload"]))["predicate"]["pages"]
    assert (opened["action"], read["action"], read["url"]) == (
        "browser_open",
        "browser_read",
        f"http://{host}/",
    )
    screenshot = f"jobs/{job}/screenshots/{read['screenshot_sha256']}.png"
    assert digest(site.get(screenshot).content) == read["screenshot_sha256"]
    assert site.get(f"jobs/{job}/screenshots/{read['text_sha256']}.png").status_code == 404

    entries = [each for phase in Timeline(desk.api().store, job).phases for each in phase.entries]
    opening = next(each for each in entries if each.name == "browser_open")
    seen = desk.api().load(job).work.pages[0]
    assert (opening.end - opening.start).total_seconds() > seen.seconds / 2

    with chromium.launch() as browser:
        page = browser.new_page()
        for name, path in {"job": f"jobs/{job}", "receipt": f"jobs/{job}/receipt.html"}.items():
            page.goto(site.url + path)
            assert "Sold out: <b>tea</b>" in page.inner_text("#page-2")
            (image := page.locator("#page-2 img")).scroll_into_view_if_needed()
            assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
            page.screenshot(path=tmp_path / f"{name}.png", full_page=True)

    monkeypatch.setattr(receipt_page, "_MOST_PAGES", 1)
    monkeypatch.setattr(receipt_page, "_SCREENSHOT_BYTES", 10)
    bounded = site.text(f"jobs/{job}/receipt.html")
    assert "Not shown: 1 earlier page" in bounded and "does not fit" in bounded

    desk.pact("gc", "--all")
    for path in (f"jobs/{job}", f"jobs/{job}/receipt.html"):
        assert "The screenshot is no longer stored" in site.text(path) and "Sold out" not in site.text(path)
    assert site.get(screenshot).status_code == 404
