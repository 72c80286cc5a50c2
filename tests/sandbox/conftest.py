import pytest

from support.machine import Machine, lack


@pytest.fixture
def machine(request, tmp_path, monkeypatch):
    if reason := lack(request.param):
        pytest.skip(reason)
    machine = Machine(tmp_path.resolve(), request.param)
    monkeypatch.setenv("HOME", str(machine.home))
    for name in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(name, raising=False)
    yield machine
    machine.close()
