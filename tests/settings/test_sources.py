from decimal import Decimal

import pytest

from pactrun.core.errors import PactError, UsageError
from pactrun.settings.sources import Settings, read_dotenv
from pactrun.settings.terms import Terms
from pactrun.settings.trust import trust


@pytest.fixture
def settings(tmp_path):
    def load(user="", project="", folder="project", **environ):
        for path, text in (("home/config.toml", user), (f"{folder}/.pact/config.toml", project)):
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text)
        return Settings(tmp_path / folder, {"PACT_HOME": str(tmp_path / "home"), **environ})

    return load


def test_the_contract_beats_the_environment_which_beats_the_project_which_beats_the_user(settings):
    assert settings().terms.attempts == 3
    assert settings("attempts = 4").terms.attempts == 4
    assert settings("attempts = 4", "attempts = 5").terms.attempts == 5
    terms = settings("attempts = 4", "attempts = 5\ntimeout = '1m'", PACT_ATTEMPTS="6").terms
    assert terms.attempts == 6
    assert (Terms(attempts=7).over(terms).attempts, Terms(attempts=7).over(terms).timeout) == (7, 60)


def test_a_project_narrows_without_being_trusted(settings):
    loaded = settings('network = ["a.test", "b.test"]', 'network = ["a.test"]\ndaily_cap = 0.10')
    assert (loaded.terms.network, loaded.get("daily_cap"), loaded.withheld) == (
        ("a.test",),
        Decimal("0.10"),
        {},
    )


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("network", 'network = ["a.test"]'),
        ("env", 'env = ["TOKEN"]'),
        ("read", 'read = ["/srv"]'),
        ("daily_cap", "daily_cap = 50"),
        ("memory", 'memory = "64GB"'),
        ("sandbox", 'sandbox = "none"'),
        ("backend", 'backend = "claude-login"'),
        ("prices", '[prices."openai:m"]\ninput = 0\noutput = 0'),
        ("backends", '[backends.mine]\ncommand = ["true"]'),
    ],
)
def test_a_project_widens_only_once_it_is_trusted(settings, key, text):
    default = settings().get(key)
    untrusted = settings(project=text)
    assert (untrusted.get(key), list(untrusted.withheld)) == (default, [key])
    trust(untrusted.home, untrusted.project_config, untrusted.project_config.read_text())
    assert settings(project=text).get(key) == untrusted.withheld[key]


def test_trust_is_for_one_content_at_one_path(settings):
    loaded = settings(project="daily_cap = 50")
    trust(loaded.home, loaded.project_config, loaded.project_config.read_text())
    assert settings(project="daily_cap = 51").get("daily_cap") == 2
    assert settings(project="daily_cap = 50", folder="copy").get("daily_cap") == 2


@pytest.mark.parametrize(("content", "message"), [('{"v": 2}', "newer Pact"), ("", "is damaged")])
def test_trust_that_this_pact_cannot_read_grants_nothing(settings, content, message):
    loaded = settings(project="daily_cap = 50")
    trust(loaded.home, loaded.project_config, loaded.project_config.read_text())
    [marker] = (loaded.home / "trusted").iterdir()
    marker.write_text(content)
    with pytest.raises(PactError, match=message):
        loaded.get("daily_cap")


def test_a_project_cannot_set_how_much_history_the_user_keeps(settings):
    with pytest.raises(UsageError, match="storage belongs in"):
        settings(project='storage = "1MB"').get("storage")


def test_a_bad_variable_is_named(settings):
    with pytest.raises(UsageError, match='PACT_TIMEOUT: timeout "soon" is not a duration'):
        settings(PACT_TIMEOUT="soon").get("timeout")


def test_a_dotenv_file_cannot_copy_another_variable(tmp_path, monkeypatch):
    monkeypatch.setenv("OTHER", "dummy")
    (tmp_path / ".env").write_text('export A="${OTHER}"\nEMPTY=\n')
    assert read_dotenv(tmp_path / ".env") == {"A": "${OTHER}"}


def test_a_bad_line_in_a_dotenv_file_is_skipped_or_named_and_never_shown(tmp_path, caplog):
    (path := tmp_path / ".env").write_text("A=1\n\nKEY: dummy-secret\nB=2\n")
    assert (read_dotenv(path), caplog.text) == ({"A": "1", "B": "2"}, "")
    with pytest.raises(UsageError, match=r"\.env:3: cannot read this line") as error:
        read_dotenv(path, strict=True)
    assert "dummy-secret" not in str(error.value)
