"""Answering an agent's request for permission by the job's terms. No I/O.

This only tells the agent early. The sandbox and the capture of its changes enforce the same terms, also on
an agent that never asks.
"""

import os
from collections.abc import Sequence
from urllib.parse import urlsplit

from acp.schema import FileEditToolCallContent, ToolCallUpdate
from msgspec import Struct

from pactrun.core.change import within
from pactrun.core.loopback import is_loopback
from pactrun.core.scope import Scope
from pactrun.core.text import one_line
from pactrun.sandbox.hosts import PACKAGES, Hosts


class Limits(Struct, frozen=True):
    scope: Scope
    hosts: Sequence[str]

    def objection(self, call: ToolCallUpdate, project: str) -> str | None:
        """Why `call` may not go ahead. `project` is where the agent finds the project."""
        if call.kind in ("edit", "delete", "move"):
            edited = (each for each in call.content or () if isinstance(each, FileEditToolCallContent))
            for path in (*(each.path for each in call.locations or ()), *(each.path for each in edited)):
                whole = os.path.normpath(os.path.join(project, path))
                # Its home and temporary folders are the job's own, and never land.
                own = os.path.relpath(whole, project)
                if whole != project and within(whole, project) and (why := self.scope.objection(own)):
                    return f"{one_line(own, 200)} {why}"
        if call.kind == "fetch" and isinstance(call.raw_input, dict):
            return self._unreachable(str(call.raw_input.get("url", "")))
        return None

    def _unreachable(self, url: str) -> str | None:
        try:
            parts = urlsplit(url)
            host, port = parts.hostname, parts.port or (80 if parts.scheme == "http" else 443)
        except ValueError:
            return None
        # Only the proxy knows which hosts are registries, and loopback may be the agent's own server.
        if not host or PACKAGES in self.hosts or is_loopback(host) or Hosts(self.hosts).allows(host, port):
            return None
        return f"{one_line(host, 200)} is not among the hosts in network:"
