"""The commands, flags, paths and links of the manual, held to the program."""

import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

from pactrun.cli.commands import find
from pactrun.settings.config import SCALARS
from pactrun.settings.terms import TERMS

TOP = Path(__file__).parents[2]
SOURCE = TOP / "src/pactrun"
PAGES = [TOP / "README.md", TOP / "CONTRIBUTING.md", *sorted(TOP.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.mark.parametrize(("kind", "page"), [("commands", "commands.md"), ("python", "python-reference.md")])
def test_a_reference_page_is_the_programs_own(kind, page):
    made = subprocess.check_output([sys.executable, TOP / "scripts/reference", kind], text=True)
    assert (TOP / "docs" / page).read_text() == made, f"run: scripts/reference {kind} > docs/{page}"


def test_the_manual_names_every_term_and_setting():
    def named(*pages):
        return set(re.findall(r"`(\w+)`", "".join((TOP / "docs" / page).read_text() for page in pages)))

    assert set(TERMS) - named("contracts.md") == set()
    assert set(SCALARS) - set(TERMS) - named("settings.md", "fleet.md") == set()


def unknown_words(text):
    """The commands, subcommands and flags that `text` gives to pact, and that it does not have."""
    for line in re.findall(r"(?:^ *(?:\$ )?|`)pact ([a-z][^`\n#|&;]*)", text, re.MULTILINE):
        line = re.sub(r"\"[^\"]*\"|'[^']*'", "TEXT", line).partition(" -- ")[0]
        name, *rest = (word.strip("[]") for word in line.split())
        command, words = find(name.rstrip(":")), iter(rest)
        if command is None:
            yield name
        while command and not command.context_settings.get("ignore_unknown_options"):
            if (word := next(words, None)) is None:
                break
            options = {flag: each for each in command.params for flag in (*each.opts, *each.secondary_opts)}
            if re.match(r"--?[A-Za-z]", word):
                if word.partition("=")[0] not in (*options, "-h", "--help"):
                    yield word
                elif word in options and not options[word].is_flag:
                    next(words, None)
            elif isinstance(command, click.Group) and word.islower():
                command = command.commands.get(word)
                if command is None:
                    yield word


def missing_files(text, *, about_the_source):
    """A bare name, or a path under `src/` but not `src/pactrun/`, may be of an example's project."""
    packages = "|".join(each.parent.name for each in SOURCE.glob("*/__init__.py"))
    for path in re.findall(r"`([\w./-]+)`", text):
        if re.match(r"src/pactrun/|tests/\w+/|(benchmarks|docs|examples|protocol)/|scripts/\w+$", path):
            is_there = (TOP / path).exists()
        elif re.fullmatch(rf"({packages})/[a-z].*|(?!src/)\w+/.+\.py", path):
            is_there = (SOURCE / path).exists() or (TOP / "examples/inventory" / path).exists()
        elif about_the_source and path.endswith(".py"):
            is_there = any(SOURCE.rglob(path))
        else:
            continue
        if not is_there:
            yield path


@each_page
def test_every_command_and_flag_that_a_page_shows_exists(page):
    assert list(unknown_words(page.read_text())) == []


@each_page
def test_every_source_file_that_a_page_names_is_there(page):
    about_the_source = page.name in ("CONTRIBUTING.md", "architecture.md")
    assert list(missing_files(page.read_text(), about_the_source=about_the_source)) == []


@pytest.mark.parametrize(
    "line", ["nosuch", "board nosuch", "team nosuch", "status -z", "board scan --nosuch", "board scan [-z]"]
)
def test_a_word_that_the_program_lacks_is_noticed(line):
    assert list(unknown_words(f"Run `pact {line}`.")) == [line.split()[-1].strip("[]")]


@pytest.mark.parametrize("path", ["src/pactrun/jobs/no.py", "jobs/no.py", "jobs/no/", "no/job.py", "no.py"])
def test_a_source_file_that_is_not_there_is_noticed(path):
    assert list(missing_files(f"See `{path}` and `jobs/job.py`.", about_the_source=True)) == [path]


@each_page
def test_every_link_leads_somewhere(page):
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", text):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\((docs/[\w-]+\.md)", (TOP / "README.md").read_text()))
    assert listed == {f"docs/{page.name}" for page in TOP.glob("docs/*.md")}
