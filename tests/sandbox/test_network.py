"""`network:` and the gateway. Every server here is the test's own, on loopback."""

import os
import queue
import subprocess
import tempfile
import threading
from glob import glob

import pytest

from pactrun.sandbox.hosts import Hosts, may_lead_to
from pactrun.sandbox.process import Watcher
from support.machine import EACH_MECHANISM, EACH_PLACE, LINUX, program, python, under, write
from support.machine_servers import free_port, repeat_request, serving, shout

CATCHING = EACH_MECHANISM if LINUX else []
"""The mechanisms that see each plain TCP connection."""

SAY = """
    import socket, sys
    for host, port in zip(sys.argv[1::2], sys.argv[2::2]):
        try:
            link = socket.create_connection((host, int(port)), 30)
            link.sendall(b"hello\\n")
            print(link.recv(99).decode().strip() or "closed")
        except OSError:
            print("closed")
"""
ASK_PROXY = """
    import os, socket, sys
    for request in sys.argv[1:]:
        link = socket.create_connection(os.environ["HTTPS_PROXY"].removeprefix("http://").split(":"), 30)
        link.sendall(request.encode())
        print(link.makefile().read())
"""


def tunnel(authority):
    return f"CONNECT {authority} HTTP/1.1\r\n\r\nhello\n"


def recording(seen):
    return Watcher(connecting=lambda *connection: seen.append(connection))


@under(CATCHING)
def test_a_named_port_is_opened_after_the_watcher_was_told_and_no_other_is(machine):
    with (
        serving(shout) as named,
        serving(shout) as other_port,
        serving(shout, ("127.0.0.2", named.port)) as other_host,
    ):
        seen = []

        def connecting(*connection):
            seen.append((*connection, named.visits, threading.current_thread()))

        script = python(SAY, "localhost", named.port, "localhost", other_port.port, "127.0.0.2", named.port)
        said = machine.says(
            script, network=(f"localhost:{named.port}",), watcher=Watcher(connecting=connecting)
        )

        assert said.split() == ["HELLO", "closed", "closed"]
        assert seen == [("localhost", named.port, True, 0, threading.current_thread())]
        assert (other_port.visits, other_host.visits) == (0, 0)
        assert machine.says(python(SAY, "localhost", named.port)) == "closed"


@under([*EACH_MECHANISM, "none-mirror"])
def test_the_proxy_carries_requests_and_tunnels_to_named_hosts_only(machine):
    with serving(repeat_request) as web, serving(shout) as named, serving(shout) as other:
        requests = [
            f"GET http://localhost:{web.port}/a?b HTTP/1.1\r\nHost: elsewhere\r\nX-Kept: 1\r\n\r\n",
            tunnel(f"localhost:{named.port}"),
            tunnel(f"localhost:{other.port}"),
            "nonsense\r\n\r\n",
        ]
        seen, network = [], (f"localhost:{web.port}", f"localhost:{named.port}")
        said = machine.says(python(ASK_PROXY, *requests), network=network, watcher=recording(seen))

    assert f"GET /a?b HTTP/1.1\nHost: localhost:{web.port}\nX-Kept: 1\n" in said
    assert "HELLO" in said
    assert f"localhost:{other.port} is not among the hosts in network:" in said
    assert "400 Bad Request" in said
    assert other.visits == 0
    assert seen[-3:] == [("localhost", server.port, server is not other) for server in (web, named, other)]


@under(EACH_PLACE)
def test_a_name_that_resolves_to_loopback_is_refused(machine):
    with serving(shout) as server:
        alias = f"127.1:{server.port}"  # Not an address as such, but the resolver makes one of it.
        said = machine.says(python(ASK_PROXY, tunnel(alias)), network=(alias,))

    assert "403 Forbidden" in said
    assert server.visits == 0


@under(CATCHING)
def test_nothing_is_connected_if_the_watcher_raises(machine):
    def full_disk(*_):
        raise OSError("cannot journal")

    with serving(shout) as server:
        script, network = python(SAY, "localhost", server.port), (f"localhost:{server.port}",)
        with pytest.raises(OSError, match="cannot journal"):
            machine.run(script, Watcher(connecting=full_disk), network=network)

    assert server.visits == 0


@under(CATCHING)
def test_any_name_address_and_port_has_a_door(machine):
    class SeenError(Exception):
        pass

    def stop_before_connecting(*connection):
        raise SeenError(connection)

    network = ("db.example.test:22", "192.0.2.1:5432", *(f"localhost:{port}" for port in range(9000, 9020)))
    for host, port in (("db.example.test", 22), ("192.0.2.1", 5432)):
        with pytest.raises(SeenError) as seen:
            machine.run(python(SAY, host, port), Watcher(connecting=stop_before_connecting), network=network)
        assert seen.value.args == ((host, port, True),)


