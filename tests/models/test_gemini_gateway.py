"""The gateway in Gemini's format."""

import json
from contextlib import contextmanager
from decimal import Decimal

import httpx2
import pytest

from pactrun.models.call import CapReached
from pactrun.models.gateway import Gateway
from pactrun.models.governor import Account
from pactrun.models.prices import price_of
from support.provider import KEY, Cut, Thinks

STREAM, WHOLE = "streamGenerateContent?alt=sse", "generateContent"


def saying(*parts):
    return {"contents": [{"role": "user", "parts": list(parts)}]}


@pytest.fixture
def open_step(user, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    @contextmanager
    def open_step(budget="1"):
        account, path = Account("job1", Decimal(budget)), tmp_path / "s"
        gateway = Gateway(
            user.journal, user.settings, account, path, provider="gemini", notice=user.notices.append
        )
        with gateway, httpx2.Client(transport=httpx2.HTTPTransport(uds="s"), timeout=60) as http:

            def post(method=STREAM, key=gateway.token, **fields):
                body = saying({"text": "x" * 400}) | fields
                return http.post(
                    f"http://localhost/v1beta/models/m:{method}", json=body, headers={"x-goog-api-key": key}
                )

            yield gateway, post

    return open_step


@pytest.mark.parametrize("method", [STREAM, WHOLE])
def test_a_call_is_forwarded_with_the_real_key_and_its_thinking_is_paid_for(
    user, provider, open_step, method
):
    provider.script("m", Thinks("hmm " * 100, "four"))
    with open_step() as (gateway, post):
        assert '"STOP"' in post(method, serviceTier="priority").text
    [request] = provider.requests
    assert request.headers["x-goog-api-key"] == KEY and gateway.token not in str(request)
    assert request.body == saying({"text": "x" * 400}) | {"generationConfig": {"maxOutputTokens": 32_000}}
    assert user.spend.cost_usd == Decimal("0.000605")


def test_a_call_over_the_cap_or_with_another_key_is_not_made(provider, open_step):
    with open_step(budget="0.0001") as (gateway, post):
        assert (post(key=KEY).status_code, post().status_code) == (401, 400)
    assert isinstance(gateway.refusal, CapReached) and provider.calls("m") == []


@pytest.mark.parametrize("config", [{}, {"generation_config": {"max_output_tokens": 60_000}}])
def test_near_the_cap_the_input_is_counted_and_the_limit_lowered(user, provider, open_step, config):
    provider.script("m", "word " * 40_000)
    with open_step(budget="0.05") as (gateway, post):
        post(**saying({"text": "word " * 20_000}), **config)
    assert "max_output_tokens" not in json.dumps(provider.calls("m")[0].body)
    assert Decimal("0.04") < user.spend.cost_usd <= Decimal("0.05")
    assert isinstance(gateway.refusal, CapReached)


def test_counting_tokens_is_free(user, open_step):
    with open_step(budget="0") as (_, post):
        assert post("countTokens").json() == {"totalTokens": 100}
    assert user.spend.calls == 0


def test_the_running_count_of_a_cut_stream_settles_nothing(user, provider, open_step):
    provider.script("m", Cut("half an answer"))
    with open_step() as (_, post), pytest.raises(httpx2.RemoteProtocolError):
        post()
    assert user.spend.cost_usd is None


BY_ADDRESS = {"file_data": {"file_uri": "files/a"}}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"tools": [{"google_search": {}}]}, "tool googleSearch"),
        ({"cachedContent": "cachedContents/a"}, "cachedContent"),
        ({"generationConfig": {"candidate_count": 2}}, "candidateCount"),
        ({"generationConfig": {"responseModalities": ["IMAGE"]}}, "not text"),
        ({"generationConfig": {"maxOutputTokens": "9"}}, "output limit"),
        ({"generationConfig": 7}, "not in the form"),
        (saying({"functionResponse": {"parts": [BY_ADDRESS]}}), "file by address"),
        ({"method": "streamGenerateContent"}, "alt=sse"),
    ],
)
def test_a_request_with_no_bound_on_its_cost_is_refused(provider, open_step, fields, cause):
    with open_step() as (_, post):
        response = post(**fields)
    assert (response.status_code, provider.requests) == (400, [])
    assert cause in response.json()["error"]["message"]


def test_googles_prices_apply(user):
    assert price_of(user.settings, "gemini:gemini-3.5-flash").output > 0
