from support.agent_clis import stand_in

TEST = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): pass\n"


def test_with_no_agent_the_first_contract_runs_the_tests_and_a_second_init_keeps_it(desk):
    desk.commit({"test_it.py": TEST})
    desk.env["PATH"] = "/usr/bin:/bin"
    done = desk.pact("init", "--offline")
    assert "passes in the sandbox" in done.stdout and "No agent is ready" in done.stdout
    assert desk.json("run", "first-contract.md", "--yes")["verdict"] == "CONFIRMED"
    desk.write({"first-contract.md": "Mine."})
    assert desk.json("init") == {"written": []} and desk.read("first-contract.md") == "Mine."


def test_it_finds_the_install_that_the_tests_need_and_the_agent_that_starts(desk, provider):
    desk.commit({"package.json": '{"scripts": {"test": "x"}}', "package-lock.json": "{}"})
    desk.env |= provider.environ("anthropic") | {"PATH": "/usr/bin:/bin"}
    stand_in(
        desk,
        "npm",
        "import os, sys\nos.mkdir('node_modules') if 'ci' in sys.argv else os.listdir('node_modules')",
    )
    stand_in(desk, "claude", "import sys\nsys.exit('broken')")
    stand_in(desk, "opencode", "print('1.0')")
    printed = desk.pact("init").stdout
    assert "broken" in printed and "`npm test` passes" in printed and "node_modules" not in desk.tree()
    front = 'backend: opencode\nbudget: 1.00\nsetup: ["npm ci"]\nnetwork: [packages]\n'
    assert (
        front in desk.read("first-contract.md") and desk.pact("explain", "first-contract.md").returncode == 0
    )


def test_a_project_without_tests_gets_no_contract(desk):
    assert desk.json("init") == {"written": [".pact/config.toml", ".env.example"]}
