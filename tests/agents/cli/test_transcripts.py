"""What the CLIs' events mean, for the endings that a scripted model cannot bring about."""

import json

import pytest

from pactrun.agents.cli.claude import Claude
from pactrun.agents.cli.codex import Codex
from pactrun.agents.cli.prompt import read_last_message

SUCCESS = {"type": "result", "subtype": "success", "is_error": False, "result": "Done."}
SAID = {"type": "item.completed", "item": {"type": "agent_message", "text": "Done."}}
FAILED = {"type": "turn.failed", "error": {"message": "quota"}}


def lines(*events):
    return "\n".join(json.dumps(event) for event in events).encode()


@pytest.mark.parametrize(
    ("cli", "events", "exit_code", "stopped", "kind", "text"),
    [
        (Claude, [SUCCESS], 0, None, "finished", "Done."),
        (Claude, [SUCCESS], 1, None, "failed", "exited 1"),
        (Claude, [SUCCESS], None, "timed out", "failed", "timed out"),
        (Claude, [SUCCESS | {"is_error": True, "result": "API Error"}], 0, None, "cut_off", "API Error"),
        (Claude, [{"type": "result", "subtype": "error_max_turns"}], 0, None, "failed", "error_max_turns"),
        (Claude, [], 0, None, "failed", "without saying"),
        (Codex, [SAID, {"type": "turn.completed"}], 0, None, "finished", "Done."),
        (Codex, [SAID], 0, None, "failed", "without saying"),
        (Codex, [SAID, FAILED, {"type": "turn.completed"}], 0, None, "cut_off", "quota"),
    ],
)
def test_success_takes_a_final_event_and_exit_code_0(cli, events, exit_code, stopped, kind, text):
    transcript = cli("cli").transcript()
    transcript.feed(lines(*events) or b"\n")
    transcript.feed(b"")
    ending = transcript.ending(exit_code, stopped)
    assert ending.kind == kind and text in ending.text


def test_progress_is_readable_however_the_output_is_split():
    call = {"type": "tool_use", "name": "Edit", "input": {"file_path": "café.py"}}
    output = b"a warning\n{broken\n" + lines(
        {"type": "new", "message": 7},
        {"type": "assistant", "message": {"id": "1", "content": [{"type": "text", "text": "Editing."}]}},
        {"type": "assistant", "message": {"id": "1", "content": [call]}},
        SUCCESS | {"permission_denials": [{"tool_name": "Edit"}]},
    )
    transcript = Claude("claude").transcript()
    progress = "".join(transcript.feed(output[at : at + 1]) for at in range(len(output) + 1))
    assert progress == "a warning\nEditing.\nEdit café.py\nIt was not allowed to use Edit.\n"
    assert transcript.turns == 1


@pytest.mark.parametrize(
    ("message", "read"),
    [
        ("Nearly.\n**PACT_QUESTION:** Tabs\nor spaces?", ("asked", "Tabs\nor spaces?")),
        ("I had no PACT_QUESTION: to ask.", ("done", "I had no PACT_QUESTION: to ask.")),
        ("PACT_QUESTION:", ("done", "PACT_QUESTION:")),
    ],
)
def test_a_question_is_a_marked_line_with_something_after_it(message, read):
    assert read_last_message(message) == read
