import subprocess
import sys
from decimal import Decimal

import msgspec
import pytest

from pactrun.contract.model import Contract, extend, task_contract
from pactrun.contract.parser import parse_contract
from pactrun.core.errors import UsageError
from pactrun.core.scope import Scope
from pactrun.settings.terms import Terms

NATIVE = """\
---
budget: 1.10  # dollars
timeout: 10m
setup: [make deps]
network: [localhost:6379]
---
# Export invoices

## Scope
- `billing/`
- `guide/*.txt`
- never `billing/ledger/`

## Context
Amounts are in "cents".

## Steps
1. Write the exporter.
   - check: `python -m billing --help`
   - timeout: 5m
   - backend: codex
2. Tidy up.
   - run: `black billing`
   - network: example.com, localhost:25
   - idempotent: yes
3. run: `make guide`

## Done when
- `make test` passes
- The guide doesn't omit the format.
"""


def meaning(contract):
    steps = [(s.command, s.timeout, s.backend, s.network, s.idempotent, s.ticked) for s in contract.steps]
    checks = [(criterion.command, criterion.exits) for criterion in contract.all_criteria]
    return steps, checks, contract.scope, contract.terms, contract.warnings


def test_every_part_of_a_contract_is_read():
    contract = parse_contract(NATIVE, "c.md")
    assert (contract.title, contract.context) == ("Export invoices", 'Amounts are in "cents".')
    assert [step.title for step in contract.steps] == ["Write the exporter.", "Tidy up.", "make guide"]
    assert meaning(contract) == (
        [
            (None, 300, "codex", (), False, False),
            ("black billing", None, None, ("example.com", "localhost:25"), True, False),
            ("make guide", None, None, (), False, False),
        ],
        [("python -m billing --help", 0), ("make test", 0), (None, 0)],
        Scope(("billing/", "guide/*.txt"), ("billing/ledger/",)),
        Terms(budget=Decimal("1.10"), timeout=600, setup=("make deps",), network=("localhost:6379",)),
        (),
    )


RETYPINGS = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "tabs": lambda text: text.replace("   - ", "\t-\t").replace(": ", ":\t").replace("## ", "##\t"),
    "shallow indents": lambda text: text.replace("   - ", "  - "),
    "deep indents": lambda text: text.replace("   - ", "        - "),
    "no bullets under steps": lambda text: text.replace("   - ", "   "),
    "all indented": lambda text: "".join("    " + line for line in text.splitlines(keepends=True)),
    "curly quotes": lambda text: text.replace("'", "’").replace("make deps", "“make deps”"),
    "upper-case headings": lambda text: text.replace("Done when", "DONE WHEN:").replace("Scope", "SCOPE"),
    "emoji": lambda text: text.replace("## ", "## 🎯 "),
    "non-breaking spaces": lambda text: text.replace(" ", "\u00a0"),
    "stars": lambda text: text.replace("- ", "* "),
    "round bullets": lambda text: text.replace("- ", "• "),
    "parentheses": lambda text: text.replace("1. ", "1) ").replace("2. ", "2) ").replace("3. ", "3) "),
    "bold labels": lambda text: "\n".join(
        f"**{line[3:]}:**" if line.startswith("## ") else line for line in text.split("\n")
    ),
    "plain labels": lambda text: "\n".join(
        f"{line[3:]}:" if line.startswith("## ") else line for line in text.split("\n")
    ),
    "underlined headings": lambda text: "\n".join(
        f"{line[3:]}\n-----" if line.startswith("## ") else line for line in text.split("\n")
    ),
    "no space after the hashes": lambda text: text.replace("## ", "##"),
    "first-level headings": lambda text: text.replace("## ", "# "),
    "bold directives": lambda text: text.replace("run:", "**run:**").replace("check:", "**check**:"),
    "capital directives": lambda text: text.replace("run:", "Run:").replace("never", "Never"),
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "double spacing": lambda text: text.replace("\n", "  \n\n"),
    "other languages": lambda text: text.replace("Write the exporter.", "エクスポートを書く"),
}


@pytest.mark.parametrize("retype", RETYPINGS.values(), ids=RETYPINGS)
def test_how_a_contract_is_typed_changes_nothing(retype):
    assert meaning(parse_contract(retype(NATIVE), "c.md")) == meaning(parse_contract(NATIVE, "c.md"))


def test_a_reading_survives_being_stored():
    contract = parse_contract(NATIVE, "c.md")
    assert msgspec.json.decode(msgspec.json.encode(contract), type=Contract) == contract


def test_a_typed_task_is_one_agent_step_and_never_markdown():
    text = "tidy up\n## Steps\n1. run: `make clean`\n## Done when\n- `make` passes"
    contract = task_contract(text)
    assert [(step.kind, step.text) for step in contract.steps] == [("agent", text)]
    assert (contract.title, contract.all_criteria) == ("tidy up", ())


def test_flags_add_checks_and_scope_and_override_terms():
    flags = {"checks": ["make test", "make lint"], "scope": ["./lib/", "never lib/old"]}
    contract = extend(parse_contract(NATIVE, "c.md"), **flags, terms=Terms(timeout=5))
    assert [criterion.command for criterion in contract.criteria] == ["make test", None, "make lint"]
    assert contract.scope == Scope(("billing/", "guide/*.txt", "lib/"), ("billing/ledger/", "lib/old"))
    assert (contract.terms.timeout, contract.terms.budget) == (5, Decimal("1.10"))


def test_a_check_flag_ends_the_warning_that_there_are_no_criteria():
    contract = parse_contract("Fix the bug.", "c.md")
    assert "no criteria" in extend(contract, checks=[], scope=["a"], terms=Terms()).warnings[0]
    assert extend(contract, checks=["make"], scope=[], terms=Terms()).warnings == ()


@pytest.mark.parametrize(
    ("task", "checks", "scope"),
    [(" \n", [], []), ("x", [" "], []), ("x", [], ["never"]), ("x", [], ["../a"])],
)
def test_an_empty_task_or_a_bad_flag_is_a_usage_error(task, checks, scope):
    with pytest.raises(UsageError):
        extend(task_contract(task), checks=checks, scope=scope, terms=Terms())


def test_parsers_are_imported_only_when_they_are_needed():
    script = """
import sys, pactrun.contract.model
assert not {"yaml", "markdown_it"} & set(sys.modules)
from pactrun.contract.parser import parse_contract
parse_contract("Fix it.", "c.md")
assert "yaml" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
