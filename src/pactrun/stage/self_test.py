"""Finding out, by trying, which sandbox and which stage work on this machine for this project."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from pactrun.core.errors import UsageError
from pactrun.sandbox.launchers import MECHANISMS, MOUNTING, SandboxError
from pactrun.sandbox.policy import Command, Folder, Overlay, Policy
from pactrun.sandbox.process import Sandbox, Watcher
from pactrun.settings.sources import Settings
from pactrun.stage.layer import Kind, Layer
from pactrun.stage.tree import remove


def choose(settings: Settings, policy: Policy, probe: Path, foreign: str | None = None) -> tuple[str, Kind]:
    """The best mechanism and kind of stage that pass the self-test. `probe` is a folder to try them in."""
    failures: dict[str, str] = {}
    for mechanism, kind in _candidates(settings):
        try:
            if kind == "overlay" and foreign:
                raise SandboxError(f"{foreign} has another owner or group, so a step could not change it")
            _self_test(Sandbox(mechanism, policy, frozenset(), {}), kind, settings.home, probe)
        except SandboxError as error:
            failures[mechanism] = f"  {mechanism} ({kind}): {error}"
        else:
            return mechanism, kind
        finally:
            remove(str(probe))
    from pactrun.sandbox.gaps import remedy

    forced = [f"PACT_{key.upper()}" for key in ("sandbox", "stage") if settings.get(key)]
    advice = f"unset {' and '.join(forced)}, so that Pact can choose" if forced else remedy()
    lines = [
        "No sandbox works here, so Pact will not run commands.",
        *failures.values(),
        f"To get one: {advice}.",
        "PACT_SANDBOX=none runs commands without a sandbox, with all of your own access.",
    ]
    raise UsageError("\n".join(lines))


def _candidates(settings: Settings) -> Iterator[tuple[str, Kind]]:
    """An overlay from either mounting mechanism beats a mirror: a step then costs the same in any project."""
    mechanisms = [forced] if (forced := settings.get("sandbox")) else MECHANISMS
    kinds: list[Kind] = [stage] if (stage := settings.get("stage")) else ["overlay", "mirror"]
    return ((mechanism, kind) for kind in kinds for mechanism in mechanisms)


def _self_test(sandbox: Sandbox, kind: Kind, home: Path, probe: Path) -> None:
    """Do the whole set-up once: some systems grant a namespace and then deny what it is for."""
    policy = sandbox.policy
    remove(str(probe))
    (upper := probe / "upper").mkdir(parents=True)
    stage: Overlay | Folder = Folder(str(upper))
    if kind == "overlay":
        if sandbox.mechanism not in MOUNTING:
            raise SandboxError("it cannot mount an overlay")
        stage = _overlay(probe, policy.top)
    top = policy.top if sandbox.mechanism in MOUNTING else str(upper)
    sandbox.policy = replace(policy, top=top, cwd=top)
    (canary := probe / "canary").write_text("seen\n")
    script = f"echo > .pact-{os.urandom(4).hex()}"
    if sandbox.mechanism != "none":
        script += ' && ! { read -r line < "$1"; } 2> /dev/null'
    outcome = sandbox.run(stage, Command(("/bin/sh", "-c", script, "sh", str(canary)), timeout=30), Watcher())
    if outcome.exit_code != 0:
        said = outcome.output.decode(errors="replace").strip()
        raise SandboxError(outcome.stopped or said or f"a step could read in {home}")


def _overlay(probe: Path, top: str) -> Overlay:
    for name in ("lower", "work"):
        (probe / name).mkdir()
    lower = Layer(f"{probe}/lower", (top,))
    try:
        lower.make_whiteout(f"{lower.path}/.pact-whiteout")
        lower.make_opaque(f"{probe}/work")
    except OSError as error:
        raise SandboxError(f"the file system of PACT_HOME cannot hold its layers: {error.strerror}") from None
    return Overlay((lower.path, top), f"{probe}/upper", f"{probe}/work")
