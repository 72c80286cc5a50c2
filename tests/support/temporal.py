"""A real Temporal server on loopback: one for each test process, with its state in memory."""

import atexit
import shutil
import socket
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

from support.desk import eventually

_TOOLS = Path(__file__).parents[2] / ".tools" / "temporal" / "bin"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def temporal(*arguments):
    """What the `temporal` command prints about the server."""
    command = [_program(), *arguments, "--address", temporal_address()]
    return subprocess.run(command, env=_environ(), capture_output=True, text=True, check=True).stdout


@cache
def temporal_address():
    """Its `host:port`. Without the server or the SDK, the test is skipped."""
    pytest.importorskip("temporalio", reason="temporalio is not installed: it is in the fleet extra")
    port, log = free_port(), Path(_environ()["HOME"], "log")
    options = ["--headless", "--ip", "127.0.0.1", "--port", str(port)]
    options += ["--dynamic-config-value", "frontend.enableServerVersionCheck=false"]
    with log.open("w") as output:
        server = subprocess.Popen(
            [_program(), "server", "start-dev", *options],
            env=_environ(),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    atexit.register(server.wait)
    atexit.register(server.kill)
    eventually(lambda: server.poll() is not None or f":{port}" in log.read_text())
    assert server.poll() is None, f"Temporal did not start:\n{log.read_text()}"
    return f"127.0.0.1:{port}"


def _program():
    return (
        shutil.which("temporal", path=_TOOLS)
        or shutil.which("temporal")
        or pytest.skip("Temporal is not installed: micromamba create -p .tools/temporal temporalio-cli")
    )


@cache
def _environ():
    home = tempfile.mkdtemp(prefix="pact-temporal-")
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    return {"HOME": home, "TEMPORAL_VERSION_CHECK_DISABLED": "1"}
