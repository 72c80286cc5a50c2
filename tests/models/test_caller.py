import json
from decimal import Decimal

import pytest

from pactrun.journal.audit import audit
from pactrun.models.call import ContextTooLong, Message, ProviderError, Request
from support.provider import (
    KEY,
    Cut,
    EndsEarly,
    ErrorInStream,
    KeepsAlive,
    LengthStop,
    NoUsage,
    PlainJson,
    Refusal,
    Stall,
    Status,
    Text,
)

every_provider = pytest.mark.parametrize("name", ["openai", "openrouter", "anthropic", "ollama", "gemini"])
pytestmark = pytest.mark.usefixtures("no_backoff")


class Cancelled(Exception):
    pass


@every_provider
@pytest.mark.parametrize("form", [Text, PlainJson])
def test_a_reply_comes_with_its_usage_and_cost(user, provider, name, form):
    provider.script("m", form({"greeting": "héllo"}))
    reply = user.ask(f"{name}:m", "x" * 400)
    assert json.loads(reply.text) == {"greeting": "héllo"}
    assert (reply.model, reply.incomplete) == (f"{name}:m", None)
    assert (reply.input_tokens, reply.output_tokens) == (100, 7)
    assert str(reply.cost_usd) == "0.000135"
    assert user.spend.cost_usd == user.spend.counted_usd == reply.cost_usd


def test_a_recorded_reply_is_returned_again_without_a_request_a_key_or_a_budget(user, provider):
    provider.script("m", "first", "second")
    first = user.ask(key="plan/1")
    assert user.ask(key="plan/1", job="job2").text == "second"
    user.environ = {"PACT_HOME": str(user.home)}
    assert user.ask(key="plan/1", budget="0") == first
    assert len(provider.requests) == 2
    assert audit(user.journal).problems == ()
    [blob] = user.journal.execute("SELECT blob FROM calls WHERE job = 'job1'")[0]
    assert user.journal.blobs.holders(blob) == ["job/job1"]


@every_provider
@pytest.mark.parametrize(
    "fault", [Cut("half an answer"), EndsEarly("half an answer"), ErrorInStream()], ids=repr
)
def test_a_broken_stream_is_no_answer_and_its_reservation_stays_spent(user, provider, name, fault):
    provider.script("m", fault, "whole")
    assert user.ask(f"{name}:m").text == "whole"
    assert (user.spend.calls, user.spend.unpriced_calls, user.spend.cost_usd) == (2, 1, None)
    assert user.spend.counted_usd > Decimal("0.08")
    assert len(user.notices) == 1


@every_provider
def test_a_length_stop_is_incomplete(user, provider, name):
    provider.script("m", LengthStop("and so on"))
    assert user.ask(f"{name}:m", key="k").incomplete == "length"
    assert user.ask(f"{name}:m", key="k").incomplete == "length"


@pytest.mark.parametrize("name", ["openai", "openrouter", "anthropic", "gemini"])
def test_a_refusal_is_incomplete(user, provider, name):
    provider.script("m", Refusal())
    assert user.ask(f"{name}:m").incomplete == "refusal"


@every_provider
def test_without_usage_the_cost_is_unknown_and_the_reservation_is_kept(user, provider, name):
    provider.script("m", NoUsage("fine"))
    reply = user.ask(f"{name}:m")
    assert (reply.text, reply.cost_usd, reply.input_tokens) == ("fine", None, None)
    assert user.spend.cost_usd is None
    assert user.spend.counted_usd > Decimal("0.08")


@pytest.mark.parametrize("count", [0, -5, None, "many"])
def test_usage_that_counts_nothing_is_not_taken_for_free(user, provider, count):
    provider.script("m", Text("fine", {"prompt_tokens": count, "completion_tokens": count}))
    assert user.ask().cost_usd is None


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("openai", Status(500)),
        ("openai", Status(429, "slow down")),
        ("anthropic", Status(529)),
        ("anthropic", Status(429, "slow down", {"retry-after": "0"})),
        ("openai", Status(503, "later", {"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"})),
        ("openrouter", Status(402, "too much is in flight", {"retry-after": "0"})),
    ],
)
def test_a_passing_error_is_retried_and_costs_nothing(user, provider, name, fault):
    provider.script("m", fault, "fine")
    reply = user.ask(f"{name}:m")
    assert (user.spend.calls, user.spend.cost_usd) == (1, reply.cost_usd)
    assert [f"HTTP {fault.code}" in line and "\n" not in line for line in user.notices] == [True]


