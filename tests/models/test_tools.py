"""Native tool calls and thinking models, on every wire."""

import json

import msgspec
import pytest

from pactrun.core.replies import InvalidReply, decode_arguments, split_thoughts
from pactrun.journal.audit import audit
from pactrun.models.call import Message, ProviderRefusal, Request, Tool, ToolsUnsupported
from pactrun.models.meter import Meter
from pactrun.models.upstream import Head
from support.provider import KEY, LengthStop, Status, Text, Thinks, ToolCall, ToolCalls

PATH = {"type": "object", "properties": {"path": {"type": "string"}}}
TOOLS = (Tool("read", "Read a file.", PATH),)
OPENING = (Message("system", "rules"), Message("user", "Compare a and b."))
READ_BOTH = ToolCalls(
    ToolCall("read", {"path": "a"}), ToolCall("read", {"path": "é", "at": 0.1}), text="Looking."
)
SIGNATURE = "c2lnbmVkIEZpcnN0IGxvb2su"
USE_RESPONSES = "Function tools with reasoning_effort are not supported for m. Use /v1/responses."


@pytest.fixture(params=["openai", "responses", "openrouter", "anthropic", "ollama", "gemini"])
def wire(request):
    return request.param


@pytest.fixture
def ask(user, provider, wire):
    """Ask the model `m` on each wire. A server that sends Pact to Responses stands in for OpenAI itself."""
    caller, keys = user.caller(), iter("abcdef")
    model = f"{wire.replace('responses', 'openai')}:m"
    if wire == "responses":
        provider.script("m", Status(400, USE_RESPONSES))

    def ask(messages=OPENING, **fields):
        return caller.call(model, Request(messages, **fields), key=next(keys))

    return ask


def answered(reply):
    results = [
        Message("tool", f"result {n}", tool_call_id=call.id) for n, call in enumerate(reply.tool_calls)
    ]
    return (*OPENING, reply.message, *results)


@pytest.mark.parametrize("thinks", [False, True])
def test_calls_come_with_ids_and_go_back_with_their_results(provider, wire, ask, thinks):
    provider.script("m", Thinks("First look.", READ_BOTH) if thinks else READ_BOTH, "They differ.")
    reply = ask(tools=TOOLS)
    assert (reply.text, reply.incomplete) == ("Looking.", None)
    assert [(call.name, json.loads(call.arguments)) for call in reply.tool_calls] == [
        (call.name, call.arguments) for call in READ_BOTH.calls
    ]
    assert len({call.id for call in reply.tool_calls} - {""}) == 2
    stored = msgspec.json.decode(msgspec.json.encode(answered(reply)), type=tuple[Message, ...])
    assert ask(stored, tools=TOOLS).text == "They differ."
    request = provider.calls("m")[-1]
    sent = json.dumps(request.body)
    assert request.tools == ["read"] and request.text.endswith("result 0\nresult 1")
    if wire != "gemini":  # It pairs results with calls by their order.
        assert [sent.count(f'"{call.id}"') for call in reply.tool_calls] == [2, 2]
    assert ("First look." if wire in ("openai", "ollama") else SIGNATURE) in sent or not thinks


def test_a_paid_reply_with_calls_is_there_after_a_crash(user, provider, ask):
    provider.script("m", Thinks("First look.", READ_BOTH))
    reply = ask(tools=TOOLS)
    user.governor.ledger.rebuild()
    user.environ = {"PACT_HOME": str(user.home)}
    assert user.caller(budget="0").call(reply.model, Request(OPENING, tools=TOOLS), key="a") == reply
    assert reply.thinking and user.spend.calls == 1 and audit(user.journal).problems == ()


def test_another_model_gets_the_calls_without_the_thinking(user, provider, ask):
    provider.script("other", Thinks("First look.", READ_BOTH))
    reply = user.caller().call("anthropic:other", Request(OPENING, tools=TOOLS), key="other")
    provider.script("m", "They differ.")
    ask(answered(reply), tools=TOOLS)
    sent = json.dumps(provider.calls("m")[-1].body)
    assert SIGNATURE not in sent and "First look." not in sent and "0.1" in sent


def test_anthropic_gets_its_blocks_in_order_one_message_of_results_and_marks_for_its_cache(user, provider):
    provider.script("m", Thinks("First look.", READ_BOTH), "They differ.")
    reply = user.caller().call("anthropic:m", Request(OPENING, tools=TOOLS), key="a")
    user.caller().call("anthropic:m", Request(answered(reply), tools=TOOLS), key="b")
    first, second = (request.body for request in provider.requests)
    _, said, results = (message["content"] for message in second["messages"])
    assert [block["type"] for block in said] == ["thinking", "text", "tool_use", "tool_use"]
    assert ["cache_control" in block for block in (*second["system"], *results)] == [True, False, True]
    assert (first["system"], first["tools"]) == (second["system"], second["tools"])
    assert "cache_control" in first["messages"][0]["content"][0]


def test_thinking_that_no_longer_fits_its_conversation_is_left_out(user, provider):
    bound = "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
    provider.script("m", Thinks("First look.", READ_BOTH))
    provider.always("m", lambda request: Status(400, bound) if SIGNATURE in str(request.body) else "fine")
    reply = user.caller().call("anthropic:m", Request(OPENING, tools=TOOLS), key="a")
    assert user.caller().call("anthropic:m", Request(answered(reply), tools=TOOLS), key="b").text == "fine"


def test_a_reply_that_was_cut_off_makes_no_calls(user, provider):
    provider.script("m", ToolCall("read", {"path": "a" * 400}))
    reply = user.caller().call("openai:m", Request(OPENING, max_output=50, tools=TOOLS), key="a")
    assert (reply.incomplete, reply.tool_calls) == ("length", ())


