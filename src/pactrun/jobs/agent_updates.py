"""What an outside agent reports while it runs. This is a stored format, like `records`."""

from typing import Literal

from pactrun.core.record import Record

ToolState = Literal["started", "completed", "failed", "refused"]


class AgentUpdate(Record, frozen=True, tag="agent.update"):
    """It is the agent's own word, and no decision rests on it. A `notice` is Pact's."""

    kind: Literal["message", "tool", "plan", "notice"]
    text: str
    call: str | None = None
    """The agent's id for a tool call, which has one update when it starts and one when it ends."""
    state: ToolState | None = None
    detail: str = ""
    """Why a tool call failed or was refused."""

    def __str__(self) -> str:
        """As lines of progress. There are none for a tool call that has gone well."""
        if self.state in ("failed", "refused"):
            return f"{self.state}: {self.detail or self.text}\n"
        return "" if self.state == "completed" else f"{self.text}\n"
