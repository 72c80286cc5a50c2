"""Making a project work in a mirror that cannot be mounted at the project's own path.

A virtualenv, an editable install, a link and whatever a step writes can each name that path. They are
rewritten on the way into the mirror and back on the way out, so that the layers never hold the mirror's.
"""

import glob
import os
import re
import shutil
import stat
from pathlib import Path

from msgspec.structs import replace

from pactrun.core.change import within
from pactrun.sandbox.policy import Policy
from pactrun.sandbox.toolchains import VERSION_FILES
from pactrun.settings.places import Project
from pactrun.stage.tree import remove

_NAMES_THE_PROJECT = re.compile(
    r"(^|/)(pyvenv\.cfg|\.?bin/[^/]+"
    r"|site-packages/([^/]+\.(pth|egg-link)|_+editable[^/]*\.py|[^/]+/direct_url\.json))$"
)
_LARGEST_TEXT = 16 << 20


class Relocation:
    def __init__(self, project: Project, policy: Policy, mirror: str) -> None:
        self._top, self._mirror = str(project.top), mirror
        above = os.path.dirname(mirror)
        self.home = f"{os.path.dirname(above)}/home"
        """A link to the running command's home folder and caches."""
        for name in set(VERSION_FILES) - {project.top.name}:
            remove(f"{above}/{name}")
            if found := next((up / name for up in project.top.parents if os.path.isfile(up / name)), None):
                shutil.copyfile(found, f"{above}/{name}")
        env = {name: self._moved(value) for name, value in policy.env.items()}
        if editable := self._editable_installs(policy):
            env["PYTHONPATH"] = os.pathsep.join(filter(None, [env.get("PYTHONPATH"), *editable]))
        pinned = {**policy.pinned, above: above}
        self.policy = replace(policy, top=mirror, cwd=self._moved(policy.cwd), pinned=pinned, env=env)

    def leaves_out(self, path: str) -> bool:
        """pytest's compiled tests name their source, which it then could not show in a failure."""
        return path.endswith(".pyc") and "-pytest-" in path

    def inward(self, path: str, full: str, *, is_the_jobs: bool) -> None:
        """Of the user's files, only those that a tool has installed are rewritten."""
        self._rewrite(full, self._top, self._mirror, text_too=is_the_jobs or self._is_installed(path))
        if path.endswith("node_modules/.modules.yaml") and stat.S_ISREG(os.lstat(full).st_mode):
            # pnpm refuses to add to packages that came from another store.
            store = os.fsencode(f"{self.home}/npm_config_store_dir")
            data = re.sub(
                rb'(storeDir"?: "?).*(/v\d+)', lambda at: at[1] + store + at[2], Path(full).read_bytes()
            )
            remove(full)
            Path(full).write_bytes(data)

    def outward(self, full: str) -> None:
        self._rewrite(full, self._mirror, self._top, text_too=True)

    def _rewrite(self, full: str, old: str, new: str, *, text_too: bool) -> None:
        found = os.lstat(full)
        if stat.S_ISLNK(found.st_mode):
            if within(target := os.readlink(full), old):
                os.unlink(full)
                os.symlink(new + target.removeprefix(old), full)
        elif text_too and _may_be_text(found):
            data = Path(full).read_bytes()
            if (
                os.fsencode(old) in data
                and b"\0" not in data
                and (moved := _move_script(data, old, new)) != data
            ):
                os.chmod(full, 0o600)
                Path(full).write_bytes(moved)
                os.chmod(full, found.st_mode & 0o777)
                os.utime(full, ns=(found.st_atime_ns, found.st_mtime_ns))

    def _is_installed(self, path: str) -> bool:
        if not (named := _NAMES_THE_PROJECT.search(path)):
            return False
        # Any project may have a bin folder. Only a virtualenv's is not the user's own writing.
        return not named[2].startswith("bin/") or os.path.exists(
            f"{self._mirror}/{path[: named.start(2)]}pyvenv.cfg"
        )

    def _editable_installs(self, policy: Policy) -> list[str]:
        """An active environment outside the project cannot be rewritten, so its entries go on PYTHONPATH."""
        venv = policy.env.get("VIRTUAL_ENV") or policy.env.get("CONDA_PREFIX")
        if not venv or within(venv, self._top):
            return []
        files = sorted(glob.glob(f"{glob.escape(venv)}/lib/python*/site-packages/*.pth"))
        lines = (line for file in files for line in os.fsdecode(Path(file).read_bytes()).splitlines())
        return [self._moved(line) for line in lines if within(line, self._top)]

    def _moved(self, text: str) -> str:
        return os.fsdecode(_move(os.fsencode(text), self._top, self._mirror))


def _may_be_text(found: os.stat_result) -> bool:
    return bool(
        stat.S_ISREG(found.st_mode) and found.st_mode & stat.S_IRUSR and found.st_size < _LARGEST_TEXT
    )


def _move(data: bytes, old: str, new: str) -> bytes:
    whole = rb"(?<![\w.-])" + re.escape(os.fsencode(old)) + rb"(?![\w.-])"
    return re.sub(whole, lambda _: os.fsencode(new), data)


def _move_script(data: bytes, old: str, new: str) -> bytes:
    """A first line cannot name an interpreter with a space in its path, as in Application Support."""
    interpreter = rb'#!(?:/usr/bin/env -S ")?' + re.escape(os.fsencode(old)) + rb'(/[^\s"]*)"?'
    if not (found := re.match(interpreter, data)):
        return _move(data, old, new)
    form = b'#!/usr/bin/env -S "%b"' if " " in new else b"#!%b"
    return form % (os.fsencode(new) + found[1]) + _move(data[found.end() :], old, new)
