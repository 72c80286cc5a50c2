"""Finding the user's toolchains, so that a step runs the programs that their shell would.

The folders on PATH are not enough: an interpreter needs its library, a shim needs its manager, and
without a version file a different version runs in silence. Credentials that lie beside a toolchain
(`~/.cargo/credentials.toml`, `~/.npmrc`) stay out.
"""

import glob
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from pactrun.core.change import within
from pactrun.settings.places import Project

_PASSED = """
    PATH LANG LANGUAGE TZ USER LOGNAME CI VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV PYENV_VERSION
    RBENV_VERSION NVM_BIN RUSTUP_TOOLCHAIN GOROOT GOFLAGS GOTOOLCHAIN JAVA_HOME UV_PYTHON
    CC CXX CGO_ENABLED RUSTFLAGS
""".split()  # noqa: SIM905

# Variable, its default below HOME, and the parts of it that steps may read.
_HOMES = (
    ("PYENV_ROOT", ".pyenv", ("",)),
    ("RBENV_ROOT", ".rbenv", ("",)),
    ("ASDF_DATA_DIR", ".asdf", ("",)),
    ("MISE_DATA_DIR", ".local/share/mise", ("",)),
    ("NVM_DIR", ".nvm", ("",)),
    ("VOLTA_HOME", ".volta", ("",)),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", ("",)),
    ("RUSTUP_HOME", ".rustup", ("",)),
    ("CARGO_HOME", ".cargo", ("bin", "registry", "git")),
)
_SETTINGS = (
    *("pip.conf", ".condarc", "condarc", ".npmrc", "etc/npmrc", "conda-meta/state"),
    *("versions/*/pip.conf", "versions/*/envs/*/pip.conf", "envs/*/pip.conf", "envs/*/conda-meta/state"),
    *("versions/node/*/etc/npmrc", "installs/node*/*/etc/npmrc"),
)
_LOGINS = (".env", ".envrc", ".netrc", ".pypirc", "credentials.json", "token.json")
_SYSTEM_BINS = {"/bin", "/sbin", "/usr/bin", "/usr/sbin"}
_WHOLE_PREFIX_MARKS = ("pyvenv.cfg", "conda-meta", "Cellar", "pkg/tool", "go/pkg/tool", "lib/jvm.cfg")
_PREFIX_PARTS = ("lib", "lib64", "libexec", "include", "share")
VERSION_FILES = (
    ".python-version",
    ".ruby-version",
    ".tool-versions",
    "rust-toolchain.toml",
    "rust-toolchain",
)


def toolchains(environ: Mapping[str, str], project: Project) -> tuple[list[str], dict[str, str]]:
    """The paths that steps need to read, and the variables that lead programs to them."""
    home, top = Path.home(), str(project.top)
    env = {name: value for name, value in environ.items() if name in _PASSED or name.startswith("LC_")}
    env.setdefault("PATH", os.defpath)
    paths = [sys.base_prefix, *_programs([os.path.realpath(sys.executable)], top)]
    paths += [environ[name] for name in ("GOROOT", "JAVA_HOME", "CONDA_PREFIX") if name in environ]

    go_path = environ.get("GOPATH", "").split(os.pathsep)[0] or "go"
    for variable, default, parts in (*_HOMES, ("GOMODCACHE", f"{go_path}/pkg/mod", ("",))):
        if os.path.isdir(folder := home / (environ.get(variable) or default)):
            env[variable] = str(folder)
            paths += [str(folder / part) for part in parts]

    if "MISE_DATA_DIR" in env:
        env["MISE_TRUSTED_CONFIG_PATHS"] = "/"  # What a config runs is confined like the step itself.
    if "CARGO_HOME" in env:
        paths += without_credentials(f"{env['CARGO_HOME']}/config.toml")

    for entry in env["PATH"].split(os.pathsep):
        if os.path.isabs(entry) and entry not in _SYSTEM_BINS and not _steered(entry, top):
            paths += _bin_folder(os.path.normpath(entry), top)

    for config in glob.glob("*/pyvenv.cfg", root_dir=project.root, include_hidden=True):
        paths += _base_python(str((project.root / config).parent), top)
    for venv in {environ.get("VIRTUAL_ENV"), f"{top}/.venv"}:
        paths += _base_python(venv, top) if venv else []
    paths += [str(parent / name) for parent in project.top.parents for name in VERSION_FILES]

    existing = (path for path in set(paths) if os.path.exists(path) and not _steered(path, top))
    both = {os.path.normpath(each) for path in existing for each in _hops(path)}
    return [path for path in both if os.path.exists(path) and not too_wide(os.path.realpath(path))], env


