"""Which files steps must not see: credential files, and whatever the user has asked to hide."""

import fnmatch
import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

from pactrun.core.change import within
from pactrun.core.errors import UsageError
from pactrun.core.secret_names import SECRET_NAME
from pactrun.settings.sources import Settings
from pactrun.stage.caches import is_cache

CREDENTIALS = """
    .env* .flaskenv .dev.vars .dev.vars.* .secrets .netrc _netrc .pypirc .pgpass .git-credentials .htpasswd
    .vault-token .vault_pass* .s3cfg .boto .dockercfg .terraformrc credentials.tfrc.json .ssh .gnupg
    id_rsa id_dsa id_ecdsa id_ecdsa_sk id_ed25519 id_ed25519_sk master.key kubeconfig *.kubeconfig
    *.p12 *.pfx *.p8 *.ppk *.jks *.kdbx *.keytab *.tfstate *.tfstate.* secrets.toml
    .secret .authinfo .authinfo.gpg pgpass.conf .databrickscfg .bash_history .zsh_history *.private.env.json
""".split()  # noqa: SIM905
"""Names that are secret whatever they hold."""

_PRIVATE_KEY = rb"-----BEGIN [A-Z ]*PRIVATE KEY|AGE-SECRET-KEY-"
# A password in a URL, or a setting such as `_authToken=abc`. A reference such as `${TOKEN}` is no value.
_LOGIN = (
    rb"""(?i)://[^/\s:@]*:[^/\s@$]+@|https?://[\w-]{16,}@|<password>[^$<]"""
    + f"|{SECRET_NAME}".encode()
    + rb"""["']?[ \t]*[=:][ \t]*["']?(?!(true|false|null)\b)[^\s"'$<{\[]"""
)
_IF_THEY_HOLD = {
    _PRIVATE_KEY: """
        *.pem *.key *.asc *.priv *.crt *.ovpn id_* *_rsa *_ed25519 *_ecdsa *[_-]key key keys.txt key.txt
    """,
    rb"\A[0-9A-Za-z+/=]{32,}\s*\Z": "*.key",
    # One word and nothing else, as Docker's secrets are.
    rb"\A\S{8,}\s*\Z": """
        *password *password.txt *passwd.txt *secret *secret.txt *token *token.txt *_key.txt *-key.txt
        *apikey.txt
    """,
    # A build needs these, and their other settings look like logins.
    rb"""(?im)://[^/\s:@]*:[^/\s@$]+@|/t/[\w-]{16}|^token *=|"ClearTextPassword" +value="[^%]""": """
        .condarc uv.toml .cargo/config.toml [Nn]u[Gg]et.[Cc]onfig
    """,
    _LOGIN: """
        *.env .npmrc .yarnrc .yarnrc.yml bunfig.toml .bunfig.toml pip.conf pip.ini auth.toml auth.json .my.cnf
        .sentryclirc *.tfvars *.tfvars.json gradle.properties key.properties keystore.properties settings.xml
        credentials credentials.toml credentials.y*ml secrets.y*ml secrets.json .mcp.json local.settings.json
        *credentials*.json *service*account*.json client_secret*.json *adminsdk*.json *[_-]key.json key.json
        token.json *-[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]??????.json
        mcp.json env.json *.env.json .runtimeconfig.json sftp.json local.properties rclone.conf wg[0-9].conf
        *.ENV .aws/config .dbt/profiles.yml gh/hosts.yml
        .git/config .kube/config .docker/config.json .bundle/config .claude/settings.local.json
    """,
}
"""Names that innocent files have too, by the sign of a secret in their content."""

_EXAMPLE = re.compile(r"(^|[._-])(example|sample|template|tmpl|tpl|dist)s?([._-]|$)", re.IGNORECASE)
_FIXTURE = re.compile(
    r"(^|/)_*(tests?|testing|specs?|e2e|fixtures?|test[-_]?(data|certs|fixtures)|mocks?)_*/"
    r"|(^|[/._-])test(ing)?(\.\w+)?$",
    re.IGNORECASE,
)
KEY_FILE = re.compile(
    rb"\s*(-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File-|AGE-SECRET-KEY-"
    rb'|\{\s*"type"\s*:\s*"service_account")'
)
"""The start of a file that is secret under any name."""
_STAGE = r"(?:local|dev|development|prod|production|stage|staging|qa|live|secrets?)"
_COPY = re.compile(
    r"#(.+)#|\.(.+)\.(?:sw[a-p]|un~)"
    r"|(.+)(?:~|[._-](?:bak|backup|bkp|old|orig|save|copy|prev|tmp)\d*| copy(?: \d+)?| \(\d+\)|\.\d[\d_-]*)"
    rf"|(.+\.env)\.{_STAGE}|(env)\.{_STAGE}"
)
_TEST_OR_VENDOR = r"(^|/)(vendor/|test_|conftest\.)|[._](test|spec)\.(py|go|rb|[jt]s)$"
_PACKAGE = re.compile(r"(^|/)(node_modules|site-packages)/")


