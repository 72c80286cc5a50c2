"""Which project files the user has trusted. Trust is for one content at one path, so an edit ends it."""

import json
import os
from pathlib import Path

from pactrun.core.digest import digest
from pactrun.core.errors import Damaged, UsageError
from pactrun.settings.files import write_once
from pactrun.settings.places import make_home

TRUST_VERSION = 1


def is_trusted(home: Path, file: Path, text: str) -> bool:
    marker = _marker(home, file, text, "trusted")
    if not marker.exists():
        return False
    try:
        newer = json.loads(marker.read_bytes())["v"] > TRUST_VERSION
    except (OSError, ValueError, LookupError, TypeError):
        raise Damaged(f"{marker} is damaged. Remove it, and run pact trust again.") from None
    if newer:
        raise UsageError(f"{file} was trusted with a newer Pact. Upgrade Pact, or remove {marker}.")
    return True


def was_asked(home: Path, file: Path, text: str) -> bool:
    return is_trusted(home, file, text) or _marker(home, file, text, "declined").exists()


def trust(home: Path, file: Path, text: str, *, granted: bool = True) -> None:
    """Trust `file` while it holds `text`, which the user was shown, or remember that they declined."""
    marker = _marker(make_home(home), file, text, "trusted" if granted else "declined")
    marker.parent.mkdir(exist_ok=True)
    write_once(marker, json.dumps({"v": TRUST_VERSION, "file": str(file)}).encode())


def _marker(home: Path, file: Path, text: str, answer: str) -> Path:
    return home / answer / digest(os.fsencode(file) + b"\0" + text.encode())
