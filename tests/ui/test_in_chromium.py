import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support import chromium
from support.planning import answer, plan, shell, verdict, write

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    with chromium.launch() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(20_000)
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and errors.append(said.text))
        yield page
        assert not errors


def test_a_question_arrives_live_and_is_approved_with_the_keyboard(desk, site, page):
    page.goto(site.url)
    page.get_by_text("Nothing waits for you").wait_for()
    job = desk.run("# Add a file\n## Steps\n1. run: `echo fresh > a.txt`\n", review=True).job
    page.locator(".diff .added", has_text="fresh").wait_for()
    page.locator("button.primary:not([aria-disabled])").wait_for()
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent") == "Approve":
            break
    page.keyboard.press("Enter")
    page.locator(f"#recent #job-{job}", has_text="landed").wait_for()
    assert desk.read("a.txt") == "fresh\n"


def test_a_click_on_a_page_that_has_only_just_loaded_approves_nothing(site, page, waiting):
    page.add_init_script("window.setTimeout = () => {}")
    page.goto(site.url)
    page.evaluate(
        "addEventListener('submit', (event) => { window.sent = !event.defaultPrevented; event.preventDefault() })"
    )
    page.get_by_role("button", name="Approve").click(force=True)
    assert page.evaluate("window.sent") is False


def test_an_update_keeps_what_is_being_typed(desk, site, page, waiting):
    page.goto(site.url)
    page.get_by_label("Reason to deny").fill("Not")
    desk.run("# Another\n## Steps\n1. run: `true`\n", yes=False)
    page.get_by_text("Run this contract?").wait_for()
    page.keyboard.type(" today")
    page.locator("article", has_text="Add a file").get_by_role("button", name="Deny").click()
    assert site.stopped(waiting.job).reason.endswith("Not today")


def test_output_shows_while_the_step_runs_and_cancel_stops_it(desk, site, page):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        desk.write(
            {
                "echo.py": f"import socket\nfor line in socket.create_connection(('localhost', {port})).makefile(): print(line, flush=True)"
            }
        )
        job = desk.run(
            f"---\nnetwork: [localhost:{port}]\n---\n## Steps\n1. run: `python3 echo.py`\n", yes=False
        ).job
        page.goto(f"{site.url}jobs/{job}")
        page.get_by_role("button", name="Approve").click()
        server.settimeout(60)
        with server.accept()[0] as step:
            for line in ("first", "<b>second</b>"):
                step.sendall(f"{line}\n".encode())
                page.locator("#live pre", has_text=line).wait_for()
            page.get_by_role("button", name="Cancel job").click()
            page.locator("#heading .badge", has_text="cancelled").wait_for()
    assert site.stopped(job).state == "cancelled"


def test_markup_in_a_file_name_an_output_and_a_verdict_is_text_and_fits_a_phone(desk, provider, site, page):
    name, printed, judged = (
        f"<img src=x onerror=alert('{where}')>" for where in ("name", "output", "verdict")
    )
    desk.use(provider, "planner", "verifier")
    provider.script("planner", plan(write(name, printed + "x" * 300), shell("cat ./*")))
    provider.script("verifier", verdict("CONFIRMED", f"</div></textarea>{judged}"))
    job = desk.run(f"# {name}\n## Steps\n1. Write it.\n## Done when\n- `cat ./*` passes\n", review=True).job
    page.set_viewport_size({"width": 360, "height": 700})
    for path in ("", f"jobs/{job}", f"jobs/{job}/receipt.html"):
        page.goto(site.url + path)
        assert page.locator(".file code").text_content() == name
        assert page.locator("pre.output").first.text_content().startswith(printed)
        assert judged in page.locator("li.verdict").text_content()
        assert page.locator("main img").count() == 0
    for path in ("", "jobs", f"jobs/{job}", f"jobs/{job}/receipt.html", "spend", "board"):
        page.goto(site.url + path)
        assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"], ids=["another site", "another port"])
def test_a_forged_approval_fails_even_with_every_secret_and_the_forger_is_sent_nothing(
    site, page, waiting, host
):
    fields = "".join(f'<input name="{k}" value="{v}">' for k, v in site.form(waiting.job, "approve").items())
    received = []

    class Forger(BaseHTTPRequestHandler):
        def do_GET(self):
            received.append(str(self.headers).lower())
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            form = f'<form method="post" action="{site.url}jobs/{waiting.job}/approve">{fields}<button>Win</button></form>'
            self.wfile.write(form.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Forger) as forger:
        threading.Thread(target=forger.serve_forever, args=(0.01,), daemon=True).start()
        page.goto(site.url)
        page.evaluate("url => { location = url }", f"http://{host}:{forger.server_port}/")
        page.get_by_role("button", name="Win").click()
        page.get_by_text("did not come from Pact's own page").wait_for()
        forger.shutdown()
    assert site.stopped(waiting.job) == waiting
    assert received and not any("cookie" in head or site.origin in head for head in received)


def test_the_agents_browser_cannot_open_the_page_even_with_its_address(desk, provider, launch):
    chromium.executable()
    desk.use(provider, "planner")
    site = launch()
    provider.script("planner", plan({"action": "browser_open", "url": site.url}, more=True), answer("No."))
    job = desk.run(f"---\nnetwork: [127.0.0.1:{site.port}]\n---\n# Look\nOpen the page.\n").job
    assert False in [each["allowed"] for each in desk.events(job, "network.connecting")]
    assert [each["ok"] for each in desk.events(job, "action.finished")] == [False]
    assert "Waiting for you" not in provider.calls("planner")[1].text
