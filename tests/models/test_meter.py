from pactrun.models.meter import Meter
from pactrun.models.upstream import Head

TEXT = b'data: {"choices": [{"delta": {"content": "hi"}}]}\r\n\r\n'
STOP = b'data:{"choices": [{"delta": {}, "finish_reason": "stop"}]}\r\n\r\n'
DONE = b"data: [DONE]\r\n\r\n"


def read(*blocks, wire="chat"):
    meter = Meter(wire)
    for part in (Head(200, {}), *blocks):
        meter.feed(part)
    return meter.outcome()


def test_a_stream_is_complete_only_when_the_model_says_why_it_stopped():
    assert read(b": comment\n", TEXT, STOP, DONE).text == "hi"
    assert "cut off" in read(TEXT, DONE).failure.detail


def test_a_stream_with_a_damaged_event_is_no_answer():
    assert read(TEXT, b'data: {"choices": [{"del\n\n', STOP, DONE).ending is None


def test_a_web_page_is_no_answer_and_may_not_have_been_free():
    outcome = read(b"<html>Sign in</html>")
    assert (outcome.failure.kind, outcome.free) == ("rejected", False)


def test_a_running_count_is_not_the_final_one():
    running = b'data: {"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 1}}\n\n'
    assert read(TEXT, running).usage is None


def test_anthropics_counts_are_cumulative_and_need_message_stop():
    events = [
        b'data: {"type": "message_start", "message": {"usage": {"input_tokens": 9, "output_tokens": 1}}}\n',
        b'data: {"type": "message_delta", "delta": {}, "usage": {"output_tokens": 4}}\n',
        b'data: {"type": "message_delta", "delta": {}, "usage": {"output_tokens": 6}}\n',
    ]
    assert read(*events, wire="messages").ending is None
    usage = read(*events, b'data: {"type": "message_stop"}\n', wire="messages").usage
    assert (usage.input_tokens, usage.output_tokens) == (9, 6)
