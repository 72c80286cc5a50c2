"""Noticing what somebody else changed in the working tree while a job ran."""

import math
import os
from contextlib import suppress

from pactrun.settings.places import Project
from pactrun.stage.scratch import Scratch


def moved_since(
    project: Project, since: float, scratch: Scratch, most: float = math.inf
) -> tuple[list[str], bool]:
    """Paths, relative to the project, that were written after `since`, and whether all were looked at.

    It stops after about `most` entries. A folder is named, with a slash, when an entry has left it and
    nothing else in it tells why it changed.
    """
    moved: list[str] = []
    folders = [""]
    while folders and most > 0:
        folder = folders.pop()
        explained = False
        with suppress(OSError), os.scandir(project.root / folder) as entries:
            for entry in entries:
                most -= 1
                is_folder = entry.is_dir(follow_symlinks=False)
                written = entry.stat(follow_symlinks=False).st_ctime > since
                explained |= written
                if (is_folder or written) and entry.name != ".git":
                    path = f"{folder}{entry.name}/" if is_folder else folder + entry.name
                    if project.prefix + path not in scratch:
                        (folders if is_folder else moved).append(path)
            if not explained and (project.root / folder).stat().st_mtime > since:
                moved.append(folder or "./")
    return moved, not folders
