"""A program that shortens its output may leave a part of a secret."""

import pytest

from pactrun.sandbox.output import Redactor

SECRETS = ("sk-demo-key01-Zq8Lm2Xv9Tb4Rk7Wn3Hc", "correct horse battery staple")
PRINTED = {
    "assert 'sk-demo-key0...v9Tb4Rk7Wn3Hc' == 'x'": "assert '[redacted]' == 'x'",
    "'sk-de[19 chars]Rk7Wn3Hc!' != ''": "'[redacted]!' != ''",
    "key sk-demo-key01-Zq8Lm2X… and more": "key [redacted] and more",
    "...Rk7Wn3Hcorrect it": "[redacted]orrect it",
    "FAILED a.py - assert 'sk-demo-key01-Zq8Lm2...": "FAILED a.py - assert '[redacted]",
    "it was correct ho[cut]": "it was [redacted]",
    "[cut]ery staple is wrong": "[redacted] is wrong",
    "Set KEY=sk-demo-key01-... first. ....... [cut] ok": "Set KEY=sk-demo-key01-... first. ....... [cut] ok",
    "...correct horse battery staple...": "...[redacted]...",
}


@pytest.mark.parametrize("printed", PRINTED)
def test_the_part_of_a_secret_beside_a_gap_is_redacted_however_the_output_arrives(printed):
    data = printed.encode()
    for size in range(1, len(data) + 1):
        redactor = Redactor(SECRETS)
        chunks = [*(data[at : at + size] for at in range(0, len(data), size)), b""]
        assert b"".join(map(redactor.feed, chunks)).decode() == PRINTED[printed], size
