"""An ACP agent that Pact has never met, as a real process in the sandbox."""

import json
import re

import pytest
from acp.schema import ToolCallUpdate

from pactrun.agents.acp import conversation
from pactrun.agents.acp.permissions import Limits
from pactrun.core.scope import Scope
from pactrun.engine.host import programs
from pactrun.models.call import ProviderError
from support.agent_clis import use_acp_stand_in
from support.desk import read_until
from support.provider import KEY, Status

CONTRACT = "# Greet\nWrite hello.txt.\n\n## Done when\n- `grep -q hello hello.txt`\n"


def updates(desk, job):
    return [(each["kind"], each["text"], each["state"]) for each in desk.events(job, "agent.update")]


def test_it_finishes_a_contract_confined_metered_and_on_the_record(desk, provider):
    (notes := desk.folder / "home" / "notes.txt").write_text("mine")
    use_acp_stand_in(
        desk,
        f"""
        NOTES = {str(notes)!r}"""
        """
        HELLO["authMethods"] = [{"id": "browser", "name": "Log in"}, {"id": "key", "name": "API Key"}]
        levels = [{"value": each, "name": each} for each in ("low", "high")]
        option = {"id": "depth", "name": "Depth", "category": "thought_level", "type": "select"}
        SESSION["configOptions"] = [option | {"currentValue": "low", "options": levels}]

        def turn(prompt):
            print("Starting up", flush=True)
            update("a_kind_from_the_future")
            update("plan", entries=[{"content": "Greet <b>", "priority": "high", "status": "in_progress"}])
            say("The password is ", os.environ["PASSWORD"][:6], os.environ["PASSWORD"][6:])
            seen = {
                "allowed": ask("Write hello.txt", "edit", locations=[{"path": os.path.abspath("hello.txt")}]),
                "wrote": write("hello.txt", think(prompt)),
                "done": update("tool_call_update", toolCallId="Write hello.txt", status="completed"),
                "refused": ask("Write no.md", "edit", locations=[{"path": os.path.abspath("no.md")}]),
                "text": call("fs/read_text_file", path=os.path.abspath("dos.txt"), line=2, limit=1),
                "latin": call("fs/read_text_file", path=os.path.abspath("latin.txt")),
                "secret": call("fs/read_text_file", path=os.path.abspath(".env")),
                "notes": call("fs/read_text_file", path=NOTES),
                "far": call("fs/read_text_file", path=0, line=10**30),
                "overwrote": write(NOTES, "spoilt"),
                "shell": shell("printf 'naïve'; exit 3", outputByteLimit=3),
                "env": shell("env | grep OPENAI")["output"],
                "asked": [each["params"].get("methodId") or each["params"].get("value") for each in received],
            }
            write("seen.txt", json.dumps(seen))
            say("I have greeted \\ud83d.")
    """,
    )
    desk.commit({"dos.txt": b"a\r\nb\r\nc\r\n", "latin.txt": b"caf\xe9", "AGENTS.md": "Use lower case."})
    desk.write({".env": "TOKEN=abcdefgh\n"})
    # A variable's value is redacted from what is kept, and not from the protocol, where this one is a keyword.
    desk.env |= provider.environ("openai") | {"WORD": "session", "PASSWORD": "correct-horse"}
    provider.script("gpt-6-luna", "hello\n")

    contract = f"{CONTRACT}\n## Scope\n- `*.txt`\n"
    summary = desk.run(contract, model="openai:gpt-6-luna", effort="high", env=["WORD", "PASSWORD"])

    assert summary.state == "landed" and float(summary.cost_usd) > 0, summary.reason
    (request,) = provider.calls("gpt-6-luna")
    assert request.body["reasoning_effort"] == "high" and "Use lower case." in request.text
    seen = json.loads(desk.read("seen.txt"))
    assert (seen["allowed"], seen["refused"]) == ("allow_once", "reject_once")
    assert seen["text"] == {"content": "b\r\n"} and "not UTF-8" in seen["latin"]["message"]
    assert (
        "content" not in seen["notes"] and not seen["secret"].get("content") and notes.read_text() == "mine"
    )
    assert seen["shell"] == {"output": "ve", "truncated": True, "exitStatus": {"exitCode": 3, "signal": None}}
    assert seen["far"]["code"] == -32602
    assert "pact-step-" in seen["env"] and KEY not in seen["env"]
    assert list(filter(None, seen["asked"])) == ["key", "high"]
    assert updates(desk, summary.job)[1:] == [
        ("plan", "[>] Greet <b>", None),
        ("message", "The password is [redacted]", None),
        ("tool", "Write hello.txt", "started"),
        ("tool", "Write hello.txt", "completed"),
        ("tool", "Write no.md", "started"),
        ("tool", "Write no.md", "refused"),
        ("message", "I have greeted ?.", None),
    ]
    assert desk.events(summary.job, "step.finished")[0]["summary"] == "I have greeted ?."


