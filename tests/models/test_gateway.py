"""The gateway, with the official SDKs as its clients."""

import json
import os
import socket
from contextlib import ExitStack, contextmanager
from decimal import Decimal

import anthropic
import httpx2
import openai
import pytest

from pactrun.core.errors import UsageError
from pactrun.models.call import CapReached, ProviderError
from pactrun.models.gateway import Gateway
from pactrun.models.governor import Account
from support.provider import KEY, Cut, EndsEarly, ErrorInStream, NoUsage, Stall, Status

every_wire = pytest.mark.parametrize("wire", ["messages", "responses", "chat"])
streaming_or_not = pytest.mark.parametrize("stream", [True, False])
API_ERRORS = (anthropic.APIStatusError, openai.APIStatusError)
LIMITS = {"messages": "max_tokens", "responses": "max_output_tokens", "chat": "max_completion_tokens"}


class Step:
    """An agent's side of the socket."""

    def __init__(self, gateway, path, wire):
        self.gateway, self.wire = gateway, wire
        self.http = httpx2.Client(transport=httpx2.HTTPTransport(uds=path), base_url="http://localhost")
        options = {"api_key": gateway.token, "http_client": self.http, "timeout": 60}
        if wire == "messages":
            self.sdk = anthropic.Anthropic(base_url="http://localhost", max_retries=0, **options)
        else:
            self.sdk = openai.OpenAI(base_url="http://localhost/v1", max_retries=0, **options)

    def create(self, text="x" * 400, **fields):
        messages = [{"role": "user", "content": text}]
        if self.wire == "messages":
            return self.sdk.messages.create(model="m", messages=messages, **{"max_tokens": 16_000} | fields)
        if self.wire == "responses":
            return self.sdk.responses.create(model="m", input=messages, **fields)
        return self.sdk.chat.completions.create(model="m", messages=messages, **fields)

    def ask(self, stream=True, **fields):
        reply = self.create(stream=stream, **fields)
        match self.wire, stream:
            case "messages", True:
                return "".join(event.delta.text for event in reply if event.type == "content_block_delta")
            case "responses", True:
                return "".join(event.delta for event in reply if event.type == "response.output_text.delta")
            case "chat", True:
                return "".join(chunk.choices[0].delta.content or "" for chunk in reply)
            case "messages", False:
                return reply.content[0].text
        return reply.output_text if self.wire == "responses" else reply.choices[0].message.content

    def post(self, path, **options):
        return self.http.post(path, headers={"x-api-key": self.gateway.token}, **options)


@pytest.fixture
def open_step(user, tmp_path):
    folder = tmp_path / ("a-long-name-" * 12)
    folder.mkdir()

    @contextmanager
    def open_step(wire, budget="1", name=None):
        name = name or ("anthropic" if wire == "messages" else "openai")
        account, path = Account("job1", Decimal(budget)), folder / "gateway.sock"
        with ExitStack() as stack:
            gateway = Gateway(
                user.journal, user.settings, account, path, provider=name, notice=user.notices.append
            )
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            step = Step(gateway, f"/proc/self/fd/{descriptor}/{path.name}", wire)
            stack.callback(step.http.close)
            with gateway:
                yield step
        assert not path.exists()

    return open_step


@every_wire
@streaming_or_not
@pytest.mark.parametrize("name", [None, "openrouter"])
def test_a_call_is_forwarded_with_the_real_key_and_metered(user, provider, open_step, wire, stream, name):
    provider.script("m", "twelve chars")
    with open_step(wire, name=name) as step:
        assert step.ask(stream) == "twelve chars"
    [request] = provider.requests
    assert KEY in str(request.headers)
    assert step.gateway.token not in str(request)
    assert (user.spend.calls, user.spend.cost_usd) == (1, Decimal("0.000115"))
    assert step.gateway.refusal is None


