"""A bare repository as the remote, and a stand-in `gh` that takes only the flags which the real one documents."""

import json
import os
import sys

_GH = """
import json, pathlib, sys

path = pathlib.Path(__file__).with_name("state.json")
state, (group, verb, *rest) = json.loads(path.read_text()), sys.argv[1:]
if state.get("broken") == group:
    sys.exit("HTTP 503")
flags = {
    "status": [],
    "list": ["--head", "--json", "--repo"],
    "create": ["--head", "--base", "--title", "--body-file", "--repo"],
    "edit": ["--body-file"],
    "ready": [],
}[verb]
given, words = {}, iter(rest)
for word in words:
    if word in flags:
        given[word[2:]] = next(words)
    else:
        assert (verb, word) == ("create", "--draft") or (verb in ("edit", "ready") and word[0] != "-"), word
body = pathlib.Path(given["body-file"]).read_text() if "body-file" in given else None
if verb == "list":
    found = [each for each in state["pulls"] if each["head"] == given["head"]]
    print(json.dumps([{key: each.get(key) for key in given["json"].split(",")} for each in found]))
elif verb == "create":
    url = f"https://forge.example/{len(state['pulls']) + 1}"
    state["pulls"].append({**given, "url": url, "body": body, "isDraft": "--draft" in rest})
    print(url)
elif group == "pr":
    [pull] = [each for each in state["pulls"] if each["url"] == rest[0]]
    pull.update({"body": body} if verb == "edit" else {"isDraft": False})
if verb in ("create", "edit", "ready"):
    path.write_text(json.dumps(state))
"""


class Forge:
    def __init__(self, desk):
        self.desk, self.remote, self.program = desk, desk.folder / "remote.git", desk.folder / "forge/gh"
        self.program.parent.mkdir()
        self.program.write_text(f"#!{sys.executable} -IS\n{_GH}")
        self.program.chmod(0o755)
        self._state = self.program.with_name("state.json")
        self._state.write_text('{"pulls": []}')
        desk.env["PATH"] = f"{self.program.parent}{os.pathsep}{desk.env['PATH']}"
        desk.git("init", "-q", "--bare", self.remote)
        desk.git("remote", "add", "origin", self.remote)
        desk.git("push", "-q", "origin", "main")
        desk.git("config", "core.logAllRefUpdates", "true", cwd=self.remote)

    def set(self, **state):
        self._state.write_text(json.dumps(json.loads(self._state.read_text()) | state))

    def pull_requests(self):
        return json.loads(self._state.read_text())["pulls"]

    def tip(self, branch):
        return self.desk.git("rev-parse", branch, cwd=self.remote).strip()

    def pushes(self):
        return sum(
            len(log.read_text().splitlines()) for log in self.remote.glob("logs/**/*") if log.is_file()
        )