@pytest.mark.slow
def test_a_note_reaches_it_in_the_same_session_before_its_next_action(desk):
    use_acp_stand_in(
        desk,
        """
        import time

        def turn(prompt):
            if "in French" in prompt:
                write("hello.txt", f"hello, bonjour after {methods()}")
                return
            say("Waiting.\\n")
            for number in range(1000):
                if ask(f"Look {number}", "read") == "cancelled":
                    return "cancelled"
                update("tool_call_update", toolCallId=f"Look {number}", status="completed")
                time.sleep(0.05)
    """,
    )
    running = desk.start("run", desk.contract(CONTRACT), "--yes")
    read_until(running, "Waiting.")
    (job,) = desk.jobs()
    with desk.api() as pact:
        pact.tell(job, "Greet in French.")

    assert running.wait(60) == 0
    assert "'session/prompt', 'session/cancel', 'session/prompt']" in desk.read("hello.txt")
    assert len(desk.events(job, "agent.ran")) == 1


@pytest.mark.slow
def test_a_cancel_reaches_it_and_nothing_lands(desk, provider):
    use_acp_stand_in(
        desk,
        """
        def turn(prompt):
            write("hello.txt", "hello")
            update("tool_call", toolCallId="1", title="Waiting", status="in_progress")
            think(receive()["method"])
            return "cancelled"
    """,
    )
    desk.env |= provider.environ("openai")
    running = desk.start("run", desk.contract(CONTRACT), "--yes")
    read_until(running, "Waiting")
    with desk.api() as pact:
        assert pact.cancel(desk.jobs()[0]).state == "cancelled"

    running.communicate(timeout=60)
    assert [request.text for request in provider.requests] == ["session/cancel"]
    assert not (desk.root / "hello.txt").exists()


def test_one_that_stops_at_a_refusal_is_told_why_and_can_then_ask_the_user(desk):
    use_acp_stand_in(
        desk,
        """
        def turn(prompt):
            if prompt.startswith("That was refused"):
                return say("PACT_QUESTION: ", prompt)
            ask("Remove", "delete", locations=[{"path": "docs/a.md"}])
            say("Aborted.")
            return "cancelled"
    """,
    )
    summary = desk.run(f"{CONTRACT}\n## Scope\n- `hello.txt`\n")
    assert (
        summary.waiting_for == "question" and "docs/a.md is outside the scope (hello.txt)" in summary.reason
    )


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def turn(_): 1 / 0", "exited 1 before it had finished. It printed: .* division by zero"),
        ("warn(); sys.stdin.read()", r"did not answer initialize within .*no config found"),
        ("def turn(_): warn(); sys.stdin.read()", r"timed out after 1s. It printed: no config found"),
        ("""def turn(_): warn(); print('{"jsonrpc": oops', flush=True); input()""", "not ACP. .*oops"),
        ("while True: print('y')", r"not ACP. It printed: y \| y"),
        ("def turn(_): return 'bored'", "sent an answer that is not ACP"),
        ("def turn(_): return 'refusal'", "was refused by its model"),
        ("HELLO['authMethods'] = [{'id': 'web', 'name': 'Browser'}]; turn = 0", "wants a login.*Browser"),
        ("def turn(_): send(id=2, error={'code': 1, 'message': 'No disk'}); input()", "an error: No disk"),
        (
            "def turn(_): send(id=None, error={'message': 'Parse error'}); input()",
            "had not made.*Parse error",
        ),
        (
            "def turn(_): ask('x', 'edit', locations=[{'path': 'a'}]); return 'cancelled'",
            "at a refusal: a is",
        ),
    ],
    ids=[
        "crash",
        "silent",
        "hang",
        "garbage",
        "flood",
        "odd answer",
        "refusal",
        "login",
        "error",
        "no id",
        "stuck",
    ],
)
@pytest.mark.slow
def test_a_failure_says_what_happened_in_the_agents_own_words(desk, monkeypatch, source, reason):
    use_acp_stand_in(desk, f"def warn(): print('no config found', file=sys.stderr, flush=True)\n{source}")
    if "initialize" in reason:
        monkeypatch.setattr(conversation, "STARTUP_SECONDS", 1)
    contract = f"{CONTRACT}\n## Scope\n- `hello.txt`\n"
    summary = desk.run(contract, attempts=1, timeout="1s" if "timed out" in reason else "60s")
    assert summary.state == "failed" and re.search(reason, summary.reason), summary.reason


