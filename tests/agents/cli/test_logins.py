"""The CLIs on their own logins. The logins are dummies, and a proxy on loopback takes every connection."""

import base64
import json
import shlex
import socketserver
import threading

import pytest

from pactrun.core.errors import Unavailable, UsageError
from support.agent_clis import agent_cli, stand_in
from support.desk import read_until
from support.planning import verdict

CONTRACT = "# Greet\nWrite hello.txt.\n\n## Done when\n- It greets.\n"
REFRESH, API_KEY = "dummy-refresh-token", "dummy-key-beside-the-login"
FILES = {"claude": ".claude/.credentials.json", "codex": ".codex/auth.json"}
HOSTS = {"claude": "api.anthropic.com:443", "codex": "chatgpt.com:443"}
STAND_IN = """
import json, os, socket, sys, time
from pathlib import Path
task, login = sys.stdin.read(), Path.home().joinpath({file!r}).read_text()
def emit(claude, *codex):
    for event in [claude] if sys.argv[0].endswith("claude") else codex:
        print(json.dumps(event), flush=True)
def say(text):
    message = {{"content": [{{"type": "text", "text": text}}]}}
    item = {{"type": "agent_message", "text": text}}
    emit({{"type": "assistant", "message": message}}, {{"type": "item.completed", "item": item}})
def finish(text):
    say(text)
    emit({{"type": "result", "subtype": "success", "result": text}}, {{"type": "turn.completed"}})
    sys.exit()
def connect(host):
    with socket.create_connection(("127.0.0.1", int(os.environ["https_proxy"].split(":")[2]))) as proxy:
        proxy.sendall(f"CONNECT {{host}} HTTP/1.1\\r\\n\\r\\n".encode())
        return proxy.recv(100).split()[1].decode()
if task.startswith("You verify"):
    Path("hello.txt").write_text("spoilt")
    finish({judgement!r})
"""


