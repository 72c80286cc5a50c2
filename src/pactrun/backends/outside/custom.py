"""A command from the user's config: `[backends.NAME] command = [...]`."""

from dataclasses import dataclass

from pactrun.backends.outside.backend import Backend, Launch
from pactrun.backends.outside.launch import GATEWAY, TASK
from pactrun.backends.outside.transcript import PlainTranscript

_ARGUMENT_ROOM = 100_000  # Linux allows one argument 128 KiB.
_ADDRESSES = {
    "anthropic": {"ANTHROPIC": GATEWAY},
    "openai": {"OPENAI": f"{GATEWAY}/v1"},
    "openrouter": {"OPENROUTER": f"{GATEWAY}/v1", "OPENAI": f"{GATEWAY}/v1", "ANTHROPIC": GATEWAY},
}


@dataclass(frozen=True)
class Custom(Backend):
    argv: tuple[str, ...] = ()

    def launch(self, token: str, *, read_only: bool) -> Launch:
        env: dict[str, str] = {}
        for prefix, address in _ADDRESSES[self.provider].items() if self.provider else ():
            env |= {f"{prefix}_BASE_URL": address, f"{prefix}_API_KEY": token}
        argv = tuple(word.replace("{task}", TASK).replace("{model}", self.model or "") for word in self.argv)
        return Launch(argv, env, room=_ARGUMENT_ROOM if any(TASK in word for word in argv) else None)

    def transcript(self) -> PlainTranscript:
        return PlainTranscript()