def test_a_key_in_a_calls_arguments_is_not_recorded(provider, ask):
    provider.script("m", ToolCall("read", {"path": KEY}))
    assert json.loads(ask(tools=TOOLS).tool_calls[0].arguments) == {"path": "[redacted]"}


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("ollama", Status(400, "library/m does not support tools")),
        ("openrouter", Status(404, "No endpoints found that support tool use.")),
        ("openrouter", Status(404, "No endpoints found that can handle the requested parameters.")),
        ("openai", Status(400, '"auto" tool choice requires --enable-auto-tool-choice')),
        ("openai", Status(500, "tools param requires --jinja flag")),
        ("openai", Status(500, "Unsupported param: tools")),
        ("openai", Status(400, "`tool calling` is not supported with this model")),
        ("gemini", Status(400, "Function calling is not enabled for models/m")),
    ],
)
def test_a_model_without_tools_says_so_for_nothing(user, provider, name, fault):
    provider.always("m", lambda request: fault if request.tools else "plain")
    with pytest.raises(ToolsUnsupported):
        user.caller().call(f"{name}:m", Request(OPENING, tools=TOOLS), key="k")
    assert user.spend.counted_usd == 0
    assert user.ask(f"{name}:m", key="k").text == "plain"


def test_a_faulty_tool_is_not_taken_for_a_model_without_tools(user, provider):
    provider.always("m", Status(400, "Unknown parameter: 'tools[0].function.colour'."))
    with pytest.raises(ProviderRefusal, match="rejected the request"):
        user.caller().call("openai:m", Request(OPENING, tools=TOOLS), key="k")


def test_calls_without_an_index_are_kept_apart_with_their_signatures():
    signed = {"extra_content": {"google": {"thought_signature": "s"}}}
    meter = Meter("chat")
    meter.feed(Head(200, {}))
    for name, fields, ending in (("read", signed, None), ("write", {}, "stop")):
        call = {"id": "", "function": {"name": name, "arguments": "{}"}} | fields
        chunk = {"choices": [{"delta": {"tool_calls": [call]}, "finish_reason": ending}]}
        meter.feed(f"data: {json.dumps(chunk)}\n".encode())
    outcome = meter.outcome()
    assert ([call.name for call in outcome.tool_calls], outcome.thinking) == (
        ["read", "write"],
        ({}, signed, {}),
    )


@pytest.mark.parametrize("arguments", ['{"path": ', "[]", '{"path": 7}', "{}"])
def test_arguments_are_validated(arguments):
    shape = msgspec.defstruct("Read", [("path", str)])
    assert decode_arguments('{"path": "a"}', shape).path == "a"
    with pytest.raises(InvalidReply):
        decode_arguments(arguments, shape)


def test_effort_is_sent_in_each_wires_own_words(provider, wire, ask):
    provider.script("m", "fine")
    ask(effort="xhigh")
    words = {
        "openai": '"reasoning_effort": "xhigh"',
        "anthropic": '"output_config": {"effort": "xhigh"}',
        "ollama": '"think": "high"',
        "gemini": '"thinkingLevel": "HIGH"',
    }
    assert words.get(wire, '"reasoning": {"effort": "xhigh"}') in json.dumps(provider.calls("m")[-1].body)


def test_a_model_without_effort_runs_without_it_and_the_user_is_told(user, provider):
    provider.script("m", Status(400, "This model does not support the effort parameter."), "fine")
    assert user.caller().call("anthropic:m", Request(OPENING, effort="low"), key="k").text == "fine"
    assert "output_config" not in provider.requests[1].body and "refused the effort" in user.notices[0]


def test_a_model_that_thinks_past_its_limit_gets_more_room_from_then_on(user, provider, ask):
    provider.always("m", Thinks("Hmm " * 6000, "Yes."))
    assert [ask(max_output=4000).text for _ in range(2)] == ["Yes.", "Yes."]
    assert (user.spend.calls, user.spend.output_tokens) == (3, 4000 + 2 * 6001)


def test_a_model_that_never_stops_thinking_ends_incomplete(user, provider):
    provider.always("m", LengthStop("<think>Hmm"))
    assert user.ask().incomplete == "length"
    assert [request.body["max_tokens"] for request in provider.requests] == [16_000, 64_000]


@pytest.mark.parametrize(
    ("thoughts", "text"),
    [('{"a": {"b": 1}}', '{"a": {"b": 1}}'), ('So: {"a": 1}\n', '{"a": 1}'), ('{"a": 1}? No.', "")],
)
def test_a_reply_that_ends_the_thoughts_is_found_there_and_a_draft_is_not(user, provider, thoughts, text):
    provider.script("m", Thinks(thoughts))
    assert user.ask(schema=PATH).text == text


@pytest.mark.parametrize(
    "thoughts",
    [
        '<think>{"a": 0}</think>',
        '{"a": 0}?\n</think>\n\n',
        '{"a": 0}</think>',
        ' <thought>{"a": 0}</thought>',
        "[THINK]x[/THINK]",
    ],
)
def test_thoughts_inside_the_text_are_taken_out(user, provider, thoughts):
    provider.script("m", thoughts + '{"a": 1}')
    assert user.ask().text == '{"a": 1}'


def test_a_tag_that_the_reply_only_quotes_stays():
    reply = json.dumps({"content": 'strip("</think>")\n</think>\n</think>{"a": 1}'})
    assert split_thoughts(reply) == ("", reply)


def test_thinking_that_shows_only_in_the_total_is_counted(user, provider):
    provider.script("m", Text("four", {"total_tokens": 1101}))
    assert user.ask(text="x" * 400).output_tokens == 1001
