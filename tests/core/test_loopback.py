import pytest

from pactrun.core.loopback import is_loopback, may_be_loopback


@pytest.mark.parametrize(
    ("hosts", "certainly", "maybe"),
    [
        ("localhost 127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1", True, True),
        ("0.0.0.0 :: ::ffff:0.0.0.0 llm.localhost", False, True),
        ("example.com localhost.example.com 192.0.2.1 127.0.0.1.example.com", False, False),
    ],
)
def test_which_hosts_mean_this_machine(hosts, certainly, maybe):
    assert {(is_loopback(host), may_be_loopback(host)) for host in hosts.split()} == {(certainly, maybe)}