def _any_of(globs: Iterable[str]) -> Callable[[str], bool]:
    """A test of a name. Most globs are a name, a start or an end, for which a regular expression is slow."""
    whole, starts, ends, others = set(), [], [], []
    for glob in map(os.path.basename, globs):
        if not re.search(r"[*?[]", glob):
            whole.add(glob)
        elif re.fullmatch(r"[^*?[]*\*", glob):
            starts.append(glob[:-1])
        elif re.fullmatch(r"\*[^*?[]*", glob):
            ends.append(glob[1:])
        else:
            others.append(glob)
    start, end = tuple(starts), tuple(ends)
    other = cache(lambda: re.compile("|".join(map(fnmatch.translate, others)) or "(?!)"))
    return lambda name: (
        name in whole or name.startswith(start) or name.endswith(end) or bool(other().match(name))
    )


_is_credential = _any_of(CREDENTIALS)


def _original(name: str) -> str:
    """The name that this one is a backup, an editor's copy or a variant of: `.netrc` for `#.netrc.bak#`."""
    while found := _COPY.fullmatch(name):
        name = "the.env" if found[5] else next(filter(None, found.groups()))
    return name


def is_secret_name(name: str) -> bool:
    return (_is_credential(name) or _is_credential(_original(name))) and not _EXAMPLE.search(name)


def is_secret_path(path: str) -> bool:
    """Whether the path alone shows a file to be a secret."""
    return is_secret_name(os.path.basename(path)) and not _FIXTURE.search(path)


def may_be_private(path: str) -> bool:
    """Whether a file that git does not have may hold real credentials: it is no example, test or package."""
    return not (
        _EXAMPLE.search(os.path.basename(path)) or re.search(_TEST_OR_VENDOR, path) or _PACKAGE.search(path)
    )


class SecretRules:
    """Paths are absolute. `top` is the folder below which a name such as `tests` makes a fixture."""

    def __init__(self, top: str, patterns: Sequence[str] = ()) -> None:
        """`patterns` are absolute globs, in which `**` stands for any folders."""
        self.top, self._patterns = top, [pattern.split("/") for pattern in patterns]
        self._folders: dict[tuple[Path, str], str | None] = {}
        self.key = repr((CREDENTIALS, _IF_THEY_HOLD, _FIXTURE.pattern, _COPY.pattern, top, sorted(patterns)))
        """What is remembered under these rules holds only while this is the same."""

    @cached_property
    def may_hide(self) -> Callable[[str], object]:
        """A quick test of a bare name. Nearly every name fails it."""
        doubtful = " ".join(_IF_THEY_HOLD.values()).split()
        matches = _any_of([*CREDENTIALS, *doubtful, *(pattern[-1] for pattern in self._patterns)])
        return lambda name: matches(name) or ((original := _original(name)) != name and matches(original))

    def hides(
        self, path: str, is_tracked: Callable[[], bool], content: Callable[[], bytes], *, is_key: bool = False
    ) -> bool:
        """Whether this very file or folder is hidden. The folders above it are not looked at."""
        name, below = os.path.basename(path), path.removeprefix(self.top.rstrip("/") + "/")
        # An installed package's keys are public, and a rule such as **/*.pem would break it.
        in_package = bool(_PACKAGE.search(below))
        parts = path.split("/")
        if any(_matches(each, parts) for each in self._patterns if not (in_package and "**" in each)):
            return True
        if _EXAMPLE.search(name) or (in_package and not name.startswith(".env")):
            return False
        if _FIXTURE.search(below) and is_tracked():
            return False
        original = _original(name)
        if is_key or is_secret_name(name) or (original.endswith(".env") and not is_tracked()):
            return True
        return any(
            re.search(sign, content())
            for sign, names in _IF_THEY_HOLD.items()
            if any(
                fnmatch.fnmatchcase(
                    path.removesuffix(name) + each if "/" in n else each, "*/" * ("/" in n) + n
                )
                for n in names.split()
                for each in {name, original}
            )
        )

    def hides_committed(self, top: Path, path: str, content: Callable[[], bytes]) -> str | None:
        """For a file that the repository at `top` has: `path` or the folder above it, whichever is hidden."""
        if folder := path.rpartition("/")[0]:
            if (top, folder) not in self._folders:
                self._folders[top, folder] = self.hides_committed(top, folder, bytes)
            if above := self._folders[top, folder]:
                return above
        is_hidden = self.may_hide(path.rpartition("/")[2]) and self.hides(
            f"{top}/{path}", lambda: True, content
        )
        return path if is_hidden else None


