"""Every benchmark, each figure beside its peer: `python benchmarks/run.py [NAME...]`.

The first run installs the peers into .tools/peers. What has a peer is then measured in a network
namespace that has only loopback. It needs a bubblewrap with --overlay, npm, Go and Cargo, and for `srt`,
socat and ripgrep. Exits 1 if a figure is beyond its target.
"""

import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

import engine

HERE = Path(__file__).parent
ON_THEIR_OWN = ("board", "ui", "team")
NPM_PEERS = ("@anthropic-ai/sandbox-runtime", "@openai/codex")


def install_peers():
    if not (engine.PEERS / "npm/node_modules/.bin/srt").exists():
        subprocess.run([sys.executable, "-m", "venv", engine.PEERS], check=True)
        subprocess.run(
            [engine.PEERS / "bin/pip", "install", "-q", "-r", HERE / "peers/requirements.txt"], check=True
        )
        subprocess.run(
            ["npm", "install", "--silent", "--prefix", engine.PEERS / "npm", *NPM_PEERS], check=True
        )


def measure(names):
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Work | Pact | Beside | Ratio | Target |\n|---|---|---|---|---|", flush=True)
    missed = False
    for benchmark in (each for each in engine.ALL if each.__name__ in names):
        with tempfile.TemporaryDirectory(prefix="pact-bench-") as top:
            os.sync()
            for figure in benchmark(Path(top)):
                print(figure, flush=True)
                missed |= figure.missed
    return missed


def main():
    known = [*(each.__name__ for each in engine.ALL), *ON_THEIR_OWN]
    names = [name for name in sys.argv[1:] if name != "--offline"] or known
    if unknown := set(names) - set(known):
        sys.exit(f"There is no benchmark {min(unknown)}. There are: {', '.join(known)}.")
    if "--offline" in sys.argv:
        return measure(names)
    install_peers()
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    env["PATH"] += f"{os.pathsep}{engine.REPOSITORY / '.tools/conda/bin'}"
    offline = [
        "bwrap",
        "--unshare-net",
        "--dev-bind",
        "/",
        "/",
        sys.executable,
        __file__,
        "--offline",
        *names,
    ]
    commands = [offline, *([sys.executable, HERE / f"{name}.py"] for name in ON_THEIR_OWN if name in names)]
    return max(subprocess.run(command, env=env).returncode for command in commands)


if __name__ == "__main__":
    sys.exit(main())