def credentials_among(folders: Iterable[str]) -> Iterator[str]:
    """The real paths of the files in which these toolchains, or folders on PATH, keep the user's logins."""
    for folder in {os.path.realpath(each) for each in folders}:
        settings = (path for name in _SETTINGS for path in glob.glob(f"{glob.escape(folder)}/{name}"))
        yield from (os.path.realpath(path) for path in settings if not without_credentials(path))
        for name in _LOGINS:
            if os.path.isfile(path := f"{folder}/{name}"):
                yield os.path.realpath(path)


def _steered(path: str, top: str, patience: int = 40) -> bool:
    """Whether the way to `path` leads through the project, whose links could then send it anywhere."""
    reached, parts = "/", os.path.join(os.getcwd(), path).split("/")
    for number, part in enumerate(parts):
        reached = os.path.normpath(f"{reached.rstrip('/')}/{part}")
        if within(reached, top):
            return True
        if os.path.islink(reached):
            onward = os.path.join(os.path.dirname(reached), os.readlink(reached), *parts[number + 1 :])
            return not patience or _steered(onward, top, patience - 1)
    return False


def without_credentials(config: str) -> list[str]:
    with suppress(OSError):
        if not re.search(
            rb"(?i)token|passw|secret|header|_auth|/t/|://[^/\s]*@|\benv[].]", Path(config).read_bytes()
        ):
            return [config]
    return []


def _bin_folder(folder: str, top: str) -> Iterator[str]:
    """A folder on PATH, and the installations that its links lead to."""
    yield from _installation(folder, top)
    programs: list[str] = []
    with suppress(OSError):
        for entry in os.scandir(folder):
            leads_away = entry.is_symlink() and "/" in os.readlink(entry) and entry.is_file()
            if leads_away and not _steered(entry.path, top):
                programs += _hops(entry.path)[1:]
    yield from _programs(programs, top)


def _programs(paths: Iterable[str], top: str) -> Iterator[str]:
    bin_folders = set()
    for path in paths:
        package, separator, _ = path.partition("/node_modules/")
        if separator:
            yield package + "/node_modules"
        elif os.path.basename(folder := os.path.dirname(path)) == "bin":
            bin_folders.add(folder)
        else:
            yield path
    for folder in bin_folders:
        yield from _installation(folder, top)


def _installation(bin_folder: str, top: str) -> Iterator[str]:
    """A folder of programs, and what they load from beside it."""
    yield bin_folder
    prefix = os.path.dirname(os.path.realpath(bin_folder))
    if any(os.path.exists(f"{prefix}/{mark}") for mark in _WHOLE_PREFIX_MARKS):
        yield prefix
        if os.path.realpath(as_named := os.path.dirname(bin_folder)) == prefix:
            yield as_named  # Go looks for its library beside the path that it was started by.
        yield from _base_python(prefix, top)
    elif too_wide(prefix):
        yield from glob.glob(f"{glob.escape(prefix)}/lib/node_modules")
    elif os.path.basename(bin_folder) == "bin":
        yield from (f"{prefix}/{part}" for part in _PREFIX_PARTS)


def _base_python(venv: str, top: str) -> Iterator[str]:
    """The installation behind a venv. A project chooses where its venv points, so it must be a Python."""
    hops = _hops(f"{venv}/bin/python")
    prefix = os.path.dirname(os.path.dirname(hops[-1]))
    is_python = os.path.isfile(hops[-1]) and os.path.basename(hops[-1]).startswith(("python", "pypy"))
    if is_python and not within(prefix, top) and glob.glob(f"{glob.escape(prefix)}/lib*/py*3*/os.py"):
        yield from (hop for hop in hops[1:] if os.path.realpath(hop) == hops[-1])
        yield from (f"{prefix}/{part}" for part in ("bin", *_PREFIX_PARTS))
        # uv reaches an installation through a link that is named for the minor version.
        links = (os.path.dirname(os.path.dirname(hop)) for hop in hops[1:])
        yield from (link for link in links if link != prefix and os.path.realpath(link) == prefix)


def _hops(path: str) -> list[str]:
    """`path`, each link that it leads through, and where it really is."""
    hops = [path]
    while os.path.islink(hops[-1]) and len(hops) < 40:
        hops.append(os.path.normpath(os.path.join(os.path.dirname(hops[-1]), os.readlink(hops[-1]))))
    return [*hops, os.path.realpath(path)]


def too_wide(real: str) -> bool:
    """Whether a real path holds more than a toolchain: HOME, a shared folder, or one of the sandbox's own."""
    home = os.path.realpath(os.path.expanduser("~"))
    shared = (f"{home}/.local/share", f"{home}/.config", "/var/tmp", "/run", "/tmp", "/opt", "/etc", "/home")
    return any(within(folder, real) for folder in shared) or within(real, "/proc") or within(real, "/dev")
