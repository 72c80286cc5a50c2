"""The commands, flags and links of the manual, held to the program."""

import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

from pactrun.cli import app

TOP = Path(__file__).parents[2]
PAGES = [TOP / "README.md", TOP / "CONTRIBUTING.md", *sorted(TOP.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def test_the_command_reference_is_the_programs_own():
    made = subprocess.check_output([sys.executable, TOP / "scripts/reference"], text=True)
    assert (TOP / "docs/commands.md").read_text() == made, "run: scripts/reference > docs/commands.md"


@each_page
def test_every_command_and_flag_that_a_page_shows_exists(page):
    for line in re.findall(r"(?:^(?:\$ )?|`)pact ([a-z][^`\n#|&;]*)", page.read_text(), re.MULTILINE):
        name, *words = re.sub(r"\"[^\"]*\"|'[^']*'", "TEXT", line).partition(" -- ")[0].split()
        command = app.find(name.rstrip(":"))
        assert command, f"pact {line}"
        flags = {"--help"}
        for word in (None, *words):
            if isinstance(command, click.Group):
                command = command.commands.get(word, command)
            flags |= {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        used = {word.strip("[]").partition("=")[0] for word in words if word.strip("[").startswith("--")}
        assert used <= flags or command.context_settings.get("ignore_unknown_options"), f"pact {line}"


@each_page
def test_every_link_and_named_source_file_is_there(page):
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", text):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
    for path in re.findall(r"`((?:tests/\w+|benchmarks|protocol|examples)/[\w./-]*)`", text):
        assert (TOP / path).exists(), path


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\((docs/[\w-]+\.md)", (TOP / "README.md").read_text()))
    assert listed == {f"docs/{page.name}" for page in TOP.glob("docs/*.md")}
