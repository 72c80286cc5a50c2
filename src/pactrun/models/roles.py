"""Which model plays which role."""

from typing import get_args

from pactrun.core.errors import UsageError
from pactrun.models.call import Role
from pactrun.models.keys import default_provider, untrusted_dotenv
from pactrun.models.providers import PROVIDERS, split_model
from pactrun.settings.config import AGENT_CLIS
from pactrun.settings.sources import Settings


def choose_models(settings: Settings) -> dict[Role, str]:
    """`provider:name` for each role that has a model. The verifier can also be an agent CLI.

    Defaults apply only when no role is set: whoever names one model is not billed for another.
    """
    chosen: dict[Role, str] = {role: settings.get(role) for role in get_args(Role) if settings.get(role)}
    for role, model in chosen.items():
        if model in AGENT_CLIS:
            if role == "verifier":
                continue
            raise UsageError(f"{role} (PACT_{role.upper()}): {model} is a backend. Use --backend {model}.")
        try:
            split_model(model)
        except UsageError as error:
            raise UsageError(f"{role} (PACT_{role.upper()}): {error}") from None
    if chosen or not (name := default_provider(settings)):
        return chosen
    small, strong = f"{name}:{PROVIDERS[name].small}", f"{name}:{PROVIDERS[name].strong}"
    return {"planner": small, "escalation": strong, "verifier": small}


def how_to_get_a_model(settings: Settings) -> str:
    if dotenv := untrusted_dotenv(settings):
        return f"{dotenv} has a key, which Pact uses only once you have run: pact trust"
    *others, last = (each.key_variable for each in PROVIDERS.values() if each.key_variable and each.small)
    return f"Set {', '.join(others)} or {last}, or PACT_PLANNER=ollama:NAME."
