import subprocess

import pytest

from pactrun.core.errors import UsageError
from pactrun.models.keys import find_endpoint, secret_values, untrusted_dotenv
from pactrun.models.roles import choose_models
from pactrun.settings.trust import trust


@pytest.fixture
def user(user):
    """These tests only look addresses up. None is called."""
    user.environ = {"PACT_HOME": str(user.home)}
    subprocess.run(["git", "init", "-q", user.project], check=True)
    (user.project / ".gitignore").write_text(".env\n")
    return user


def dotenv(folder, **values):
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in values.items()))
    return folder / ".env"


def test_the_environment_comes_before_the_home_folder_and_the_source_is_shown_but_not_the_key(user):
    file = dotenv(user.home, OPENAI_API_KEY="sk-from-home")
    assert find_endpoint(user.settings, "openai").source == f"OPENAI_API_KEY in {file}"
    user.environ["OPENAI_API_KEY"] = "sk-from-shell"
    endpoint = find_endpoint(user.settings, "openai")
    assert (endpoint.key, endpoint.source) == ("sk-from-shell", "OPENAI_API_KEY in the environment")
    assert "sk-" not in f"{endpoint} {endpoint!r} {endpoint.__rich_repr__()}"


def test_a_missing_key_says_what_to_set(user):
    with pytest.raises(UsageError, match="Set ANTHROPIC_API_KEY in the environment or"):
        find_endpoint(user.settings, "anthropic")


def test_the_projects_key_is_used_only_while_its_file_is_trusted(user):
    file = dotenv(user.project, OPENAI_API_KEY="sk-project", OPENAI_BASE_URL="http://localhost:9/v1")
    assert (untrusted_dotenv(user.settings), choose_models(user.settings)) == (file, {})
    with pytest.raises(UsageError, match="pact trust"):
        find_endpoint(user.settings, "openai")
    trust(user.home, file, file.read_text())
    endpoint = find_endpoint(user.settings, "openai")
    assert (endpoint.key, endpoint.base_url) == ("sk-project", "http://localhost:9/v1")
    assert untrusted_dotenv(user.settings) is None
    dotenv(user.project, OPENAI_API_KEY="sk-project", OPENAI_BASE_URL="http://localhost:10/v1")
    assert untrusted_dotenv(user.settings) == file


def test_even_a_trusted_project_cannot_redirect_the_users_key(user):
    user.environ["OPENAI_API_KEY"] = "sk-the-users"
    file = dotenv(user.project, OPENAI_BASE_URL="http://localhost:9/v1")
    trust(user.home, file, file.read_text())
    assert find_endpoint(user.settings, "openai").official


def test_a_dotenv_that_came_with_the_clone_is_never_used(user):
    file = dotenv(user.project, OPENAI_API_KEY="sk-project")
    trust(user.home, file, file.read_text())
    subprocess.run(["git", "add", "-f", ".env"], cwd=user.project, check=True)
    assert untrusted_dotenv(user.settings) is None
    with pytest.raises(UsageError, match="git does not ignore"):
        find_endpoint(user.settings, "openai")


def test_nobody_is_asked_about_a_key_that_would_not_be_used(user):
    file = dotenv(user.project, OPENROUTER_API_KEY="sk-the-applications")
    user.environ["OPENAI_API_KEY"] = "sk-the-users"
    assert untrusted_dotenv(user.settings) is None
    assert untrusted_dotenv(user.settings, ["openrouter"]) == file
    user.environ["PACT_PLANNER"] = "openrouter:m"
    assert untrusted_dotenv(user.settings) == file


def test_an_application_dotenv_that_cannot_be_read_is_in_nobodys_way(user):
    (user.project / ".env").write_bytes(b"\0\xff")
    user.environ["OPENAI_API_KEY"] = "sk-the-users"
    assert find_endpoint(user.settings, "openai").key == "sk-the-users"


def test_every_key_in_every_source_is_a_secret_but_a_placeholder_is_not(user):
    user.environ |= {"OPENAI_API_KEY": "sk-from-shell\n", "ANTHROPIC_API_KEY": "none"}
    dotenv(user.home, OPENAI_API_KEY="sk-shadowed")
    dotenv(user.project, OPENROUTER_API_KEY="sk-untrusted", DEBUG="everything")
    assert secret_values(user.settings) == {"sk-from-shell", "sk-shadowed", "sk-untrusted"}


@pytest.mark.parametrize(("key", "flaw"), [("sk-secret\n", "line break"), ("sk-secret…", "character")])
def test_a_mangled_key_is_named_and_not_echoed(user, key, flaw):
    user.environ["OPENAI_API_KEY"] = key
    with pytest.raises(UsageError, match=f"OPENAI_API_KEY in the environment holds a {flaw}") as error:
        find_endpoint(user.settings, "openai")
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    "url", ["sk-secret", "ftp://secret", "http://me:secret@localhost", "http://secret:x"]
)
def test_a_bad_address_is_named_and_not_echoed(user, url):
    user.environ["OPENAI_BASE_URL"] = url
    with pytest.raises(UsageError, match="OPENAI_BASE_URL in the environment is not an address") as error:
        find_endpoint(user.settings, "openai")
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("host", ["", "127.0.0.1", "127.0.0.1:11434", "http://127.0.0.1:11434/v1/"])
def test_ollamas_address_is_read_as_ollama_reads_it(user, host):
    user.environ["OLLAMA_HOST"] = host
    assert find_endpoint(user.settings, "ollama").base_url == "http://127.0.0.1:11434"


def test_a_compatible_server_needs_no_key(user, provider):
    user.environ["OPENAI_BASE_URL"] = f"{provider.url}/v1/"
    provider.script("m", "fine")
    assert user.ask().text == "fine"
    assert "authorization" not in provider.requests[0].headers


def test_with_no_role_set_the_key_chooses_the_models(user):
    user.environ |= {"OPENAI_API_KEY": "sk-a", "OPENROUTER_API_KEY": "sk-b"}
    small, strong = "openrouter:anthropic/claude-haiku-5.5", "openrouter:anthropic/claude-sonnet-5.5"
    assert choose_models(user.settings) == {"planner": small, "escalation": strong, "verifier": small}


def test_naming_one_role_leaves_the_others_empty(user):
    user.environ |= {"OPENAI_API_KEY": "sk-a", "PACT_PLANNER": "ollama:qwen3:8b"}
    assert choose_models(user.settings) == {"planner": "ollama:qwen3:8b"}


@pytest.mark.parametrize("model", ["gpt-5", "openai:", ":gpt-5", "qwen3:8b"])
def test_a_malformed_model_names_its_role(user, model):
    user.environ["PACT_VERIFIER"] = model
    with pytest.raises(UsageError, match=r"PACT_VERIFIER.*provider:name"):
        choose_models(user.settings)
