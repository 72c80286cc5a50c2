"""The files that `pact init` gives a project."""

import os
from importlib import resources

from pactrun.api.first_contract import NAME, Report, first_contract
from pactrun.core.errors import UsageError
from pactrun.jobs.store import Store
from pactrun.models.keys import KEY_VARIABLES
from pactrun.settings.sources import Settings


def write_scaffold(store: Store, settings: Settings, report: Report, *, offline: bool) -> dict[str, bool]:
    """Each file's name, and whether it was written. One that exists is left as it is."""
    settings.project.require_stageable(settings.home)
    keys = "".join(f"# {name}=\n" for name in sorted(KEY_VARIABLES))
    files = {
        ".pact/config.toml": resources.files("pactrun.settings").joinpath("template.toml").read_text("utf-8"),
        ".env.example": f"# Pact needs one of these. Copy this to .env, and have git ignore that.\n{keys}",
    }
    if os.path.lexists(settings.project.root / NAME):
        files[NAME] = ""
    elif contract := first_contract(store, settings, report, offline=offline):
        files[NAME] = contract
    written = {}
    for name, text in files.items():
        path = settings.project.root / name
        written[name] = not os.path.lexists(path)
        if written[name]:
            try:
                path.parent.mkdir(exist_ok=True)
                path.write_text(text, encoding="utf-8")
            except OSError as error:
                raise UsageError(f"Cannot write {name}: {error.strerror}.") from None
    return written
