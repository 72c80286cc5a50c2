"""Noticing what somebody else changed in the working tree while a job ran."""

import os
from collections.abc import Iterator
from contextlib import suppress

from pactrun.settings.places import Project
from pactrun.stage.scratch import Scratch


def moved_since(project: Project, since: float, scratch: Scratch) -> Iterator[str]:
    """Paths, relative to the project, that were written after `since`.

    A folder is named, with a slash, when an entry has left it and nothing else in it tells why it changed.
    """
    folders = [""]
    while folders:
        folder = folders.pop()
        explained = False
        with suppress(OSError), os.scandir(project.root / folder) as entries:
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                path = folder + entry.name + "/" * is_folder
                written = entry.stat(follow_symlinks=False).st_ctime > since
                explained |= written
                if entry.name != ".git" and (is_folder or written) and project.prefix + path not in scratch:
                    if is_folder:
                        folders.append(path)
                    else:
                        yield path
            if not explained and (project.root / folder).stat().st_mtime > since:
                yield folder or "./"
