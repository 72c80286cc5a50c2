"""Tokens that are part of a registry's address, as in `https://registry.example/TOKEN/npm/`.

Steps get an alias in its place. The proxy puts the token into their downloads, and the alias into the
registry's replies. So a lock file in the stage has the alias. The change that is recorded has the token, as
the user's own tool would have written it, and waits for approval like any file that gains a secret.
"""

import re
from collections.abc import Iterable

from pactrun.core.digest import digest
from pactrun.core.secret_names import reads_as_words

_CANDIDATE = r"(?<=[/=])(?=[\w-]*\d)(?=[\w-]*[A-Z]|[0-9a-f-]{32})[\w-]{16,}(?![^/&?])"
# Azure Artifacts names a project and a feed by GUIDs. Elsewhere a GUID may well be the token.
_AZURE_FEED = r"/[\w-]+/_packaging/[\w-]+"


def tokens_in(target: str) -> list[str]:
    """The parts of a path or a query that look like one."""
    parts = re.findall(_CANDIDATE, re.sub(_AZURE_FEED, "", target), re.ASCII)
    return [part for part in parts if re.fullmatch(r"(?i)[\da-f-]+", part) or not reads_as_words(part)]


class Aliases:
    def __init__(self, tokens: Iterable[str] = ()) -> None:
        self.of = {
            token: f"added-by-pact-{digest(token.encode())[:8]}"
            for token in sorted(tokens, key=len, reverse=True)
        }

    def hide(self, text: str) -> str:
        for token, alias in self.of.items():
            text = text.replace(token, alias)
        return text

    def reveal(self, text: str) -> str:
        for token, alias in self.of.items():
            text = text.replace(alias, token)
        return text
