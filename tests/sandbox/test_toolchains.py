"""The user's own tools run in a step, and a project cannot use them to see more."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from pactrun.sandbox.launchers import PYTHON
from pactrun.sandbox.toolchains import toolchains
from pactrun.settings.places import Project
from support.machine import EACH_PLACE, MOUNTED, program, under, write

REAL_HOME = Path.home()
EACH_STAGE = [*MOUNTED[1:2], *EACH_PLACE]


def put_on_path(machine, *folders):
    machine.environ["PATH"] = os.pathsep.join([*map(str, folders), machine.environ["PATH"]])


def use(machine, name, *also_in):
    put_on_path(machine, os.path.dirname(found := program(name, *also_in)))
    return found


def make_venv(folder, *importable):
    subprocess.run([PYTHON[0], "-m", "venv", "--without-pip", folder], check=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "editable.pth").write_text("".join(f"{path}\n" for path in importable))


@under(EACH_STAGE)
@pytest.mark.slow
def test_pytest_in_an_editable_venv_tests_the_staged_code(machine):
    venv, libraries = machine.project / ".venv", Path(pytest.__file__).parents[1]
    make_venv(venv, machine.project / "src", libraries)
    machine.write(
        {
            "src/app.py": "ANSWER = 41\n",
            "tests/test_app.py": "import app\ndef test_it(): assert app.ANSWER == 42\n",
            ".venv/bin/pytest": f'#!/usr/bin/env -S "{venv}/bin/python"\nimport pytest; exit(pytest.main())',
        }
    )
    put_on_path(machine, venv / "bin")
    machine.open(read=[libraries], env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})

    assert "1 passed" in machine.says("echo ANSWER = 42 > src/app.py; pytest -q --assert=plain")
    assert machine.keep() == {"src/app.py": "modified"}


@under(EACH_PLACE)
def test_an_active_venv_outside_the_project_imports_the_staged_code(machine):
    make_venv(venv := machine.home / "envs/app", machine.project / "src")
    machine.write({"src/app.py": "print('original')"})
    machine.environ["VIRTUAL_ENV"] = str(venv)
    put_on_path(machine, venv / "bin")

    assert machine.says("""echo 'print("staged")' > src/app.py; python -c 'import app'""") == "staged"


@under(EACH_STAGE)
def test_uv_runs_offline_in_a_synced_project(machine):
    uv = use(machine, "uv", sysconfig.get_path("scripts"))
    machine.write({"pyproject.toml": '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.11"\n'})
    sync = [uv, "sync", "-q", "--offline", "--no-config", "--no-cache", "--python", PYTHON[0]]
    subprocess.run(sync, cwd=machine.project, env={"HOME": str(machine.home)}, check=True)

    assert machine.says("uv run python -c 'import sys; print(sys.prefix)'").endswith("/my project/.venv")
    assert machine.keep() == {}


@under(EACH_PLACE)
def test_a_pyenv_shim_finds_its_versions_and_the_version_file_above_the_project(machine):
    shim = """#!/bin/sh
        while ! test -f .python-version; do test "$PWD" = / && exit 1; cd ..; done
        exec "$PYENV_ROOT/versions/$(cat .python-version)/bin/python"
    """
    write(machine.home / ".pyenv", {"shims/python": shim, "versions/3.99/bin/python": "#!/bin/sh\necho 3.99"})
    write(machine.root, {".python-version": "3.99"})
    put_on_path(machine, machine.home / ".pyenv/shims")

    assert machine.says("python") == "3.99"


@under(EACH_PLACE)
def test_npm_scripts_run_from_an_nvm_layout(machine):
    version = machine.home / ".nvm/versions/node/v99"
    write(version, {"lib/node_modules/tool/cli.js": "#!/usr/bin/env node\nconsole.log('global')"})
    (version / "bin").mkdir()
    for name, target in (
        ("node", program("node")),
        ("npm", program("npm")),
        ("tool", "../lib/node_modules/tool/cli.js"),
    ):
        (version / "bin" / name).symlink_to(target)
    put_on_path(machine, version / "bin")
    machine.write(
        {
            "package.json": '{"scripts": {"test": "mine && tool"}}',
            "node_modules/.bin/mine": "#!/usr/bin/env node\nconsole.log('local')",
        }
    )

    assert machine.says("npm --silent test").split() == ["local", "global"]


@under(EACH_STAGE)
def test_a_c_program_compiles_and_runs(machine):
    use(machine, "gcc")
    machine.write({"main.c": '#include <stdio.h>\nint main(void) { return puts("built") < 0; }'})

    assert machine.says("gcc main.c -o main && ./main") == "built"


@under(EACH_PLACE)
def test_cargo_builds_and_its_credentials_stay_out(machine):
    use(machine, "cargo")
    machine.environ["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(REAL_HOME / ".rustup"))
    write(
        machine.home, {".cargo/credentials.toml": "dummy-secret", ".cargo/config.toml": 'alias.go = "run -q"'}
    )
    machine.write(
        {
            "Cargo.toml": '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"',
            "src/main.rs": 'fn main() { println!("built") }',
        }
    )

    assert machine.says('cargo go && ! cat "$CARGO_HOME/credentials.toml" 2> /dev/null') == "built"


@under(EACH_PLACE)
def test_go_compiles_and_finds_its_module_cache(machine):
    use(machine, "go")
    write(machine.home, {"go/pkg/mod/downloaded": "module"})
    machine.write({"go.mod": "module app\ngo 1.18", "app.go": "package app\nfunc One() int { return 1 }"})

    assert machine.says('go build -v .; cat "$(go env GOMODCACHE)/downloaded"').split() == ["app", "module"]


def test_no_link_in_a_project_makes_anything_outside_readable(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(home := tmp_path.resolve() / "home"))
    top = home / "project"
    write(home, {"private/python-notes": "dummy-secret", "private/bin/tool": "", "private/lib/key": ""})
    write(top, {"fake/bin/python3": "", "fake/lib/python3/os.py": "", "a/pyvenv.cfg": "", "b/pyvenv.cfg": ""})
    links = {
        top / "fake/share": home / "private",
        top / "a/bin/python": top / "fake/bin/python3",
        top / "b/bin/python": home / "private/python-notes",
        top / "tools": home / "private/bin",
        top / "sdk": home / "private",
        top / "cli": home / "private/bin/tool",
        home / "bin/linked": top / "cli",
    }
    for link, target in links.items():
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(target)
    environ = {"PATH": f"{top}/tools:{home}/bin", "JAVA_HOME": f"{top}/sdk"}

    readable, _ = toolchains(environ, Project(top, top))

    assert [path for path in readable if path.startswith(str(home))] == [f"{home}/bin"]
    assert os.path.realpath(sys.base_prefix) in readable