def test_counting_tokens_is_free(user, open_step):
    with open_step("messages", budget="0") as step:
        count = step.sdk.beta.messages.count_tokens(
            model="m", messages=[{"role": "user", "content": "x" * 40}]
        )
    assert (count.input_tokens, user.spend.calls) == (10, 0)


def test_only_the_steps_own_token_is_accepted(provider, open_step):
    with open_step("chat") as earlier:
        pass
    with open_step("chat") as step:
        for key in (earlier.gateway.token, KEY):
            step.sdk.api_key = key
            with pytest.raises(openai.AuthenticationError):
                step.ask()
    assert provider.requests == []


@pytest.mark.parametrize("path", ["/v1/files", "/v1/messages", "/v1/responses/compact", "/v1/batches"])
def test_no_other_route_is_forwarded(provider, open_step, path):
    with open_step("chat") as step:
        assert step.post(path, json={"model": "m"}).status_code == 404
    assert (provider.requests, step.gateway.refusal) == ([], None)


@every_wire
def test_a_call_over_the_cap_gets_the_status_that_its_cli_does_not_retry(provider, open_step, wire):
    with open_step(wire, budget="0.0001") as step, pytest.raises(API_ERRORS, match="--budget N") as error:
        step.ask()
    assert error.value.status_code == (402 if wire == "messages" else 400)
    assert isinstance(step.gateway.refusal, CapReached)
    assert provider.calls("m") == []


@every_wire
def test_near_the_cap_the_limit_is_lowered_and_a_reply_that_it_cuts_is_the_caps_doing(
    user, provider, open_step, wire
):
    provider.script("m", "word " * 20_000)
    with open_step(wire, budget="0.01") as step:
        step.ask()
    assert 1000 < provider.calls("m")[0].body[LIMITS[wire]] < 2000
    assert Decimal("0.009") < user.spend.cost_usd <= Decimal("0.01")
    assert isinstance(step.gateway.refusal, CapReached)


@pytest.mark.parametrize("wire", ["messages", "responses"])
def test_near_the_cap_the_provider_counts_the_input(user, provider, open_step, wire):
    provider.script("m", "fits")
    with open_step(wire, budget="0.05") as step:
        assert step.ask(text="word " * 20_000) == "fits"
    assert user.spend.cost_usd == Decimal("0.025005")


def test_a_lowered_limit_still_leaves_room_to_think(provider, open_step):
    provider.script("m", "thought")
    with open_step("messages", budget="0.02") as step:
        step.ask(thinking={"type": "enabled", "budget_tokens": 15_000})
    body = provider.calls("m")[0].body
    assert 1024 <= body["thinking"]["budget_tokens"] < body["max_tokens"] < 4000


def test_a_limit_is_added_and_a_dearer_tier_is_dropped(provider, open_step):
    provider.script("m", "fine")
    with open_step("responses") as step:
        step.ask(service_tier="priority")
    assert provider.requests[0].body["max_output_tokens"] == 32_000
    assert "service_tier" not in provider.requests[0].body


def test_a_field_that_the_gateway_added_is_dropped_if_the_server_rejects_it(provider, open_step):
    provider.script("m", Status(400, "Unknown field: max_completion_tokens"), "fine")
    with open_step("chat") as step:
        assert step.ask(max_tokens=50) == "fine"
    assert provider.requests[1].body["max_tokens"] == 50
    assert step.gateway.refusal is None


def saying(*parts, field="messages"):
    return {field: [{"role": "user", "content": list(parts)}]}


BY_URL = {"type": "image", "source": {"type": "url", "url": "http://localhost/a.png"}}


