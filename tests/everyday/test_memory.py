import pytest

from pactrun.agents.memory import RECALL_ROOM, Memory
from pactrun.api import UsageError
from support.planning import answer


@pytest.fixture
def memory(desk):
    with desk.api() as pact:
        yield Memory(pact.store.journal, pact.settings.project.identity(create=True))


def test_pinned_and_relevant_facts_reach_the_planner_in_every_worktree(desk, provider, memory):
    desk.use(provider, "planner")
    desk.pact("memory", "add", "--pin", "Use", "tabs")
    for fact in ("Migrations live in db/", "The logo is blue", "Migrating needs a backup"):
        memory.add(fact)
    desk.pact("memory", "forget", "4")
    desk.commit({"a": "a"})
    desk.git("worktree", "add", "-q", "../second")
    provider.script("planner", answer("In db/."))
    done = desk.pact("run", 'where is the "migration" OR (NOT', cwd=desk.folder / "second")
    seen = provider.calls("planner")[0].text
    assert "2 memories used" in done.stdout and "Use tabs" in seen and "live in db/" in seen
    assert "logo" not in seen and "backup" not in seen
    assert [fact["id"] for fact in desk.json("memory", "list")["memories"]] == [1, 2, 3]


def test_recall_is_bounded_and_takes_the_most_relevant_first(memory):
    for n in range(20):
        memory.add(f"deploy note {n} " + "padding " * 60)
    best = memory.add("deploy to staging first")
    recalled = memory.recall("deploy the staging site")
    assert recalled[0] == best and sum(len(fact.text) for fact in recalled) <= RECALL_ROOM


def test_what_is_pinned_always_fits(memory):
    for n in range(8):
        memory.add(f"{n}" * 1000, pinned=True)
    with pytest.raises(UsageError, match="Unpin"):
        memory.add("one more", pinned=True)
    assert len(memory.facts()) == len(memory.recall("anything")) == 8


@pytest.mark.parametrize(
    "misuse",
    [lambda m: m.add("  "), lambda m: m.add("x" * 2000), lambda m: m.pin("9"), lambda m: m.forget("x")],
)
def test_misuse_is_an_error(memory, misuse):
    with pytest.raises(UsageError):
        misuse(memory)
