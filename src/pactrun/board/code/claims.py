"""What may be there only once, and no compiler checks: a key, a route, a migration's place in the order."""

import ast
import json
import posixpath
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, Literal, NamedTuple

from pactrun.board.footprint import Claim
from pactrun.core.digest import digest

_LARGEST = 1 << 20
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_TEST = re.compile(r"(^|/)(tests?|__tests__)/|(^|/)test_|[._](test|spec)\.\w+$")
_METHODS = "get|post|put|patch|delete|head|options"
_ROUTES = {
    (".py",): (
        rf"^@(?P<on>[\w.]+)\.(?P<verb>{_METHODS}|route|websocket)\(\s*['\"](?P<at>[^'\"]*)['\"](?P<more>.*)",
        r"^ {0,4}(?P<on>(re_)?path)\(\s*r?['\"](?P<at>[^'\"]*)['\"]\s*,(?!\s*include\()",
    ),
    _SCRIPTS: (
        rf"^(?P<on>app|server|fastify|\w*[Rr]outer)\.(?P<verb>{_METHODS})\(\s*['\"`](?P<at>/[^'\"`]*)['\"`]\s*,",
    ),
    (".go",): (
        rf"^\t(?P<on>\w+)\.(?P<verb>Handle|HandleFunc|{_METHODS.upper()})\(\"(?P<at>[^\"]*/[^\"]*)\",.*",
    ),
}
_NUMBERED = re.compile(
    r"[Vv]?(\d+(?:\.\d+)*)[_-]+(.+?)(\.(up|down|undo|do|rollback))?\.(sql|rb|js|ts|go|exs|php)"
)


class Migration(NamedTuple):
    name: str
    parents: tuple[str, ...]


def claims_in(path: str, read: Callable[[], bytes]) -> list[Claim]:
    """One for each time that the file takes a place."""
    found = list(_migration_claims(path, read))
    reader = _KEYS.get(posixpath.splitext(path)[1])
    patterns = [each for suffixes, some in _ROUTES.items() if path.endswith(suffixes) for each in some]
    if not (reader or patterns) or len(source := read()) > _LARGEST:
        return found
    text = source.decode("utf-8-sig", errors="replace")
    with suppress(ValueError, SyntaxError, RecursionError):  # It is half typed, or a template.
        found += [_claim("key", path, path, key) for key in (reader(text) if reader else ())]
    return found + list(_routes(path, text, () if _TEST.search(path) else patterns))


def is_disputed(claim: Claim, paths: Iterable[str], read: Callable[[str], bytes]) -> bool:
    """Whether the files at `paths`, which are those beside the claim's own, really take its place twice."""
    paths = list(paths)
    rivals = [
        path for path in paths for each in claims_in(path, partial(read, path)) if each.slot == claim.slot
    ]
    if claim.kind != "migration":
        return len(rivals) > 1
    if numbered := [found for path in rivals if (found := _NUMBERED.fullmatch(posixpath.basename(path)))]:
        return len({each[2] for each in numbered}) > 1  # A migration's up and down are one.
    # Two migrations may have one parent, once a later one has joined them again.
    graph = list(filter(None, (_migration(path, read(path)) for path in paths if path.endswith(".py"))))
    heads = {each.name for each in graph} - {parent for each in graph for parent in each.parents}
    return len(rivals) > 1 and len(heads) > 1


def _claim(kind: Literal["migration", "key", "route"], path: str, scope: str, name: str) -> Claim:
    return Claim(kind, path, digest(f"{kind} {scope} {name}".encode(errors="replace"))[:16], name)


def _migration_claims(path: str, read: Callable[[], bytes]) -> Iterator[Claim]:
    folder, name = posixpath.split(path)
    if name.endswith(".py") and re.search("migrat|versions", folder):
        if migration := _migration(path, read()):
            yield from (_claim("migration", path, folder, f"after {each}") for each in migration.parents)
    elif re.search("(?i)migrat", folder) and (numbered := _NUMBERED.fullmatch(name)):
        yield _claim("migration", path, folder, f"number {numbered[1].lstrip('0') or 0}")


def _migration(path: str, source: bytes) -> Migration | None:
    """Alembic's, or Django's. Of a Django migration's parents, only those in its own application count."""
    values: dict[str, ast.expr] = {}
    with suppress(ValueError, SyntaxError, RecursionError):
        for node in ast.walk(_parsed(source)):
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                values.setdefault(ast.unparse(target), node.value)
    if "down_revision" in values and "revision" in values:
        if _strings(values.get("branch_labels")):
            return None  # It is meant to be a head of its own.
        parents = _strings(values["down_revision"]) or ("the start",)
        return Migration("".join(_strings(values["revision"])), parents)
    if not isinstance(listed := values.get("dependencies"), ast.List | ast.Tuple):
        return None
    folder, name = posixpath.split(path)
    application = posixpath.basename(posixpath.dirname(folder))
    pairs = [pair for each in listed.elts if len(pair := _strings(each)) == 2]
    # Where the application's label is not its folder's name, the parent is known by its number.
    own = [parent for label, parent in pairs if label == application] or [
        parent for _, parent in pairs if parent[:4].isdigit() and name[:4] == f"{int(parent[:4]) + 1:04}"
    ]
    return Migration(name.removesuffix(".py"), tuple(own) or ("the start",))


