import subprocess

import pytest

from pactrun.board.driver import Driver
from pactrun.board.scan import scan

AUTHOR = {f"GIT_{role}_{part}": "t" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


class Pair:
    """A project with two more worktrees, ada's and bob's."""

    def __init__(self, desk):
        self.desk, self.ada, self.bob = desk, desk.folder / "ada", desk.folder / "bob"
        self.drivers = []

    def start(self, base, ada=None, bob=None):
        self.desk.commit(base)
        for folder, files in ((self.ada, ada), (self.bob, bob)):
            self.desk.git("worktree", "add", "-q", folder)
            self.write(folder, files or {})

    def write(self, folder, files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).unlink() if text is None else (folder / name).write_text(text)

    def sh(self, folder, script):
        subprocess.run(
            ["sh", "-ec", script], cwd=folder, env=self.desk.env | AUTHOR, check=True, capture_output=True
        )

    def scan(self, *arguments, **options):
        with Driver(None, self.desk.root, environ=self.desk.env) as lead:
            return scan(lead.detector, *arguments, **options)

    def alarms(self, *arguments, **options):
        """Who collides, and where."""
        found = self.scan(*arguments, **options).findings
        return [(*sorted(each.parties), each.place) for each in found if each.needs_action]

    def join(self, name, **declared):
        self.drivers.append(driver := Driver(name, self.desk.folder / name, environ=self.desk.env))
        driver.join(f"{name}'s task", **declared)
        return driver


@pytest.fixture
def pair(desk):
    yield (pair := Pair(desk))
    for driver in pair.drivers:
        driver.close()
