import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from pactrun.board.errors import BoardError
from pactrun.core.errors import Unavailable, UsageError
from support.desk import eventually

pytestmark = pytest.mark.slow
TOP = Path(__file__).parents[2]


def program(name, folder, remedy):
    return (
        shutil.which(name, path=folder) or shutil.which(name) or pytest.skip(f"{name} is missing: {remedy}")
    )


@pytest.fixture
def largest_body():
    return "4m"


@pytest.fixture
def nginx(team, tmp_path, stack, largest_body):
    """The URL of deploy/nginx.conf in front of the service. Only its addresses and paths are changed."""
    server = program("nginx", "/usr/sbin", "apt-get install nginx")
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    files = ("-keyout", tmp_path / "privkey.pem", "-out", tmp_path / "fullchain.pem")
    openssl = program("openssl", "/usr/bin", "apt-get install openssl")
    subprocess.run([openssl, *certificate.split(), *files], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    site = (TOP / "deploy/nginx.conf").read_text().replace("/etc/nginx/tls", str(tmp_path))
    site = site.replace("body_size 4m", f"body_size {largest_body}")
    site = site.replace("service:8750", f"127.0.0.1:{team.port}")
    site = site.replace("listen 443", f"listen 127.0.0.1:{address[1]}")
    scratch = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {scratch}\n{site} }}"
    )
    process = stack.enter_context(
        subprocess.Popen([server, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
    )
    stack.callback(process.terminate)
    eventually(lambda: (tmp_path / "nginx.pid").exists() or process.poll())
    return f"https://127.0.0.1:{address[1]}"


def test_through_nginx_tls_is_verified_changes_are_pushed_and_a_stopped_service_is_an_outage(
    team, nginx, ada, bob, tmp_path
):
    with pytest.raises(Unavailable, match="CERTIFICATE_VERIFY_FAILED"):
        ada.log_in(team, nginx)
    for member in (ada, bob):
        member.log_in(team, nginx, ca=tmp_path / "fullchain.pem")
    news = ada.clone.news()
    assert next(news).agents == ()
    his = bob.join("Add a caller")
    assert next(news).agents[0].objective == "Add a caller"

    team.stop()
    assert "HTTP 502" in his.checkpoint("Meanwhile").notice and next(news).offline
    team.start()
    his.sync()
    assert any("Meanwhile" in view.context for view in news)

    for token in list(team.admin.tokens):
        team.admin.revoke(token)
    with pytest.raises(UsageError, match="revoked"):
        next(news)


@pytest.mark.parametrize("largest_body", ["50k"])
def test_a_call_that_a_stricter_proxy_finds_too_large_is_refused_and_not_queued(team, nginx, ada, tmp_path):
    hers = ada.log_in(team, nginx, ca=tmp_path / "fullchain.pem").join()
    with pytest.raises(BoardError, match="larger than the team service"):
        hers.refine(changes=[f"{n}".ljust(500, "a") for n in range(200)])
    assert ada.clone.standing().queued == 0


def test_compose_needs_a_password_builds_from_this_checkout_and_publishes_only_tls(tmp_path):
    compose = program("docker-compose", TOP / ".tools/conda/bin", "it is on conda-forge")
    command = [
        compose,
        "--env-file",
        "/dev/null",
        "-f",
        TOP / "deploy/compose.yaml",
        "config",
        "--format",
        "json",
    ]
    refused = subprocess.run(command, env={"HOME": str(tmp_path)}, capture_output=True, text=True)
    assert refused.returncode and "Put POSTGRES_PASSWORD" in refused.stderr
    shown = subprocess.check_output(command, env={"HOME": str(tmp_path), "POSTGRES_PASSWORD": "test"})
    services = json.loads(shown)["services"]
    assert [
        (name, port["published"]) for name, each in services.items() for port in each.get("ports", ())
    ] == [("nginx", "443")]
    assert services["service"]["build"] == {"context": str(TOP), "dockerfile": "deploy/Dockerfile"}


def test_schemathesis_finds_no_server_error_and_no_reply_outside_the_description(team, tmp_path):
    pytest.importorskip("schemathesis")
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [
        Path(sys.executable).with_name("schemathesis"),
        *("run", f"{team.url}/openapi.json", "--header", f"Authorization: Bearer {team.token('ada')}"),
        *("--checks", checks, "--seed", "1", "--max-examples", "100", "--phases", "fuzzing"),
        *("--exclude-path", "/v1/events"),  # Its reply never ends.
        *("--suppress-health-check", "all", "--generation-database", "none"),
    ]
    done = subprocess.run(command, cwd=tmp_path, env={}, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 and "Tested: 4" in done.stdout, done.stdout + done.stderr


def test_any_well_formed_call_of_a_joined_agent_gets_the_boards_reply(team):
    """Names drawn at random are refused at the door, so this goes on to the rules behind it."""
    schemathesis = pytest.importorskip("schemathesis")
    from hypothesis import HealthCheck, given, settings
    from hypothesis.strategies import sampled_from

    http = team.board("ada").http
    operation = schemathesis.openapi.from_dict(http.get("/openapi.json").json())["/v1/board"]["POST"]

    def send(agent, call):
        request = {"v": 1, "id": f"r{len(replies)}", "agent": agent, "call": call}
        replies.append(http.post("/v1/board", content=json.dumps(request)).raise_for_status().json())

    @settings(
        max_examples=100,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(operation.as_strategy(), sampled_from(["one", "two"]))
    def call_as_a_member(case, agent):
        send(agent, {"op": "join", "objective": "Work", "workspace": agent, "relies": ["."]})
        assert replies[-1]["type"] == "view"
        send(agent, case.body["call"])

    replies = []
    call_as_a_member()
    assert http.get("/").status_code == 200