@every_provider
@pytest.mark.parametrize("fault", [Status(529), ErrorInStream("rate limited", 429, text="")], ids=repr)
def test_a_long_overload_is_sat_out_for_nothing(user, provider, name, fault):
    provider.script("m", *[fault] * 8, "fine")
    reply = user.ask(f"{name}:m", budget="0.1")
    assert (reply.text, user.spend.calls, user.spend.counted_usd) == ("fine", 1, reply.cost_usd)


def test_an_overload_that_outlasts_the_patience_is_reported(user, provider, no_patience):
    provider.always("m", Status(503, "down for repairs"))
    with pytest.raises(ProviderError, match="down for repairs"):
        user.ask()
    assert user.spend.cost_usd == user.spend.counted_usd == 0


def test_failures_that_may_be_billed_are_retried_only_five_times(user, provider):
    provider.always("m", Cut("half an answer"))
    with pytest.raises(ProviderError, match="cut off"):
        user.ask()
    assert len(provider.requests) == 6


def test_a_server_that_has_answered_before_is_waited_for_when_it_goes_down(user, provider):
    def tick():
        if len(user.notices) > 8:
            raise Cancelled

    provider.script("m", "fine")
    user.ask()
    provider.__exit__()
    with pytest.raises(Cancelled):
        user.ask(tick=tick)


@pytest.mark.parametrize("stall", [Stall(), Stall("half an answer"), KeepsAlive()], ids=repr)
def test_a_call_that_passes_its_deadline_is_given_up(user, provider, stall):
    provider.always("m", stall)
    with pytest.raises(ProviderError, match=r"did not finish a reply in its 0.3s.*timeout:"):
        user.caller().call("openrouter:m", Request((Message("user", "Well?"),), timeout=0.3), key="k")
    assert provider.hung_up.wait(30) and len(provider.calls("m")) == 1


def test_keep_alives_do_not_pass_for_progress(user, provider, monkeypatch):
    monkeypatch.setattr("pactrun.models.spender.SILENCE_SECONDS", 0.5)
    provider.script("m", KeepsAlive())
    provider.always("m", "fine")
    assert user.ask().text == "fine"
    assert "nothing came" in user.notices[0]


def test_a_refused_connection_costs_nothing(user, provider):
    provider.__exit__()
    with pytest.raises(ProviderError, match=f"{provider.url}/v1 gave no reply.*refused"):
        user.ask()
    assert user.spend.cost_usd == user.spend.counted_usd == 0


QUOTA = {"error": {"message": "You exceeded your current quota", "code": "insufficient_quota"}}
SPEND_LIMIT = {"error": {"message": "Limit", "details": {"error_code": "enforced_spend_limit_reached"}}}


@pytest.mark.parametrize(
    ("name", "fault", "message"),
    [
        ("openai", Status(429, QUOTA, {"retry-after": "1"}), "out of credit"),
        ("openrouter", Status(402, "Insufficient credits"), "out of credit"),
        ("openrouter", ErrorInStream("Insufficient credits", 402), "out of credit"),
        ("anthropic", Status(402, "Pay up", {"retry-after": "1"}), "out of credit"),
        ("anthropic", Status(429, SPEND_LIMIT), "out of credit"),
        ("anthropic", Status(400, "Your credit balance is too low"), "out of credit"),
        ("anthropic", Status(401, "invalid x-api-key"), "Check ANTHROPIC_API_KEY in the environment"),
        (
            "gemini",
            Status(400, {"error": {"details": [{"reason": "API_KEY_INVALID"}]}}),
            "Check GEMINI_API_KEY",
        ),
        ("ollama", Status(404, "model 'm' not found"), "has no model ollama:m"),
        ("openai", Status(403, "not in your region"), "rejected the request.*not in your region"),
        ("openai", Status(429, "daily limit", {"retry-after": "7200"}), "resets in 2h.*wait_for_reset"),
    ],
)
def test_a_lasting_error_is_explained_and_not_retried(user, provider, name, fault, message):
    provider.always("m", fault)
    with pytest.raises(ProviderError, match=message):
        user.ask(f"{name}:m")
    assert len(provider.calls("m")) == 1