@pytest.mark.parametrize(
    ("wire", "fields", "cause"),
    [
        ("chat", {"n": 3}, "n above 1"),
        ("chat", {"web_search_options": {"search_context_size": "low"}}, "web_search_options"),
        ("chat", {"model": "m:online"}, "m:online"),
        ("chat", saying({"type": "image_url", "image_url": {"url": "http://localhost/a.png"}}), "image"),
        ("responses", {"previous_response_id": "resp_1"}, "previous_response_id"),
        ("responses", {"tools": [{"type": "web_search"}]}, "tool web_search"),
        ("responses", saying({"type": "input_file", "file_id": "f"}, field="input"), "input_file"),
        ("messages", {"tools": [{"type": "web_fetch_20250910", "name": "web_fetch"}]}, "tool web_fetch"),
        ("messages", saying({"type": "tool_result", "content": [BY_URL]}), "image"),
        ("messages", saying({"type": "document", "source": {"type": "file", "file_id": "f"}}), "document"),
        ("messages", {"max_tokens": -1}, "output limit"),
        ("messages", {"tools": 7}, "not in the form"),
        ("messages", {"model": None}, "names no model"),
    ],
)
def test_a_request_with_no_bound_on_its_cost_is_refused(user, provider, open_step, wire, fields, cause):
    path = "/v1/chat/completions" if wire == "chat" else f"/v1/{wire}"
    with open_step(wire) as step:
        response = step.post(path, json={"model": "m"} | fields)
    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]
    assert (provider.requests, len(user.notices)) == ([], 1)


def test_an_inline_image_and_the_clients_own_tools_pass(provider, open_step):
    provider.script("m", "a cat")
    image = {
        "type": "image",
        "source": {"type": "base64", "media_type": "image/png", "data": "A" * 2_000_000},
    }
    call = {"type": "tool_use", "id": "t", "name": "save", "input": {"type": "file"}}
    tools = [{"name": "save", "input_schema": {"type": "object"}}, {"type": "bash_20250124", "name": "bash"}]
    with open_step("messages", budget="0.2") as step:
        assert step.ask(text=[image, call], tools=tools) == "a cat"
    assert len(provider.requests) == 1


def test_a_body_that_is_not_json_is_refused(open_step):
    with open_step("chat") as step:
        assert "not a JSON object" in step.post("/v1/chat/completions", content=b"\xff{").text


@every_wire
@pytest.mark.parametrize(
    ("fault", "cause"), [(Status(401, f"bad {KEY}"), "refused the key"), (Status(402), "credit")]
)
def test_a_bad_key_or_no_credit_stops_the_client(user, provider, open_step, wire, fault, cause):
    provider.script("m", fault)
    with open_step(wire) as step, pytest.raises(API_ERRORS, match=cause) as error:
        step.ask()
    assert error.value.status_code == (402 if wire == "messages" else 400)
    assert KEY not in error.value.response.text
    assert isinstance(step.gateway.refusal, ProviderError)
    assert user.spend.cost_usd == user.spend.counted_usd == 0


@every_wire
@streaming_or_not
def test_a_passing_error_is_retried_unseen_and_for_nothing(
    user, provider, open_step, wire, stream, no_backoff
):
    busy = Status(429, "Slow down", {"retry-after": "0.01"})
    provider.script("m", busy, busy, Status(529), ErrorInStream(text=""), "at last")
    with open_step(wire) as step:
        assert step.ask(stream) == "at last"
    assert (user.spend.calls, user.spend.unpriced_calls, step.gateway.refusal) == (1, 0, None)


def test_a_key_that_the_provider_echoes_does_not_reach_the_client(provider, open_step):
    provider.script("m", f"echo {KEY}")
    with open_step("messages") as step:
        assert step.ask(stream=False) == "echo [redacted]"


@pytest.mark.parametrize("fault", [Status(529, "Overloaded"), ErrorInStream(text="")], ids=repr)
def test_an_error_that_outlasts_the_patience_reaches_the_client(
    user, provider, open_step, fault, no_patience
):
    provider.script("m", fault)
    with open_step("messages") as step, pytest.raises(anthropic.APIError, match="Overloaded"):
        step.ask()
    assert isinstance(step.gateway.refusal, ProviderError) and user.spend.counted_usd == 0


PDF = {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "JVBERi0x"}}