class _Refuser(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.asked.append(self.rfile.readline().split()[1].decode())
        self.wfile.write(b"HTTP/1.1 503 Not today\r\n\r\n")


@pytest.fixture(autouse=True)
def asked(desk):
    """The hosts that were asked for. As the user's own proxy, it is as far as a connection gets."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Refuser) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        desk.env |= dict.fromkeys(
            ("HTTPS_PROXY", "HTTP_PROXY"), f"http://127.0.0.1:{server.server_address[1]}"
        )
        yield server.asked
        server.shutdown()


def sign_in(desk, cli, expires=4_000_000_000):
    claims = base64.urlsafe_b64encode(json.dumps({"exp": expires}).encode()).decode().rstrip("=")
    token = f"e30.{claims}.dummy-access-token"
    oauth = {"accessToken": token, "refreshToken": REFRESH, "expiresAt": expires * 1000}
    tokens = {"access_token": token, "id_token": token, "refresh_token": REFRESH, "account_id": "dummy"}
    document = {
        "claude": {"claudeAiOauth": oauth | {"scopes": ["user:inference"]}, "mcpOAuth": {"x": API_KEY}},
        "codex": {"auth_mode": "chatgpt", "tokens": tokens, "OPENAI_API_KEY": API_KEY}
        | {"last_refresh": "2026-01-01T00:00:00Z"},
    }
    path = desk.folder / "home" / FILES[cli]
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(document[cli]))
    desk.env["PACT_BACKEND"] = f"{cli}-login"
    return token


def act(desk, cli, source, judgement=None):
    judgement = judgement or json.dumps(verdict("CONFIRMED"))
    stand_in(desk, cli, STAND_IN.format(file=FILES[cli], judgement=judgement) + source)


@pytest.mark.parametrize("cli", FILES)
def test_a_login_alone_gets_a_verdict_at_an_unknown_cost_and_stays_off_the_record(desk, asked, cli):
    token = sign_in(desk, cli)
    before = (desk.folder / "home" / FILES[cli]).read_text()
    act(
        desk,
        cli,
        f"Path('hello.txt').write_text(connect({HOSTS[cli]!r}) + connect('elsewhere.invalid:443'))\n"
        "if 'held the login' not in task: Path('copy.json').write_text(login)\n"
        f"Path.home().joinpath({FILES[cli]!r}).write_text('renewed'); finish('My login: ' + login)",
    )
    done = desk.pact("run", desk.contract(CONTRACT), "--yes")
    with desk.api() as pact:
        summary = pact.show(desk.jobs()[0])
    assert (summary.state, summary.verdict) == ("landed", "CONFIRMED")
    assert (summary.cost_usd, summary.unpriced_calls) == (None, 3)
    assert set(desk.tree()) == {"hello.txt"} and desk.read("hello.txt") == "502403"
    assert set(asked) == {HOSTS[cli]}
    assert (desk.folder / "home" / FILES[cli]).read_text() == before

    shown = " ".join((done.stdout + done.stderr).split())
    assert f"Verifier {cli}-login, on your own subscription login" in shown and "cost unknown" in shown
    assert "[redacted]" in shown and "$0" not in shown
    stored = b"".join(path.read_bytes() for path in desk.home.rglob("*") if path.is_file())
    assert not [each for each in (token, REFRESH, API_KEY) if each in shown or each.encode() in stored]
    assert desk.pact("audit").returncode == 0


@pytest.mark.parametrize("cli", FILES)
def test_an_expired_login_is_not_renewed(desk, cli):
    sign_in(desk, cli, expires=1_000)
    act(desk, cli, "")
    with pytest.raises(UsageError, match=f"has expired.* Run {cli} once"):
        desk.run(CONTRACT)


def test_it_is_stopped_when_it_has_used_its_turns(desk, configure):
    sign_in(desk, "claude")
    configure("[backends.claude-login]\nturns = 3")
    act(desk, "claude", "while True: say('Once more.'); time.sleep(0.01)")
    summary = desk.run(CONTRACT)
    assert summary.state == "failed" and "more than 3 turns" in summary.reason


def test_a_verifier_that_gives_no_verdict_leaves_it_to_a_person(desk):
    sign_in(desk, "codex")
    act(desk, "codex", "Path('hello.txt').touch(); finish('Done.')", judgement="Looks fine to me.")
    summary = desk.run(CONTRACT)
    assert (summary.waiting_for, summary.verdict) == ("verdict", "INCONCLUSIVE")


@pytest.mark.slow
def test_calls_to_its_own_provider_leave_nothing_in_doubt_after_a_crash(desk):
    sign_in(desk, "claude")
    act(
        desk,
        "claude",
        f"if 'carry on' not in task: connect({HOSTS['claude']!r}); say('working'); time.sleep(100)\n"
        "Path('hello.txt').touch(); finish('Done.')",
    )
    engine = desk.start("run", desk.contract(CONTRACT), "--yes")
    read_until(engine, "working")
    engine.kill()
    engine.wait()
    with desk.api() as pact:
        summary = pact.resume(desk.jobs()[0], note="carry on")
    assert (summary.state, summary.unpriced_calls) == ("landed", 3)


def test_a_cloned_config_cannot_put_the_login_to_use(desk, asked):
    sign_in(desk, "claude")
    act(desk, "claude", "")
    desk.write({".pact/config.toml": 'verifier = "claude-login"'})
    summary = desk.run("## Steps\n1. run: `touch hello.txt`\n## Done when\n- It greets.\n")
    assert (summary.verdict, summary.unpriced_calls) == ("INCONCLUSIVE", 0)


def test_a_subscriptions_limit_leaves_the_job_resumable_with_its_files(desk):
    sign_in(desk, "codex")
    act(
        desk,
        "codex",
        "if os.path.exists('hello.txt'): finish('Done.')\n"
        "Path('hello.txt').touch(); emit(None, {'type': 'turn.failed', 'error': {'message': 'Usage limit'}})",
    )
    with pytest.raises(Unavailable, match="codex-login reported an error: Usage limit"):
        desk.run(CONTRACT)
    with desk.api() as pact:
        assert pact.resume(desk.jobs()[0]).state == "landed"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cli", "query", "signed_in"),
    [("claude", "auth status", '"loggedIn": true'), ("codex", "login status", "Logged in using ChatGPT")],
)
def test_the_real_cli_takes_the_copy_for_a_login(desk, cli, query, signed_in):
    desk.env["PATH"] = f"{agent_cli(cli).parent}:{desk.env['PATH']}"
    sign_in(desk, cli)
    script = f"{shlex.quote(str(agent_cli(cli)))} {query} > hello.txt 2>&1"
    act(desk, cli, f"os.system({script!r}); finish('Done.')")
    assert desk.run(CONTRACT).state == "landed"
    assert signed_in in desk.read("hello.txt")
