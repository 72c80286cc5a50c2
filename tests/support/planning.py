"""Replies for a scripted planner and verifier."""


def plan(*actions, more=False, text="doing it"):
    return {"mode": "plan", "text": text, "actions": list(actions), "more": more}


def read(*paths):
    return {"mode": "read", "paths": list(paths)}


def write(path, content):
    return {"action": "file_write", "path": path, "content": content}


def edit(path, old, new):
    return {"action": "file_edit", "path": path, "old": old, "new": new}


def shell(script):
    return {"action": "shell", "argv": ["sh", "-c", script]}


def answer(text):
    return {"mode": "answer", "text": text}


def verdict(word, evidence="as the diff shows", **more):
    return {"evidence": evidence, "verdict": word, "confidence": 90, **more}
