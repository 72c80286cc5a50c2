"""How many collisions a scan finds: `python benchmarks/collisions.py [LANGUAGE…]`.

The pairs are model-written, and git merges each. None has a label: a pair is broken if the language's own
command, run here without Pact, passes on each side and fails on their merge. It needs go, cargo, tsc and
mypy.
Exits 1 if `pact board scan` finds under 90% of the broken pairs, or raises one false alarm.
"""

import json
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

IDENTITY = ("-c", "user.name=B", "-c", "user.email=b@localhost")


def git(folder, *arguments):
    subprocess.run(["git", *IDENTITY, *arguments], cwd=folder, check=True, capture_output=True)


def commit(folder, edits):
    """An edit is a file's text, or a text in it and its replacement."""
    for name, edit in edits.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        assert isinstance(edit, str) or edit[0] in path.read_text(), edit
        path.write_text(edit if isinstance(edit, str) else path.read_text().replace(*edit))
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Work")


def measure(top, language):
    """For each pair: its name, whether it is broken, and whether names alone, a scan, and `--test` say so."""
    repository, env = top / "project", {**os.environ, "PACT_HOME": str(top / "home")}
    repository.mkdir()
    git(repository, "init", "-b", "main")
    commit(repository, language["files"])

    def passes():
        return not subprocess.run(
            language["judge"], shell=True, cwd=repository, capture_output=True
        ).returncode

    def alarm(*flags):
        command = [sys.executable, "-m", "pactrun", "board", "scan", "one", "other", "--json", *flags]
        done = subprocess.run(command, cwd=repository, env=env, capture_output=True)
        assert done.returncode < 2 and not json.loads(done.stdout)["remarks"], done.stdout + done.stderr
        return bool(done.returncode)

    for name, pair in language["pairs"].items():
        for side in ("one", "other"):
            git(repository, "switch", "-C", side, "main")
            commit(repository, pair[side])
            assert passes(), f"{name}: {side} fails alone"
        git(repository, "switch", "--detach")
        git(repository, "merge", "one", "-m", "Merge")
        is_broken = not passes()
        git(repository, "switch", "main")
        for file in top.glob("home/journal.db*"):  # Or the last pair's findings would stand.
            file.unlink()
        yield name, is_broken, alarm("--no-compile"), alarm(), alarm("--test", language["test"])


def main(wanted):
    languages = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    rows = []
    for name in wanted or languages:
        with tempfile.TemporaryDirectory() as scratch:
            for row in measure(Path(scratch).resolve(), languages[name]):
                found = "".join(f"{'alarm' if each else '-':7}" for each in row[2:])
                print(f"{name:12}{row[0]:36}{'broken' if row[1] else 'harmless':10}{found}", flush=True)
                rows.append(row)
    broken, harmless = ([row for row in rows if row[1] == kind] for kind in (True, False))
    for at, method in enumerate(("scan --no-compile", "scan", "scan --test"), 2):
        found, false = (sum(row[at] for row in each) for each in (broken, harmless))
        print(f"{method:20}{found} of {len(broken)} found, {false} false alarms on {len(harmless)}")
    return sum(row[3] for row in broken) < 0.9 * len(broken) or any(any(row[2:]) for row in harmless)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