def _strings(node: ast.expr | None) -> tuple[str, ...]:
    parts = node.elts if isinstance(node, ast.List | ast.Tuple) else [node]
    return tuple(
        each.value for each in parts if isinstance(each, ast.Constant) and isinstance(each.value, str)
    )


def _parsed(source: str | bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def _routes(path: str, text: str, patterns: Iterable[str]) -> Iterator[Claim]:
    """Only those at the top level, or in Go at the top of a function: others may depend on a condition."""
    for found in (each for pattern in patterns for each in re.finditer(pattern, text, re.MULTILINE)):
        on, verb = found["on"], (found.groupdict().get("verb") or "").upper()
        verbs = [""] if verb.startswith("HANDLE") else [verb]
        if verb == "ROUTE":
            verbs = re.findall(f"(?i)['\"]({_METHODS})['\"]", found["more"]) or ["GET"]
        if ".Methods(" in found[0]:
            verbs = re.findall(f'(?i)({_METHODS})[",)]', found[0].partition(".Methods(")[2])
        # An application that a file imports is the same one for the files beside it. A router is not.
        is_shared = on == "app" and not re.search(r"\bapp\s*(:[^=\n]*)?:?=", text)
        function = re.findall(r"(?m)^func .*", text[: found.start()])[-1:] if path.endswith(".go") else ()
        scope = f"{posixpath.dirname(path) if is_shared and not function else path} {function} {on}"
        yield from (_claim("route", path, scope, f"{each.upper()} {found['at']}".strip()) for each in verbs)


class _Pairs(list[tuple[str, Any]]):
    """A JSON object, with its repeated keys."""


def _json_keys(text: str) -> Iterator[str]:
    def walk(value: object, above: str) -> Iterator[str]:
        for key, inner in value if isinstance(value, _Pairs) else ():
            if not key.startswith("//"):
                yield above + key
                yield from walk(inner, f"{above}{key}.")

    return walk(json.loads(text, object_pairs_hook=_Pairs), "")


def _yaml_keys(text: str) -> Iterator[str]:
    import yaml

    def walk(node: yaml.Node, above: str) -> Iterator[str]:
        if isinstance(node, yaml.MappingNode) and id(node) not in seen:
            seen.add(id(node))
            for key, inner in node.value:
                if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                    yield above + key.value
                    yield from walk(inner, f"{above}{key.value}.")

    seen: set[int] = set()
    with suppress(yaml.YAMLError):
        for number, document in enumerate(list(yaml.compose_all(text, yaml.SafeLoader))):
            yield from walk(document, f"document {number + 1}: " if number else "")


def _section_keys(text: str) -> Iterator[str]:
    """TOML, INI and their like, by lines: their parsers refuse a repeated key without saying which."""
    section: str | None = ""
    for line in re.sub(r"(?s)\"\"\".*?\"\"\"|\'\'\'.*?\'\'\'", "", text).splitlines():
        if line.startswith("[["):
            section = None  # Each table of an array has the same keys.
        elif heading := re.match(r"\[([^\]]+)\]\s*([#;].*)?$", line):
            if section is not None or "." not in heading[1]:
                section = f"{heading[1]}."
                yield f"[{heading[1]}]"
        elif section is not None and (key := re.match(r"(?:export )?([\w.\"'-]+)\s*=", line)):
            yield section + key[1].strip("\"'")


def _dictionary_keys(text: str) -> Iterator[str]:
    """Of the dictionaries that a Python module assigns at its top level."""
    if not re.search(r"(?m)^\w[^=\n]*= *\{", text):
        return
    tables = {
        ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target): node.value
        for node in _parsed(text).body
        if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Dict)
    }
    for name, table in tables.items():
        yield from (f"{name}[{key.value!r}]" for key in table.keys if isinstance(key, ast.Constant))


_KEYS: dict[str, Callable[[str], Iterator[str]]] = {
    ".json": _json_keys,
    ".py": _dictionary_keys,
    **dict.fromkeys((".yaml", ".yml"), _yaml_keys),
    **dict.fromkeys((".toml", ".ini", ".cfg", ".properties", ".example"), _section_keys),
}
