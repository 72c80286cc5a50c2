"""A command from the user's config: `[backends.NAME] command = [...]`."""

from dataclasses import dataclass

from pactrun.agents.cli.backend import Backend, Launch
from pactrun.agents.cli.launch import GATEWAY, TASK
from pactrun.agents.cli.transcript import PlainTranscript
from pactrun.models.providers import PROVIDERS

_ARGUMENT_ROOM = 100_000  # Linux allows one argument 128 KiB.
# The providers whose variables a client of each format reads, whoever serves it.
_ORIGINATORS = {"chat": "openai", "responses": "openai", "messages": "anthropic", "gemini": "gemini"}


@dataclass(frozen=True)
class Custom(Backend):
    argv: tuple[str, ...] = ()

    def launch(self, token: str, *, read_only: bool) -> Launch:
        env = _gateway_variables(self.provider, token) if self.provider else {}
        argv = tuple(word.replace("{task}", TASK).replace("{model}", self.model or "") for word in self.argv)
        return Launch(argv, env, room=_ARGUMENT_ROOM if any(TASK in word for word in argv) else None)

    def transcript(self) -> PlainTranscript:
        return PlainTranscript()


def _gateway_variables(name: str, token: str) -> dict[str, str]:
    env = {}
    for each in (name, *(_ORIGINATORS[wire] for wire in PROVIDERS[name].gateway)):
        provider = PROVIDERS[each]
        # A client that knows of a prefix adds it itself.
        env[provider.url_variable] = GATEWAY if provider.prefix else f"{GATEWAY}/v1"
        if provider.key_variable:
            env[provider.key_variable] = token
    return env
