"""The models that the term `model` names for the built-in agent."""

from collections import Counter

from pactrun.contract.model import Contract
from pactrun.core.errors import UsageError
from pactrun.jobs.needs import backend_of, model_of
from pactrun.models.keys import find_endpoint
from pactrun.models.providers import split_model
from pactrun.settings.sources import Settings


def builtin_models(contract: Contract) -> Counter[str | None]:
    """How many of the built-in agent's steps each model does. None stands for the planner role."""
    steps = (step for step in contract.steps if step.kind == "agent" and not step.ticked)
    return Counter(model_of(contract, step) for step in steps if backend_of(contract, step) == "builtin")


def require_named_models(settings: Settings, contract: Contract) -> None:
    """Raise if a model is misspelt or has no key, also one that only the last step needs."""
    for model in filter(None, builtin_models(contract)):
        try:
            find_endpoint(settings, split_model(model)[0])
        except UsageError as error:
            raise UsageError(f"model: {error}") from None