@pytest.mark.slow
def test_a_usage_limit_is_waited_out_and_a_crash_is_tried_again(desk):
    use_acp_stand_in(
        desk,
        """
        def turn(prompt):
            with open(os.path.expanduser("~/runs"), "a+") as runs:
                earlier = runs.tell()
                runs.write(".")
            if earlier == 0:
                send(id=2, error={"code": 1, "message": "Usage limit reached. Try again in 1 second."})
                receive()
            sys.exit(3) if earlier == 1 else write("hello.txt", "hello")
    """,
    )
    summary = desk.run(CONTRACT, attempts=2)
    assert summary.state == "landed", summary.reason
    assert [run["ending"] for run in desk.events(summary.job, "agent.ran")] == ["failed", "failed", "done"]


def test_one_that_sleeps_on_a_providers_limit_is_stopped_before_its_time_is_up(desk, provider, monkeypatch):
    monkeypatch.setattr(programs, "_FUTILE_SECONDS", 0)
    use_acp_stand_in(
        desk,
        """
        def turn(prompt):
            try:
                think(prompt)
            except OSError:
                receive()
                return "cancelled"
    """,
    )
    desk.env |= provider.environ("openai")
    provider.script("gpt-6-luna", Status(429, "Rate limit reached", {"retry-after": "200000"}))
    with pytest.raises(ProviderError, match="It resets in 55h"):
        desk.run(CONTRACT, model="openai:gpt-6-luna", timeout="30s")
    (action,) = desk.events(desk.jobs()[0], "action.finished")
    assert action["ran"]["stopped"] == "could not reach its model"


def test_with_no_gateway_a_model_that_it_does_not_offer_fails_before_the_task_is_sent(desk):
    use_acp_stand_in(desk, "def turn(_): write('hello.txt', 'hello')")
    summary = desk.run(CONTRACT, attempts=1, model="large")
    assert "stranger offers no model large" in summary.reason and not summary.changes


@pytest.mark.parametrize(
    ("call", "objection"),
    [
        ({"kind": "edit", "locations": [{"path": "/p/src/a.py"}]}, None),
        ({"kind": "edit", "locations": [{"path": "/tmp/a.py"}]}, None),
        ({"kind": "read", "locations": [{"path": "/p/b.py"}]}, None),
        (
            {"kind": "move", "locations": [{"path": "src/a"}, {"path": "src/../b"}]},
            "b is outside the scope (src/)",
        ),
        ({"kind": "edit", "content": [{"type": "diff", "path": "/p/b", "newText": ""}]}, "b is outside"),
        ({"kind": "fetch", "rawInput": {"url": "https://docs.example/a"}}, None),
        ({"kind": "fetch", "rawInput": {"url": "https://other.example"}}, "other.example is not among"),
    ],
)
def test_a_request_for_permission_is_answered_by_the_scope_and_the_hosts(call, objection):
    limits = Limits(Scope(write=("src/",)), ["docs.example"])
    found = limits.objection(ToolCallUpdate.model_validate({"toolCallId": "1", **call}), "/p")
    assert found is None if objection is None else found.startswith(objection)
