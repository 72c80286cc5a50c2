"""The GitHub Actions example. Its own shell steps run here; what needs GitHub does not."""

import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from pactrun.settings.signing import SigningKey, fresh_pem

WORKFLOW = Path(__file__).parents[2] / "examples/github/pact.yml"
STEPS = {step.get("name"): step for step in yaml.safe_load(WORKFLOW.read_text())["jobs"]["contract"]["steps"]}


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


def test_actionlint_finds_nothing():
    done = subprocess.run([program("actionlint"), WORKFLOW], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_no_expression_is_pasted_into_a_script():
    assert not [name for name, step in STEPS.items() if "${{" in step.get("run", "")]


@pytest.mark.slow
def test_its_steps_land_a_branch_and_sign_with_the_secret_which_no_step_can_read(desk):
    program("jq"), program("openssl")
    name, key, temp = "a $(b); c.md", fresh_pem(), desk.folder / "runner"
    temp.mkdir()
    probe = f"env > seen.txt; cat {temp}/pact-home/signing-key.pem >> seen.txt; true"
    desk.commit({name: f"---\nenv: [KEY, PACT_SIGNING_KEY]\n---\n# Look\n## Steps\n1. run: `{probe}`\n"})
    desk.env |= {"RUNNER_TEMP": str(temp), "BRANCH": "pact/1-1"}
    desk.env |= {each: str(temp / each) for each in ("GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}

    def run(step, **variables):
        script = ["bash", "-eo", "pipefail", "-c", STEPS[step]["run"]]
        subprocess.run(script, cwd=desk.root, env=desk.env | variables, stdin=subprocess.DEVNULL, check=True)

    def written(file):
        return dict(line.split("=", 1) for line in (temp / file).read_text().splitlines())

    run("Install the signing key", KEY=key.decode().strip())
    desk.env |= written("GITHUB_ENV")
    with pytest.raises(subprocess.CalledProcessError):
        run("Run the contract", CONTRACT=str(desk.root / name))
    assert not (temp / "GITHUB_OUTPUT").exists()
    run("Run the contract", CONTRACT=name)
    assert written("GITHUB_OUTPUT")["state"] == "landed"
    run("Write the receipt", JOB=written("GITHUB_OUTPUT")["id"])

    seen = desk.git("show", "pact/1-1:seen.txt")
    assert "PACT_JOB" in seen and "PRIVATE KEY" not in seen
    assert (temp / "GITHUB_STEP_SUMMARY").read_text().startswith("## Landed: `Look`")
    (temp / "public.pem").write_text(SigningKey(key).public.pem())
    assert desk.pact("audit", temp / "receipt/receipt.json", "--key", temp / "public.pem").returncode == 0