@under(EACH_PLACE if LINUX else [])
def test_what_a_command_sends_just_before_it_exits_is_delivered(machine):
    received = queue.SimpleQueue()
    with serving(lambda stream: received.put(stream.read()) or b"") as server:
        source = f"""
            import os, socket
            socket.create_connection(("localhost", {server.port})).send(b"bye")
            os._exit(0)
        """
        machine.says(python(source), network=(f"localhost:{server.port}",))

        assert received.get(timeout=30) == b"bye"


@under([*EACH_MECHANISM, "none-mirror"])
def test_the_gateway_is_reached_at_its_url_and_is_no_connection(machine, monkeypatch):
    (deep := machine.pact_home / ("long" * 30)).mkdir()
    monkeypatch.chdir(deep)
    source = """
        import os, socket
        link = socket.create_connection(os.environ["PACT_GATEWAY"].removeprefix("http://").split(":"), 30)
        link.sendall(b"hello\\n")
        print(link.recv(99).decode(), "https_proxy" in os.environ)
    """
    with serving(shout, "gateway"):
        said = machine.says(python(source), gateway=str(deep / "gateway"), watcher=recording(seen := []))

    assert (said.split(), seen) == (["HELLO", "False"], [])


@under(EACH_PLACE)
def test_the_users_own_proxy_and_certificates_are_used_and_its_password_is_not_shown(machine):
    asked = []

    def open_tunnel(stream):
        asked.extend(iter(stream.readline, b"\r\n"))
        return b"HTTP/1.1 200 OK\r\n\r\n"

    write(machine.home, {"company.pem": "their certificate"})
    with serving(open_tunnel) as upstream:
        machine.environ["HTTPS_PROXY"] = f"http://ada:dummy-secret@127.0.0.1:{upstream.port}"
        machine.environ["SSL_CERT_FILE"] = str(machine.home / "company.pem")
        script = (
            python(ASK_PROXY, "CONNECT a.example.test:443 HTTP/1.1\r\n\r\n") + '; env; cat "$SSL_CERT_FILE"'
        )
        said = machine.says(script, network=("*.example.test",))

    assert asked[0] == b"CONNECT a.example.test:443 HTTP/1.1\r\n"
    assert b"Proxy-Authorization: Basic YWRhOmR1bW15LXNlY3JldA==\r\n" in asked
    assert "200 Connection established" in said
    assert "their certificate" in said
    assert "dummy-secret" not in said


@pytest.fixture(scope="module")
def postgres():
    folders = sorted(glob("/usr/lib/postgresql/*/bin"))
    initdb, pg_ctl, psql = (program(name, *folders) for name in ("initdb", "pg_ctl", "psql"))
    port, user = free_port(), "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o777)

        def run(*argv):
            subprocess.run(
                [*argv, "-D", f"{folder}/data"], user=user, cwd=folder, check=True, capture_output=True
            )

        run(initdb, "--no-sync", "--no-locale", "--auth=trust", "--username=ada")
        run(pg_ctl, "start", "-l", "log", "-o", f"-p {port} -k {folder} -h 127.0.0.1 -F")
        yield psql, port
        run(pg_ctl, "stop", "-m", "immediate")


@under(EACH_MECHANISM)
def test_psql_queries_a_real_postgresql(machine, postgres):
    psql, port = postgres
    machine.environ["PATH"] += os.pathsep + os.path.dirname(psql)
    script = f"{psql} -h localhost -p {port} -U ada -Atc 'select 6 * 7' postgres"

    assert machine.says(script, network=(f"localhost:{port}",), watcher=recording(seen := [])) == "42"
    assert set(seen) == {("localhost", port, True)}
    assert machine.run(script).exit_code == 2


@pytest.mark.parametrize(
    ("entry", "host", "port", "allowed"),
    [
        ("example.com", "example.com", 443, True),
        ("example.com", "example.com", 80, True),
        ("example.com", "example.com", 22, False),
        ("example.com", "a.example.com", 443, False),
        ("*.example.com", "a.b.example.com", 443, True),
        ("*.example.com", "example.com", 443, False),
        ("*.example.com", "badexample.com", 443, False),
        ("example.com:22", "example.com", 443, False),
        ("*.0.0.1", "127.0.0.1", 80, False),
        ("[0:0::1]:5432", "::1", 5432, True),
    ],
)
def test_an_entry_allows_exactly_what_it_names(entry, host, port, allowed):
    assert Hosts([entry]).allows(host, port) is allowed


@pytest.mark.parametrize(
    "address", ["127.0.0.9", "::1", "::ffff:127.0.0.1", "0.0.0.0", "169.254.0.7", "fe80::1"]
)
def test_a_name_may_not_lead_to_this_machine_or_its_link_but_an_address_may_be_named(address):
    assert not may_lead_to("example.com", address)
    assert may_lead_to(address, address)
    assert may_lead_to("example.com", "192.0.2.1")