@pytest.mark.parametrize("counts", [True, False])
def test_a_pdf_passes_if_the_provider_counts_it_and_else_becomes_a_note(user, provider, open_step, counts):
    provider.counts_tokens = counts
    provider.script("m", "read it")
    with open_step("messages") as step:
        assert step.ask(text=[{"type": "tool_result", "tool_use_id": "t", "content": [PDF]}]) == "read it"
    [call] = provider.calls("m")
    assert ("JVBERi0x" in str(call.body), "could not be attached" in call.text) == (counts, not counts)
    assert (len(user.notices), step.gateway.refusal) == (not counts, None)


def test_without_a_count_a_long_session_still_uses_most_of_its_budget(user, provider, open_step):
    provider.counts_tokens = False
    provider.always("m", "go on")
    history = []
    with open_step("messages", budget="0.3", name="openrouter") as step:
        while not step.gateway.refusal:
            history += [{"role": "user", "content": f"{len(history):4} " * 2000}]
            step.post("/v1/messages", json={"model": "m", "messages": history, "max_tokens": 1000})
    assert isinstance(step.gateway.refusal, CapReached)
    assert Decimal("0.25") < user.spend.cost_usd <= Decimal("0.3")


def test_a_provider_that_is_down_is_a_502_that_costs_nothing(user, provider, open_step, no_backoff):
    provider.__exit__()
    with open_step("chat") as step, pytest.raises(openai.InternalServerError, match="gave no reply"):
        step.ask()
    assert isinstance(step.gateway.refusal, ProviderError)
    assert user.spend.counted_usd == 0


@every_wire
@pytest.mark.parametrize("fault", [Cut, EndsEarly])
def test_a_cut_stream_reaches_the_client_as_cut(user, provider, open_step, wire, fault):
    provider.script("m", fault("half an answer"))
    lost = (httpx2.RemoteProtocolError, anthropic.APIConnectionError, openai.APIConnectionError)
    with open_step(wire) as step, pytest.raises(lost):
        step.ask()
    assert user.spend.cost_usd is None
    assert user.spend.counted_usd > Decimal("0.08")


@every_wire
def test_a_reply_without_usage_keeps_its_reservation(user, provider, open_step, wire):
    provider.script("m", NoUsage("fine"))
    with open_step(wire) as step:
        assert step.ask() == "fine"
    assert (user.spend.cost_usd, user.spend.unpriced_calls) == (None, 1)


def test_a_stream_is_relayed_as_it_comes_and_a_client_that_leaves_ends_the_call(user, provider, open_step):
    provider.script("m", Stall("firstlater"))
    with open_step("chat") as step:
        with step.create(stream=True) as stream:
            assert next(stream).choices[0].delta.content == "first"
        assert provider.hung_up.wait(30)
    assert (user.spend.cost_usd, step.gateway.refusal) == (None, None)


def test_closing_abandons_calls_in_flight_and_idle_clients(user, provider, tmp_path, monkeypatch):
    provider.script("m", Stall("firstlater"))
    monkeypatch.chdir(tmp_path)
    account = Account("job1", Decimal(1))
    gateway = Gateway(user.journal, user.settings, account, tmp_path / "s", provider="openai", notice=print)
    body = json.dumps({"model": "m", "stream": True})
    head = f"POST /v1/responses HTTP/1.1\r\nx-api-key: {gateway.token}\r\ncontent-length: {len(body)}"
    with socket.socket(socket.AF_UNIX) as idle, socket.socket(socket.AF_UNIX) as busy, gateway:
        idle.connect("s")
        busy.connect("s")
        busy.sendall(f"{head}\r\n\r\n{body}".encode())
        assert busy.recv(12) == b"HTTP/1.1 200"
    assert (user.spend.calls, user.spend.cost_usd) == (1, None)
    assert provider.hung_up.wait(30)


def test_ollama_is_not_offered_because_its_compatible_routes_cut_context(open_step):
    with pytest.raises(UsageError, match="cannot use"), open_step("chat", name="ollama"):
        pass
