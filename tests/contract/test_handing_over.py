import json
import os

import pytest

TASKS = "## 1. Gate\n- [ ] 1.1 Hang the gate\n\n## Done when\n- `true`\n"
SECRET = "sk-dummy-sibling-0123456789"


def test_the_files_beside_a_brief_reach_the_agent(desk):
    desk.commit(
        {
            "change/tasks.md": TASKS,
            "change/design.md": "It swings inward.",
            "change/specs/gate/spec.md": "It SHALL latch.",
            "change/diary.md": "Dear diary.",
        }
    )
    command = json.dumps(["sh", "-c", "cat > told"])
    desk.home.mkdir(mode=0o700)
    (desk.home / "config.toml").write_text(f"[backends.copy]\ncommand = {command}\n")
    assert desk.pact("run", "change/tasks.md", "--yes", "--backend", "copy").returncode == 0
    told = desk.read("told")
    assert "## change/design.md\nIt swings inward." in told and "It SHALL latch." in told
    assert "diary" not in told


def outside(desk):
    (path := desk.root.parent / "private.md").write_text("Private.")
    return path


TRAPS = {
    "link": lambda desk, path: path.symlink_to(outside(desk)),
    "link to .env": lambda desk, path: (desk.write({".env": "A=b"}), path.symlink_to("../.env")),
    "hard link": lambda desk, path: os.link(outside(desk), path),
    "pipe": lambda desk, path: os.mkfifo(path),
    "ignored": lambda desk, path: desk.write({".gitignore": "design.md", "change/design.md": "Private."}),
    "key": lambda desk, path: desk.write({".env": f"OPENAI_API_KEY={SECRET}", "change/design.md": SECRET}),
    "hidden": lambda desk, path: desk.write(
        {"change/tasks.md": f"---\nhide: [design.md]\n---\n{TASKS}", "change/design.md": "Private."}
    ),
    "denied to Claude Code": lambda desk, path: desk.write(
        {
            ".claude/settings.json": '{"permissions": {"deny": ["Read(./change)"]}}',
            "change/design.md": "Private.",
        }
    ),
    "binary": lambda desk, path: path.write_bytes(b"\0"),
}


@pytest.mark.parametrize("lay", TRAPS.values(), ids=TRAPS)
def test_a_sibling_that_is_no_plain_shared_file_is_left_out_and_named(desk, lay):
    from pactrun.api.brief import read_brief

    desk.commit({"change/tasks.md": TASKS})
    lay(desk, desk.root / "change/design.md")
    contract = read_brief(desk.api().settings, desk.root / "change/tasks.md").contract
    assert contract.siblings == ()
    assert contract.warnings[0].startswith("change/design.md is not given to the agent: ")


def test_nothing_is_read_through_a_linked_folder_or_beside_a_brief_outside_the_project(desk):
    desk.commit({"change/tasks.md": TASKS})
    (elsewhere := desk.root.parent / "elsewhere/gate").mkdir(parents=True)
    (elsewhere / "spec.md").write_text("Private.")
    (elsewhere / "tasks.md").write_text("- [ ] T001 Hang the gate")
    (desk.root / "change/specs").symlink_to(elsewhere.parent)
    for brief, why in (("change/tasks.md", "a link"), (str(elsewhere / "tasks.md"), "outside the project")):
        read = desk.json("explain", brief)
        assert read["siblings"] == [] and why in read["warnings"][-1]


def test_yes_stops_at_a_contract_that_reads_in_two_ways_and_says_why(desk):
    desk.commit(
        {"plan.md": "## Steps\n1. run: `touch made`\n## Extras\n- [ ] Paint it\n## Done when\n- `true`"}
    )
    done = desk.pact("run", "plan.md", "--yes")
    assert done.returncode == 3 and 'plan.md:4: "Paint it" is an open box' in done.stdout + done.stderr
    [job] = desk.jobs()
    assert desk.pact("resume", job, "--yes").returncode == 3 and "made" not in desk.tree()
    assert desk.pact("approve", job).returncode == 0 and "made" in desk.tree()


def test_explain_shows_each_block_beside_its_role(desk):
    desk.commit({"plan.md": "# Gate\n## Phase 1: Hang\n- [x] Buy\n- [ ] Fit\n## Checks\n- `make test`\n"})
    shown = [line.split() for line in desk.pact("explain", "plan.md").stdout.splitlines()]
    assert shown[0] == ["Gate", "read", "as", "plain", "Markdown"]
    assert ["3", "done", "1", "-", "[x]", "Buy"] in shown and ["6", "check", "-", "`make", "test`"] in shown
    blocks = desk.json("explain", "plan.md")["blocks"]
    assert blocks[3] == {"line": 4, "end": 4, "role": "step", "step": 1, "depth": 0, "text": "- [ ] Fit"}
