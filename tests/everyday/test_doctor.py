"""`pact doctor` and shell completion. Every provider here is a server of the test's own."""

import json
import shutil
import socket
import sqlite3
import subprocess
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pactrun.reports.doctor import examine
from support.provider import KEY

CONTRACT = "# Greet\n\n## Steps\n1. run: `echo hi > a.txt`\n"


class Models(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(200 if self.headers["Authorization"] == f"Bearer {KEY}" else 401)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(desk):
    with HTTPServer(("127.0.0.1", 0), Models) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        desk.env |= {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": KEY, "PACT_PLANNER": "openai:homemade"}
        yield server
        server.shutdown()


def failures(desk, **options):
    with desk.api() as pact:
        return {
            each.check: each.detail for each in examine(pact.settings, **options) if each.status == "failed"
        }


def test_a_sound_setup_passes_with_the_keys_source_and_never_its_value(desk, endpoint):
    done = desk.pact("doctor", "--json")
    found = {(each["check"], each["status"]): each["detail"] for each in json.loads(done.stdout)["findings"]}
    assert done.returncode == 0
    assert found["keys", "ok"] == "openai: OPENAI_API_KEY in the environment"
    assert "passed its self-test" in found["sandbox", "ok"]
    assert '[prices."openai:homemade"]' in found["prices", "warning"]
    assert {("git", "ok"), ("journal", "ok"), ("endpoints", "ok")} <= found.keys()
    assert KEY not in done.stdout + done.stderr
    assert endpoint.asked == ["/v1/models"]


def test_a_refused_key_fails_unless_offline(desk, endpoint):
    desk.env["OPENAI_API_KEY"] = "sk-expired-long-ago"
    assert failures(desk, offline=True) == {}
    assert endpoint.asked == []
    assert "Set a valid OPENAI_API_KEY" in failures(desk)["endpoints"]


def test_an_endpoint_that_is_down_names_its_variable(desk, endpoint):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        desk.env["OPENAI_BASE_URL"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert "OPENAI_BASE_URL" in failures(desk)["endpoints"]


def test_having_no_model_is_no_failure_but_each_thing_asked_for_and_missing_is(desk):
    assert failures(desk) == {}
    desk.env |= {
        "PACT_PLANNER": "anthropic:x",
        "PACT_CHROMIUM": str(desk.root / "none"),
        "PACT_SANDBOX": "seatbelt",
    }
    found = failures(desk, offline=True)
    assert found.keys() == {"keys", "browser", "sandbox"}
    assert "Set ANTHROPIC_API_KEY" in found["keys"]


def test_an_altered_journal_exits_1(desk):
    desk.run(CONTRACT)
    with closing(sqlite3.connect(desk.home / "journal.db")) as database, database:
        database.execute("UPDATE events SET data = replace(data, 'Greet', 'Grate')")
    done = desk.pact("doctor")
    assert done.returncode == 1
    assert "✗ journal" in done.stdout and "pact audit" in done.stdout


def test_a_bad_config_is_reported_once_with_its_line(desk):
    desk.write({".pact/config.toml": "timeout = 'soon'\n"})
    ((check, detail),) = failures(desk).items()
    assert check == "settings" and "config.toml:1" in detail


ASKING = {
    "bash": 'eval "$(pact completion bash)"; COMP_WORDS=(pact show ""); COMP_CWORD=2; _pact_completion pact; echo "${COMPREPLY[@]}"',
    "fish": "pact completion fish | source; complete -C 'pact show '",
    "zsh": 'compdef() { :; }; _describe() { print -l "${(@P)3}"; }; eval "$(pact completion zsh)"; words=(pact show ""); CURRENT=3; _pact_completion',
}


@pytest.mark.parametrize(
    "shell", ["bash", *(pytest.param(name, marks=pytest.mark.slow) for name in ("fish", "zsh"))]
)
def test_a_shell_completes_a_jobs_id(desk, shell):
    program = shutil.which(shell) or pytest.skip(f"{shell} is not on PATH: apt-get install {shell}")
    job = desk.run(CONTRACT).job
    done = subprocess.run(
        [program, "-c", ASKING[shell]], cwd=desk.root, env=desk.env, capture_output=True, text=True
    )
    assert done.stdout.startswith(job), done.stderr
