import html
import re
import subprocess
import threading
from urllib.parse import urlsplit

import httpx2
import pytest

from support.desk import eventually


class Site:
    """A running server, used as a browser would use it."""

    def __init__(self, desk, url):
        self.desk, self.url, self.port = desk, url, urlsplit(url).port
        self.origin = f"http://127.0.0.1:{self.port}"
        self.http = httpx2.Client(trust_env=False, verify=False, timeout=60)

    def get(self, path="", **options):
        return self.http.get(self.url + path, **options)

    def text(self, path=""):
        page = self.get(path)
        assert page.status_code == 200, page.text
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.text)).split())

    def form(self, job, action, page=None):
        """The hidden fields of a button, on the job's page unless another is named."""
        text = self.get(f"jobs/{job}" if page is None else page).text
        found = re.search(rf'action="[^"]*/jobs/{job}/{action}".*?</form>', text, re.DOTALL)
        assert found, f"there is no {action} button"
        return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', found[0]))

    def post(self, job, action, fields, headers=None):
        headers = {"Origin": self.origin} if headers is None else headers
        return self.http.post(f"{self.url}jobs/{job}/{action}", data=fields, headers=headers)

    def press(self, job, action, **typed):
        """Press a button, and return the job that it leads to, once that has stopped."""
        response = self.post(job, action, self.form(job, action) | typed)
        assert response.status_code == 303, response.text
        return self.stopped(response.headers["location"].rpartition("/")[2])

    def stopped(self, job):
        with self.desk.api() as pact:
            eventually(lambda: pact.load(job).state != "running")
            with pact.store.own(job, patience=60):
                return pact.show(job)


@pytest.fixture
def site(desk):
    """The application in a thread of this process, which starts sooner than the command."""
    pytest.importorskip("uvicorn", reason='The ui extra is not installed: pip install ".[ui]"')
    from pactrun.pages.serving import Listener, Server
    from pactrun.ui.app import application
    from pactrun.ui.guard import Launch

    listener = Listener(0)
    launch = Launch(listener.port)
    server = Server(application(desk.api().settings, launch), listener, log_config=None, lifespan="off")
    server.force_exit = True
    thread = threading.Thread(target=server.serve_forever)
    thread.start()
    site = Site(desk, launch.url)
    with site.http:
        yield site
    eventually(lambda: server.started)
    server.should_exit = True
    thread.join()


@pytest.fixture
def launch(desk):
    """Starts the real `pact ui`."""
    pytest.importorskip("uvicorn", reason='The ui extra is not installed: pip install ".[ui]"')

    def start(*arguments):
        process = desk.start("ui", *arguments, stderr=subprocess.PIPE)
        site = Site(desk, process.stdout.readline().strip())
        site.process = process
        return site

    return start


@pytest.fixture
def waiting(desk):
    """A job that waits to land a.txt."""
    return desk.run("# Add a file\n## Steps\n1. run: `echo fresh > a.txt`\n", review=True)
