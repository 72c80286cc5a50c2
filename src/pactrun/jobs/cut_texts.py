"""What the user wrote for the built-in agent, and it was not given whole."""

from collections.abc import Iterable

from pactrun.jobs.records import Replied


def cut_texts(replies: Iterable[Replied]) -> list[str]:
    """Guides such as AGENTS.md, and parts of the contract."""
    return list(dict.fromkeys(name for reply in replies if reply.briefing for name in reply.briefing.cut))
