"""A desktop's notification service, on a session bus of its own."""

import json
import shutil
import subprocess
import sys

import pytest

from support.desk import read_until

_SERVICE = """
import asyncio, json
from dbus_fast.aio import MessageBus
from dbus_fast.service import ServiceInterface, method

class Notifications(ServiceInterface):
    @method()
    def Notify(self, app: "s", old: "u", icon: "s", title: "s", body: "s", actions: "as", hints: "a{sv}", ms: "i") -> "u":
        print(json.dumps([app, title, body]))
        return 1

    @method()
    def GetCapabilities(self) -> "as":
        return ["body", "body-markup"]

    @method()
    def GetServerInformation(self) -> "ssss":
        return ["test", "test", "1", "1.2"]

async def serve():
    bus = await MessageBus().connect()
    bus.export("/org/freedesktop/Notifications", Notifications("org.freedesktop.Notifications"))
    await bus.request_name("org.freedesktop.Notifications")
    print("ready")
    await bus.wait_for_disconnect()

asyncio.run(serve())
"""


class Desktop:
    """It lasts as long as `desk`, whose commands it gets the notices of."""

    def __init__(self, desk):
        pytest.importorskip("dbus_fast", reason="dbus-fast is not installed: it is in the notify extra")
        daemon = shutil.which("dbus-daemon") or pytest.skip(
            "dbus-daemon is not on PATH: apt-get install dbus"
        )
        bus = _start(desk, daemon, "--session", "--print-address")
        desk.env["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()
        self._service = _start(desk, sys.executable, "-u", "-c", _SERVICE)
        read_until(self._service, "ready")

    def notices(self):
        """Stop, and give the application, title and body of each notice that came."""
        self._service.kill()
        return [json.loads(line) for line in self._service.stdout]


def _start(desk, *argv):
    process = subprocess.Popen(argv, env=desk.env, stdout=subprocess.PIPE, text=True)
    desk.started.append(process)
    return process
