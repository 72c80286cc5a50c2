"""One module for each way of writing a brief. To add one, add a module that defines `DIALECT`.

`openspec.py` is a short example. Put a sample of the new format in tests/contract/briefs/.
"""

import importlib
import pkgutil
from functools import cache

from pactrun.contract.document import Dialect, Document


@cache
def all_dialects() -> list[Dialect]:
    modules = [importlib.import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
    return sorted((module.DIALECT for module in modules), key=lambda each: (each.is_markdown, each.fallback))


def dialects_of(document: Document) -> list[Dialect]:
    """The dialect that reads `document`, and then any that recognise it equally well."""
    found: list[Dialect] = []
    for dialect in all_dialects():
        if found and (dialect.fallback > found[0].fallback or not found[0].is_markdown):
            break
        if dialect.recognises(document):
            found.append(dialect)
    return found
