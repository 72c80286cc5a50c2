"""What Pact says to an ACP agent, from `initialize` to the end of its last turn."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar, cast

import acp
from acp import schema
from msgspec import Struct

from pactrun import __version__
from pactrun.agents.acp.permissions import Limits
from pactrun.agents.acp.updates import Updates
from pactrun.core.text import duration, one_line, some

STARTUP_SECONDS = 120
_AFTER_STRAY_SECONDS = 15
_MOST_REMINDERS = 3
_AUTH_REQUIRED = -32000
_MODES = ("full-access", "default")
"""Best first, by the ends of their usual names. The first switches off a sandbox of the agent's own, which
cannot start inside Pact's. In the second it asks its client, and pays no model to decide what it may do."""
_STOPS = {
    "max_tokens": "reached its model's limit of tokens",
    "max_turn_requests": "reached its own limit of model calls",
    "refusal": "was refused by its model",
    "cancelled": "cancelled its own turn",
}

T = TypeVar("T")
McpServer = schema.HttpMcpServer | schema.SseMcpServer | schema.McpServerStdio


class Failed(Exception):
    """The message follows the agent's name."""


class Access(Struct, frozen=True):
    """What the agent is told at the start of its session."""

    model: str | None = None
    effort: str | None = None
    token: str = ""
    """The gateway's. With one, the gateway sets the model and the effort if the agent cannot."""
    apis: Sequence[str] = ()
    """The formats that the gateway carries, by ACP's names for them."""
    servers: Sequence[McpServer] = ()
    own_tools: bool = False
    """Whether it is to use its own tools for files and commands, and is offered none."""


class Start(Struct, frozen=True):
    """What only the sandbox knows."""

    cwd: str
    gateway: str
    task: str


