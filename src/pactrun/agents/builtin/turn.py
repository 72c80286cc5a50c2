"""One reply of the planner's, and what came of it."""

from functools import cached_property

from msgspec import Struct

from pactrun.agents.builtin.intent import Abilities, Call, Intent, results_of
from pactrun.agents.builtin.replies import is_prose, read_json
from pactrun.agents.builtin.tool_calls import read_calls
from pactrun.core.replies import InvalidReply
from pactrun.jobs.records import Briefing
from pactrun.models.call import Message


class Result(Struct, frozen=True):
    """What came of one action, one read or one question."""

    ok: bool
    text: str
    changed: tuple[str, ...] = ()


class Turn(Struct, frozen=True, dict=True):
    model: str
    reply: Message
    incomplete: str | None = None
    results: tuple[Result, ...] = ()
    abilities: Abilities = Abilities()
    briefing: Briefing = Briefing()
    may_end_in_words: bool = False
    """Plain words end the step if the task is a question, or once the model has called a tool."""

    @cached_property
    def intent(self) -> Intent | InvalidReply:
        text = self.reply.text
        if self.incomplete == "length":
            return InvalidReply("it was cut off at the output limit; do less in one reply")
        if self.incomplete:
            return InvalidReply("the model declined to reply")
        try:
            if self.reply.tool_calls:
                return read_calls(text, self.reply.tool_calls, self.abilities)
            if self.may_end_in_words and is_prose(text):
                return Intent(text.strip(), (), "answer")
            return read_json(text, self.abilities)
        except InvalidReply as invalid:
            return invalid

    @cached_property
    def outcomes(self) -> list[tuple[Call, tuple[Result, ...]]]:
        """Each call, with its results so far."""
        outcomes, results = [], self.results
        for call in () if isinstance(self.intent, InvalidReply) else self.intent.calls:
            outcomes.append((call, results[: results_of(call)]))
            results = results[results_of(call) :]
        return outcomes