def test_a_stated_reset_is_waited_for_when_the_user_allows_it(user, provider):
    user.configure('wait_for_reset = "1m"')
    provider.script("m", Status(429, QUOTA, {"retry-after": "0.1"}), "fine")
    assert user.ask().text == "fine"
    assert "Trying again in 0.1s" in user.notices[0]


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("openai", Status(400, {"error": {"message": "Too long", "code": "context_length_exceeded"}})),
        ("openai", Status(400, "the request exceeds the available context size, try increasing it")),
        ("anthropic", Status(400, "prompt is too long: 210000 tokens > 200000 maximum")),
        ("anthropic", Status(413, "Request exceeds the maximum size")),
        ("ollama", ErrorInStream("the input length exceeds the context length")),
    ],
)
def test_a_request_that_is_too_long_says_so(user, provider, name, fault):
    provider.script("m", fault)
    with pytest.raises(ContextTooLong):
        user.ask(f"{name}:m")


@pytest.mark.parametrize("error", [Cancelled, KeyboardInterrupt])
@pytest.mark.parametrize("stall", [Stall(), Stall("half an answer")], ids=repr)
def test_a_silent_call_can_be_abandoned_and_then_counts_as_spent(user, provider, stall, error):
    def tick():
        if provider.input_tokens:
            raise error

    provider.script("m", stall)
    with pytest.raises(error):
        user.ask(tick=tick)
    assert provider.hung_up.wait(30)
    assert user.spend.cost_usd is None
    assert user.spend.counted_usd > Decimal("0.08")


def test_a_wait_before_a_retry_can_be_abandoned_for_nothing(user, provider):
    def tick():
        if user.notices:
            raise Cancelled

    provider.script("m", Status(429, "slow down", {"retry-after": "50"}))
    with pytest.raises(Cancelled):
        user.ask(tick=tick)
    assert user.spend.cost_usd == user.spend.counted_usd == 0


def test_a_key_that_the_provider_echoes_goes_no_further(user, provider):
    provider.script("m", Status(500, f"oops {KEY}"), f"<{KEY}>", Status(401, f"Incorrect key: {KEY}"))
    assert user.ask().text == "<[redacted]>"
    with pytest.raises(ProviderError) as error:
        user.ask()
    assert KEY not in f"{error.value} {user.notices}"
    assert not any(KEY.encode() in path.read_bytes() for path in user.home.rglob("*") if path.is_file())


def test_a_reply_is_recorded_although_the_keys_file_is_spoiled_during_the_call(user, provider):
    def spoil(request):
        (user.home / ".env").write_text("not a pair\n")
        return "Paid for."

    provider.script("m", spoil)
    assert user.ask(key="one").text == "Paid for."
    (user.home / ".env").unlink()
    assert user.ask(key="one").text == "Paid for."
    assert len(provider.calls("m")) == user.spend.calls == 1 and user.spend.cost_usd > 0


def test_a_call_is_paid_for_although_its_reply_cannot_be_stored(user, provider):
    (user.home / "blobs").write_text("A file, where large blobs need a folder.")
    provider.script("m", "long " * 30_000)
    with pytest.raises(OSError):
        user.ask(max_output=100_000)
    assert user.spend.calls == 1 and user.spend.cost_usd > 0


def test_a_redirect_is_not_followed(user, provider):
    provider.always("m", Status(307, "moved", {"location": f"{provider.url}/api/v1/chat/completions"}))
    with pytest.raises(ProviderError, match="Set OPENAI_BASE_URL to the final address"):
        user.ask()
    assert len(provider.requests) == 1


def test_loopback_does_not_go_through_a_proxy(user, provider, monkeypatch):
    with type(provider)() as proxy:
        for variable in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(variable, proxy.url)
        monkeypatch.setenv("no_proxy", "")
        provider.script("m", "direct")
        assert user.ask().text == "direct"
        assert proxy.requests == []


def test_text_that_is_not_unicode_is_still_sent(user, provider):
    provider.script("m", "fine")
    user.ask(text="file-\udcff.txt")
    assert provider.requests[0].text == "file-?.txt"