class Conversation:
    """It is the SDK's `Client`. Only `tell` is for another thread."""

    def __init__(self, limits: Limits) -> None:
        self.updates = Updates()
        self.strayed_at: float | None = None
        """When the agent first printed something that is no message."""
        self._access, self._limits = Access(), limits
        self._session = self._cwd = ""
        self._lock = threading.Lock()
        self._notes: list[str] = []
        self._over = self._interrupted = self._cancelled = False
        self._refusal: str | None = None
        """Of the agent's last tool call."""

    async def hold(self, transport: Any, start: Start, access: Access) -> str:
        """Returns the agent's last message."""
        self._agent, self._cwd = acp.connect_to_agent(cast("acp.Client", self), transport), start.cwd
        self._access = access
        try:
            await self._open(start)
            prompt: str | None = start.task
            reminders = 0
            while prompt:
                finished = await self._turn(prompt)
                # A refusal cannot carry its reason, and some agents take it for an order to stop.
                if self._refusal and not (finished and self.updates.last_message.strip()):
                    if (reminders := reminders + 1) > _MOST_REMINDERS:
                        raise Failed(f"kept stopping at a refusal: {self._refusal}")
                    prompt = f"That was refused: {self._refusal}. Go on without it."
                else:
                    prompt = self._next_notes()
            return self.updates.last_words
        finally:
            with self._lock:
                self._over = True
            self.updates.flush()
            await self._agent.close()

    def tell(self, new_notes: Callable[[], Sequence[str]]) -> None:
        """`new_notes` is called only while there will be a turn in which to pass them on."""
        with self._lock:
            if not self._over:
                self._notes += new_notes()

    async def cancel(self) -> None:
        self._cancelled = True
        if not self._session:
            raise Failed("was cancelled")
        await self._agent.cancel(self._session)

    # What the agent calls

    async def session_update(self, session_id: str, update: object, **_: object) -> None:
        if isinstance(update, schema.ToolCallStart):
            self._refusal = None
        self.updates.add(update)

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: object,
    ) -> schema.RequestPermissionResponse:
        call = self.updates.merge(tool_call.model_copy(update={"status": "pending"}))
        self.updates.report(call, "started")
        # Now neither a tool nor a model is at work, so ending the turn wastes nothing.
        if self._notes and not self._interrupted and not self.updates.busy:
            self._interrupted = True
            await self._agent.cancel(self._session)
        if self._interrupted or self._cancelled:
            self.updates.report(call, "refused", "the user has interrupted")
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        self._refusal = self._limits.objection(call, self._cwd)
        if self._refusal:
            self.updates.report(call, "refused", self._refusal)
        # After "always" it would not ask again.
        wanted = ("reject_once", "reject_always") if self._refusal else ("allow_once", "allow_always")
        chosen = next((each.option_id for kind in wanted for each in options if each.kind == kind), None)
        if chosen is None:
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        outcome = schema.AllowedOutcome(outcome="selected", option_id=chosen)
        return schema.RequestPermissionResponse(outcome=outcome)

    # Starting

    async def _open(self, start: Start) -> None:
        serves = not self._access.own_tools
        files = schema.FileSystemCapabilities(read_text_file=serves, write_text_file=serves)
        offer = schema.ClientCapabilities(fs=files, terminal=serves)
        client = schema.Implementation(name="pact", version=__version__)
        hello = await self._soon("initialize", self._agent.initialize(acp.PROTOCOL_VERSION, offer, client))
        if hello.protocol_version != acp.PROTOCOL_VERSION:
            raise Failed(f"speaks version {hello.protocol_version} of ACP, and Pact {acp.PROTOCOL_VERSION}")
        if self._access.apis and hello.agent_capabilities and hello.agent_capabilities.providers:
            with suppress(acp.RequestError):  # It has the same in its environment.
                await self._soon("providers/set", self._route(start.gateway))
        try:
            session = await self._new_session()
        except acp.RequestError as error:
            if error.code != _AUTH_REQUIRED:
                raise
            await self._sign_in(hello.auth_methods or [])
            session = await self._new_session()
        self._session, options = session.session_id, session.config_options or []
        if session.modes:
            await self._set_mode(session.modes)
        if model := self._access.model:
            options = await self._choose(options, "model", "model", model)
        if effort := self._access.effort:
            await self._choose(options, "thought_level", "effort", effort)

    async def _new_session(self) -> schema.NewSessionResponse:
        opened = self._agent.new_session(self._cwd, mcp_servers=[*self._access.servers])
        return await self._soon("session/new", opened)

    async def _route(self, gateway: str) -> None:
        for provider in (await self._agent.list_providers()).providers:
            if api := next((each for each in self._access.apis if each in provider.supported), None):
                address = f"{gateway}/v1" if api == "openai" else gateway
                token = self._access.token
                headers = {"x-api-key": token} if api == "anthropic" else {"Authorization": f"Bearer {token}"}
                await self._agent.set_provider(provider.provider_id, api, address, headers)

    async def _sign_in(self, methods: Sequence[schema.TerminalAuthMethod | schema.AuthMethodAgent]) -> None:
        """With the key in its environment. Any other way would wait for a person at a browser."""
        for method in methods:
            words = f"{method.id} {method.name}".lower().replace("-", " ").replace("_", " ")
            if "api key" in words or "apikey" in words:
                await self._soon("authenticate", self._agent.authenticate(method.id))
                return
        offered = f" It offers: {some(each.name for each in methods)}." if methods else ""
        raise Failed(f"wants a login, and Pact can give it only an API key.{offered}")

    async def _set_mode(self, modes: schema.SessionModeState) -> None:
        fitting = (each.id for wanted in _MODES for each in modes.available_modes if each.id.endswith(wanted))
        if (mode := next(fitting, modes.current_mode_id)) != modes.current_mode_id:
            await self._soon("session/set_mode", self._agent.set_session_mode(self._session, mode))

    async def _choose(self, options: list[Any], category: str, term: str, wanted: str) -> list[Any]:
        """Set the option of this `category`. Returns the options as they then are."""
        offered = {
            choice.value: option.id
            for option in options
            if isinstance(option, schema.SessionConfigOptionSelect) and option.category == category
            for entry in option.options
            for choice in (entry.options if isinstance(entry, schema.SessionConfigSelectGroup) else [entry])
        }
        if value := next((each for each in offered if f"/{each}".endswith(f"/{wanted}")), None):
            change = self._agent.set_config_option(offered[value], self._session, value)
            return list((await self._soon("session/set_config_option", change)).config_options)
        missing = f"offers no {term} {one_line(wanted, 80)}" + (
            f", only {some(offered, 12)}" if offered else ""
        )
        if self._access.token:
            self.updates.notice(f"The agent {missing}. The gateway sets it in each call.")
            return options
        raise Failed(missing)

    async def _soon(self, method: str, answer: Awaitable[T]) -> T:
        """A program that prints other things and does not answer is probably no ACP agent."""
        task, began = asyncio.ensure_future(answer), time.monotonic()
        while not (await asyncio.wait([task], timeout=0.2))[0]:
            waited = time.monotonic() - began
            strayed = (
                self.strayed_at and time.monotonic() - max(self.strayed_at, began) > _AFTER_STRAY_SECONDS
            )
            if strayed or waited > STARTUP_SECONDS:
                task.cancel()
                raise Failed(f"did not answer {method} within {duration(round(waited))}")
        return task.result()

    # Turns

    async def _turn(self, prompt: str) -> bool:
        """Returns whether the agent ended it, and not a note or a refusal."""
        self.updates.begin_message()
        self._interrupted, self._refusal = False, None
        block = schema.TextContentBlock(type="text", text=prompt)
        try:
            reason = (await self._agent.prompt(self._session, [block])).stop_reason
        except acp.RequestError:
            if not self._interrupted:  # Some agents report a cancelled turn as an error.
                raise
            reason = "cancelled"
        if self._cancelled:
            raise Failed("was cancelled")
        asked_for = reason == "cancelled" and (self._interrupted or self._refusal)
        if reason != "end_turn" and not asked_for:
            raise Failed(_STOPS[reason])
        return not asked_for

    def _next_notes(self) -> str | None:
        with self._lock:
            notes, self._notes = self._notes, []
            self._over = not notes
        if not notes:
            return None
        self.updates.notice("The agent is told what the user said.")
        return "\n".join(
            [
                "# Notes from the user",
                *(f"- {note}" for note in notes),
                "\nTake these into account, and go on with your task. A tool call that was cancelled just now"
                " did not run: make it again if you still need it. Sum up all of your work at the end.",
            ]
        )
