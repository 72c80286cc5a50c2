"""The official SDKs, validating strictly, agree that the scripted provider speaks their formats."""

import json

import anthropic
import openai
import pytest

from support.provider import KEY, ErrorInStream, Refusal, Thinks, ToolCall, ToolCalls

QUESTION = [{"role": "user", "content": "x" * 40}]
TOOL_CALL = ToolCall("write", {"path": "a.txt"})
STRICT = {"api_key": KEY, "max_retries": 0, "_strict_response_validation": True}


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def gpt(provider):
    with openai.OpenAI(base_url=f"{provider.url}/v1", **STRICT) as client:
        yield client


@pytest.fixture
def claude(provider):
    with anthropic.Anthropic(base_url=provider.url, **STRICT) as client:
        yield client


def test_chat(provider, gpt):
    provider.script("m", "hello, world", TOOL_CALL, Refusal("no"), "hello, world", ErrorInStream())
    replies = []
    for _ in range(3):
        with gpt.chat.completions.stream(
            model="m", messages=QUESTION, stream_options={"include_usage": True}
        ) as s:
            replies.append(s.get_final_completion())
    text, tool, refusal = (reply.choices[0].message for reply in replies)
    assert (text.content, replies[0].usage.total_tokens, refusal.refusal) == ("hello, world", 13, "no")
    assert json.loads(tool.tool_calls[0].function.arguments) == TOOL_CALL.arguments
    [cut] = gpt.chat.completions.create(model="m", messages=QUESTION, max_tokens=1).choices
    assert (cut.message.content, cut.finish_reason) == ("hell", "length")
    with pytest.raises(openai.APIError, match="Overloaded"):
        list(gpt.chat.completions.create(model="m", messages=QUESTION, stream=True))


def test_responses(provider, gpt):
    provider.script(
        "m", "hello, world", TOOL_CALL, ToolCall("apply_patch", "*** Begin"), Refusal("no"), "hello"
    )
    replies = []
    for _ in range(4):
        with gpt.responses.stream(model="m", input=QUESTION) as stream:
            replies.append(stream.get_final_response())
    text, tool, free_form, refusal = replies
    assert (text.output_text, text.usage.total_tokens) == ("hello, world", 13)
    assert json.loads(tool.output[0].arguments) == TOOL_CALL.arguments
    assert (free_form.output[0].input, refusal.output[0].content[0].refusal) == ("*** Begin", "no")
    cut = gpt.responses.create(model="m", input=QUESTION, max_output_tokens=1)
    assert (cut.output_text, cut.incomplete_details.reason) == ("hell", "max_output_tokens")


def test_messages(provider, claude):
    provider.script("m", "hello, world", TOOL_CALL, "hello", ErrorInStream())
    replies = []
    for _ in range(2):
        with claude.messages.stream(model="m", messages=QUESTION, max_tokens=99) as stream:
            replies.append(stream.get_final_message())
    text, tool = replies
    assert (text.content[0].text, text.usage.input_tokens, text.usage.output_tokens) == (
        "hello, world",
        10,
        3,
    )
    assert (tool.content[0].input, tool.stop_reason) == (TOOL_CALL.arguments, "tool_use")
    cut = claude.messages.create(model="m", messages=QUESTION, max_tokens=1)
    assert (cut.content[0].text, cut.stop_reason) == ("hell", "max_tokens")
    with pytest.raises(anthropic.APIError, match="Overloaded"):
        list(claude.messages.create(model="m", messages=QUESTION, max_tokens=9, stream=True))


def test_thoughts_text_and_several_calls_in_one_turn(provider, gpt, claude):
    provider.always("m", Thinks("Hmm, well.", ToolCalls(TOOL_CALL, TOOL_CALL, text="Both.")))
    with gpt.chat.completions.stream(model="m", messages=QUESTION) as stream:
        message = stream.get_final_completion().choices[0].message
    assert (message.content, len({call.id for call in message.tool_calls})) == ("Both.", 2)
    with gpt.responses.stream(model="m", input=QUESTION) as stream:
        items = stream.get_final_response().output
    assert [item.type for item in items] == ["reasoning", "message", "function_call", "function_call"]
    with claude.messages.stream(model="m", messages=QUESTION, max_tokens=99) as stream:
        thought, text, *calls = stream.get_final_message().content
    assert (thought.thinking, text.text) == ("Hmm, well.", "Both.")
    assert [call.input for call in calls] == [TOOL_CALL.arguments] * 2


def test_the_queue_comes_first_then_the_fallback_and_otherwise_an_error(provider, gpt):
    provider.script("m", "queued")
    provider.always("m", lambda request: request.text.upper())
    assert [gpt.responses.create(model="m", input="hi").output_text for _ in range(2)] == ["queued", "HI"]
    with pytest.raises(openai.BadRequestError, match="nothing is scripted for other"):
        gpt.responses.create(model="other", input="hi")
    assert (len(provider.calls("m")), provider.input_tokens, provider.output_tokens) == (2, 2, 3)
