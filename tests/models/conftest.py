from decimal import Decimal

import pytest

from pactrun.journal import Journal
from pactrun.models.call import Message, Request
from pactrun.models.caller import Caller
from pactrun.models.governor import Account, Governor
from pactrun.settings.sources import Settings
from support.provider import ScriptedProvider

PROVIDERS = ("openai", "openrouter", "anthropic", "ollama", "gemini")
PRICES = "".join(f'[prices."{provider}:m"]\ninput = 1\noutput = 5\n' for provider in PROVIDERS)


class User:
    """A home, a project, and every provider pointed at the scripted one. The model `m` has a price."""

    def __init__(self, folder, provider):
        self.home, self.project = folder / "pact-home", folder / "a-project"
        self.home.mkdir()
        self.project.mkdir()
        self.environ = {"PACT_HOME": str(self.home)}
        for name in PROVIDERS:
            self.environ |= provider.environ(name)
        self.configure("")
        self.journal = Journal(self.home)
        self.notices = []
        self._keys = iter(range(1000))

    def configure(self, text):
        (self.home / "config.toml").write_text(f"{text}\n{PRICES}")

    @property
    def settings(self):
        return Settings(self.project, self.environ)

    @property
    def governor(self):
        return Governor(self.journal, self.settings)

    @property
    def spend(self):
        return self.governor.spend("job1")

    def caller(self, budget="1", job="job1", tick=lambda: None):
        account = Account(job, Decimal(budget))
        return Caller(self.journal, self.settings, account, tick=tick, notice=self.notices.append)

    def ask(
        self, model="openai:m", text="Say something.", *, key=None, schema=None, max_output=16_000, **terms
    ):
        request = Request((Message("user", text),), schema, max_output=max_output)
        return self.caller(**terms).call(model, request, key=key or f"call-{next(self._keys)}")


@pytest.fixture
def provider():
    with ScriptedProvider() as provider:
        yield provider


@pytest.fixture
def user(tmp_path, provider):
    user = User(tmp_path, provider)
    yield user
    user.journal.close()


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr("pactrun.models.retries._BACKOFF_SECONDS", (0.0,))


@pytest.fixture
def no_patience(monkeypatch):
    monkeypatch.setattr("pactrun.models.retries.PATIENCE_SECONDS", 0.0)
