"""Which project files the user has trusted. Trust is for one content at one path, so an edit ends it."""

import json
import os
from pathlib import Path

from pactrun.core.digest import digest
from pactrun.settings.files import read_text, write_once
from pactrun.settings.places import make_home

TRUST_VERSION = 1


def is_trusted(home: Path, file: Path, text: str) -> bool:
    return _marker(home, file, text).exists()


def trust(home: Path, file: Path, text: str | None = None) -> None:
    """Trust `file` while it holds `text`, which is what the user was shown."""
    marker = _marker(make_home(home), file, read_text(file) if text is None else text)
    marker.parent.mkdir(exist_ok=True)
    write_once(marker, json.dumps({"v": TRUST_VERSION, "file": str(file)}).encode())


def _marker(home: Path, file: Path, text: str) -> Path:
    return home / "trusted" / digest(os.fsencode(file) + b"\0" + text.encode())
