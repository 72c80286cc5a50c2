"""Where `import … from "@shop/cart"` leads, when that is a package of the same repository."""

import json
import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pactrun.board.code.reader import Files

_BUILT = re.compile(r"^(dist|build|lib|out)/((esm|cjs|types)/)?")


def workspace_sources(module: str, files: Files) -> list[str]:
    """The paths to try, perhaps without their endings. A package's built files stand for its sources."""
    for manifest in files.named("package.json"):
        package = _package(files.source(manifest))
        name = package.get("name")
        if isinstance(name, str) and f"{module}/".startswith(f"{name}/"):
            inner, folder = module.removeprefix(name).lstrip("/"), posixpath.dirname(manifest)
            entries = [posixpath.normpath(each) for each in _entries(package, inner)]
            sources = (_BUILT.sub("src/", each).removesuffix(".d.ts") for each in entries)
            usual = f"src/{inner or 'index'}", inner or "index"
            return [posixpath.join(folder, each) for each in (*sources, *entries, *usual)]
    return []


def _entries(package: dict[str, Any], inner: str) -> Iterator[str]:
    exports = package.get("exports")
    if isinstance(exports, dict) and any(key.startswith(".") for key in exports):
        yield from _texts(exports.get(f"./{inner}" if inner else "."))
    elif not inner:
        yield from _texts(exports)
    if not inner:
        yield from _texts([package.get(key) for key in ("source", "module", "main", "types")])


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


@lru_cache(maxsize=512)
def _package(source: bytes) -> dict[str, Any]:
    try:
        package = json.loads(source)
    except ValueError:
        return {}
    return package if isinstance(package, dict) else {}
