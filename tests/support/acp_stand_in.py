"""The start of a program that speaks ACP with no SDK. A test adds `turn(prompt)`, and then calls `serve()`."""

import json
import os
import sys
import urllib.request

HELLO = {"protocolVersion": 1}
SESSION = {"sessionId": "s"}
received = []
"""Every request and notification from the client."""


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def receive():
    message = json.loads(sys.stdin.readline() or sys.exit())
    received.extend([message] if "method" in message else [])
    return message


def call(method, **params):
    send(id="call", method=method, params={"sessionId": "s", **params})
    while "method" in (answer := receive()):
        pass
    return answer.get("result", answer.get("error"))


def update(kind, /, **fields):
    send(method="session/update", params={"sessionId": "s", "update": {"sessionUpdate": kind, **fields}})


def say(*pieces):
    for text in pieces:
        update("agent_message_chunk", content={"type": "text", "text": text})


def ask(name, kind, **fields):
    """Returns the option that the client chose, or "cancelled"."""
    kinds = ("allow_always", "allow_once", "reject_once")
    options = [{"optionId": each, "name": each, "kind": each} for each in kinds]
    tool = {"toolCallId": name, "title": name, "kind": kind, **fields}
    outcome = call("session/request_permission", toolCall=tool, options=options)["outcome"]
    return outcome.get("optionId", outcome["outcome"])


def write(path, content):
    return call("fs/write_text_file", path=os.path.abspath(path), content=content)


def shell(line, **fields):
    terminal = call("terminal/create", command=line, **fields)
    call("terminal/wait_for_exit", **terminal)
    return call("terminal/output", **terminal)


def think(prompt):
    body = {"model": "its-own-default", "messages": [{"role": "user", "content": prompt}]}
    headers = {"authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}
    address = f"{os.environ['OPENAI_BASE_URL']}/chat/completions"
    with urllib.request.urlopen(urllib.request.Request(address, json.dumps(body).encode(), headers)) as reply:
        return json.load(reply)["choices"][0]["message"]["content"]


def serve(turn):
    while True:
        match request := receive():
            case {"method": "session/prompt", "params": {"prompt": [{"text": prompt}]}}:
                send(id=request["id"], result={"stopReason": turn(prompt) or "end_turn"})
            case {"method": "initialize"}:
                send(id=request["id"], result=HELLO)
            case {"method": "session/new"} if "authMethods" in HELLO and "authenticate" not in methods():
                send(id=request["id"], error={"code": -32000, "message": "Authentication required"})
            case {"id": _}:
                send(id=request["id"], result={"configOptions": [], **SESSION})


def methods():
    return [each["method"] for each in received]