def rules_for(settings: Settings, hide: Iterable[str]) -> SecretRules:
    """The defaults, `hide:`, and what Claude Code is told not to read."""
    root, home = str(settings.project.root), settings.environ.get("HOME") or os.path.expanduser("~")
    patterns = [found for each in (*hide, *settings.get("hide")) for found in _globs(each, [root, "/"], home)]
    folders = list(dict.fromkeys((root, str(settings.project.top))))
    files = [
        (Path(settings.environ.get("CLAUDE_CONFIG_DIR") or f"{home}/.claude", "settings.json"), root),
        (Path("/etc/claude-code/managed-settings.json"), root),
        *((Path(at, ".claude", f"settings{kind}.json"), at) for at in folders for kind in ("", ".local")),
    ]
    for file, folder in files:
        for rule in _denied_reads(file):
            patterns += [rule[1:]] if rule.startswith("//") else _globs(rule, [folder], home)
    tidy = (re.sub(r"(/\*\*)+(/\*)?$", "", os.path.normpath(pattern)) for pattern in patterns)
    return SecretRules(str(settings.project.top), sorted(set(filter(None, tidy))))


def _denied_reads(file: Path) -> list[str]:
    try:
        rules = json.loads(file.read_bytes().strip() or b"{}").get("permissions", {}).get("deny", [])
        found = [match[1].strip() for rule in rules if (match := re.fullmatch(r"Read\((.+)\)", rule.strip()))]
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []
    except (ValueError, AttributeError, TypeError, OSError) as error:
        raise UsageError(f"{file}: cannot tell which files permissions.deny hides ({error}).") from None
    # People deny node_modules to save tokens, and no check could run without it.
    return [rule for rule in found if not is_cache(rule + "/")]


def _globs(pattern: str, roots: Sequence[str], home: str) -> list[str]:
    """As in .gitignore, a bare name matches at any depth. A leading slash stands for each of `roots`."""
    starts = [re.sub(r"[*?[]", r"[\g<0>]", folder).rstrip("/") for folder in (home, *roots)]
    if pattern.startswith("~/"):
        return [starts[0] + pattern[1:]]
    if pattern.startswith("/"):
        return [start + pattern for start in starts[1:]]
    return [f"{starts[1]}/{'' if '/' in pattern.rstrip('/') else '**/'}{pattern}"]


def _matches(pattern: Sequence[str], parts: Sequence[str]) -> bool:
    reached = {0}
    for piece in pattern:
        if piece == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fnmatch.fnmatchcase(parts[at], piece)}
        if not reached:
            return False
    return len(parts) in reached


def secrets_at(path: str) -> list[str]:
    """What to hide for a hidden path. A link leads to the same secret under another name."""
    if os.path.exists(f"{path}/pyvenv.cfg"):
        return []
    if os.path.islink(path) and os.path.exists(path) and not _EXAMPLE.search(os.readlink(path)):
        target = os.path.realpath(path)
        return [path] if within(os.path.realpath(os.path.dirname(path)), target) else [path, target]
    return [path]


def hide_from_top(patterns: Sequence[str], prefix: str) -> list[str]:
    """The `hide:` of a job in the folder `prefix`, for use at the top of any worktree."""
    anchored = [each for each in patterns if "/" in each.rstrip("/") and not each.startswith("~/")]
    # One with a leading slash may also be a whole path, so that stays as it is too.
    kept = [each for each in patterns if each not in anchored or each.startswith("/")]
    return [*kept, *(f"/{prefix}{each.lstrip('/')}" for each in anchored)]
