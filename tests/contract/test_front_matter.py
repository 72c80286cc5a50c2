from decimal import Decimal

import pytest

from pactrun.contract.parser import parse_contract
from pactrun.core.errors import UsageError
from pactrun.settings.terms import Terms


def read(front):
    return parse_contract(f"---\n{front}\n---\nFix it.\n## Done when\n- `make`\n", "c.md")


@pytest.mark.parametrize(
    ("front", "terms"),
    [
        ("", Terms()),
        ("budget: 0.10", Terms(budget=Decimal("0.10"))),
        ("Budget: $3", Terms(budget=Decimal(3))),
        ("attempts: 010", Terms(attempts=10)),
        ("setup: [true]", Terms(setup=("true",))),
        ("setup: |\n  cd web\n  make", Terms(setup=("cd web\nmake",))),
        ("setup:\n\t- make a\n\t- make b", Terms(setup=("make a", "make b"))),
        ("env: [NO, ON]", Terms(env=("NO", "ON"))),
        ("network: localhost:5432", Terms(network=("localhost:5432",))),
        ("network: []", Terms(network=())),
        ("setup: null", Terms()),
        ("memory: 1GB\nprocesses: 9\noutput: 1MB", Terms(memory=1 << 30, processes=9, output=1 << 20)),
        ("id: task-7\nlabels: [a]\ncreated: 2024-13-45\nowner: {name: x}", Terms()),
    ],
)
def test_values_mean_what_was_typed(front, terms):
    contract = read(front)
    assert (contract.terms, contract.warnings) == (terms, ())


@pytest.mark.parametrize(
    ("front", "message"),
    [
        ("id: 1\ntimeout: soon", 'c.md:3: timeout "soon" is not a duration. Write 90s, 30m or 2h.'),
        ("timeout: 1:30", 'c.md:2: timeout "1:30" is not a duration'),
        ("timeout: 30", "has no unit"),
        ("budget: 1\nbudget: 9", "c.md:3: budget is set twice"),
        ("budget: -1", "not an amount"),
        ("budget:", "not an amount"),
        ("budget: [1]", "takes one value"),
        ("budjet: 1", 'c.md:2: there is no term "budjet". Did you mean "budget"?'),
        ("budget:1", "not lines of key: value"),
        ("setup:\n  - echo a: b", "in quotes"),
        ("setup: ! grep x y", "drop the !"),
        ("network: true", "not a host"),
        ("network: [*.example.com]", "c.md:2: the front matter is not valid YAML"),
        ("id: 1\nsetup: [make\nenv: [A]", "c.md:3: the front matter is not valid YAML"),
        ("a: &a {budget: 1}\n<<: *a", "Write each key out"),
        ("a: " + "[" * 600, "nested too deeply"),
        ("a: " + "x" * 70_000, "64 KiB"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_front_matter_is_refused_with_its_line(front, message):
    with pytest.raises(UsageError) as error:
        read(front)
    assert message in str(error.value)


@pytest.mark.parametrize("key", ["max_budget", "envs", "environment", "never", "checks"])
def test_a_key_that_may_have_been_meant_for_pact_is_pointed_out(key):
    [warning] = read(f"{key}: x").warnings
    assert warning.startswith(f'c.md:2: "{key}" is ignored')


def test_aliases_are_never_expanded():
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30))
    assert read(bomb).terms == Terms()
    with pytest.raises(UsageError, match="setup takes a list of text"):
        read(bomb + "setup: *a30")


def test_front_matter_that_is_never_closed_is_refused():
    with pytest.raises(UsageError, match=r"c\.md:1: the front matter is never closed"):
        parse_contract("---\nbudget: 1\n# Fix it\n", "c.md")


def test_terms_below_the_title_are_pointed_out():
    contract = parse_contract("# Fix it\n\n---\nbudget: 1\n---\nNow.", "c.md")
    assert contract.terms == Terms()
    assert any(warning.startswith("c.md:4: budget: is read as text") for warning in contract.warnings)


@pytest.mark.parametrize(
    ("front", "meant"),
    [
        ("max_cost: 2", '"budget"'),
        ("maxBudget: 2", '"budget"'),
        ("time-limit: 5m", '"timeout"'),
        ("retries: 2", '"attempts"'),
        ("depends_on: [schema]", "write after:"),
        ("allowed_hosts: [a.org]", '"network"'),
        ("allowed_paths: [src]", "under Scope"),
        ("done_when: [make]", "under Scope"),
        ("limits:\n  budget: 2", 'budget is ignored under "limits"'),
    ],
)
def test_a_term_by_another_name_or_in_another_place_is_pointed_out(front, meant):
    contract = read(front)
    assert contract.terms == Terms() and [meant in warning for warning in contract.warnings] == [True]


def test_another_tools_land_is_a_warning_and_a_slip_for_ours_is_an_error():
    assert '"land" is ignored' in parse_contract("---\nland: DE\n---\nDo it.", "c.md").warnings[-1]
    with pytest.raises(UsageError, match="not one of job, steps"):
        parse_contract("---\nland: step\n---\nDo it.", "c.md")
