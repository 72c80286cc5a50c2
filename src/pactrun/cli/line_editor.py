"""The line that the user types on: history, completion and more than one line."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import click
from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.styles import Style

from pactrun.api import Pact
from pactrun.cli.commands import find
from pactrun.models.keys import holds_a_key
from pactrun.settings.sources import Settings

_STYLE = Style.from_dict(
    {
        "prompt": "ansicyan bold",
        "faint": "ansibrightblack",
        "rprompt": "ansibrightblack",
        "completion-menu": "bg:default fg:default",
        "completion-menu.completion.current": "bg:default ansicyan bold noreverse",
        "completion-menu.meta.completion": "bg:default ansibrightblack",
        "completion-menu.meta.completion.current": "bg:default fg:default",
        "scrollbar.background": "bg:default",
    }
)


class LineEditor:
    def __init__(self, pact: Pact, commands: Mapping[str, tuple[str, str]]) -> None:
        history = pact.store.home / "history"
        history.mkdir(exist_ok=True)
        self._session: PromptSession[str] = PromptSession(
            [("class:prompt", "› ")],
            history=_History(history / pact.settings.project.identity(create=True), pact.settings),
            auto_suggest=AutoSuggestFromHistory(),
            completer=_Completer(commands),
            key_bindings=_keys(),
            multiline=True,
            prompt_continuation=[("class:faint", "· ")],
            reserve_space_for_menu=6,
            style=_STYLE,
        )

    def read(self, aside: str) -> str | None:
        """The next line, empty if it was abandoned, or None when the user leaves."""

        def while_empty() -> str:
            return "" if self._session.default_buffer.text else aside

        try:
            return self._session.prompt(rprompt=while_empty).strip()
        except KeyboardInterrupt:
            return ""
        except EOFError:
            return None


class _History(FileHistory):
    def __init__(self, path: Path, settings: Settings) -> None:
        super().__init__(path)
        self._settings = settings

    def store_string(self, string: str) -> None:
        if not holds_a_key(self._settings, string):
            super().store_string(string)


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter")
    def run_or_continue(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.document.text_before_cursor.endswith("\\"):
            buffer.delete_before_cursor()
            buffer.insert_text("\n")
        else:
            buffer.validate_and_handle()

    @keys.add("escape", "enter")
    def add_a_line(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    return keys


class _Completer(Completer):
    """Commands as they are typed. File names only on Tab, so that no menu gets in the way of a sentence."""

    def __init__(self, commands: Mapping[str, tuple[str, str]]) -> None:
        self._commands = commands

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        *before, word = document.text_before_cursor.split(" ")
        offered = self._commands_after(before, word)
        for name, text in offered.items():
            if name.startswith(word):
                yield Completion(name, -len(word), display_meta=text)
        if not offered and complete_event.completion_requested:
            yield from PathCompleter(expanduser=True).get_completions(Document(word), complete_event)

    def _commands_after(self, before: list[str], word: str) -> dict[str, str]:
        """The commands or subcommands that could stand where `word` does, with their summaries."""
        if not before and word.startswith("/"):
            return {name: text for name, (_, text) in self._commands.items()}
        if len(before) == 1 and before[0].startswith("/"):
            group = find(before[0].removeprefix("/"))
            if isinstance(group, click.Group):
                return {name: command.get_short_help_str() for name, command in group.commands.items()}
        return {}
