import json
import subprocess
import sys
from decimal import Decimal

import genai_prices
import pytest

from pactrun.models.prices import price_of
from pactrun.models.providers import PROVIDERS
from pactrun.models.rates import Price, Usage
from support.provider import NoUsage, Text

LISTED = {"prompt": "0.000002", "completion": "0.00001"}


def test_every_default_model_has_a_price(user):
    models = [f"{name}:{model}" for name, p in PROVIDERS.items() if p.small for model in (p.small, p.strong)]
    assert [model for model in models if not price_of(user.settings, model)] == []


@pytest.mark.parametrize("model", ["ollama:deepseek-r1:8b", "openai:deepseek-r1:8b", "anthropic:new-model"])
def test_an_unknown_or_local_model_is_unpriced_and_not_free(user, model):
    assert price_of(user.settings, model) is None


def test_the_users_price_wins(user):
    user.configure('[prices."anthropic:claude-haiku-4-5"]\ninput = 0.1\noutput = 0.2')
    assert price_of(user.settings, "anthropic:claude-haiku-4-5") == Price(Decimal("0.1"), Decimal("0.2"))


@pytest.mark.parametrize("inputs", [1000, 200_000, 200_001])
def test_costs_agree_with_genai_prices_on_both_sides_of_a_cliff_and_stay_under_the_worst_case(user, inputs):
    price = price_of(user.settings, "anthropic:claude-sonnet-4-5")
    usage = genai_prices.Usage(
        input_tokens=inputs, output_tokens=50, cache_read_tokens=10, cache_write_tokens=900
    )
    published = genai_prices.calc_price(usage, "claude-sonnet-4-5", provider_id="anthropic").total_price
    assert price.cost(Usage(inputs, 50, 10, 900)) == published
    fixed, each = price.worst(inputs)
    assert fixed + 50 * each == price.cost(Usage(inputs, 50, cache_write=inputs))
    assert price.worst(inputs, long_cache=True)[0] == price.cost(Usage(inputs, 0, 0, inputs, inputs))


def test_anthropics_cached_tokens_are_added_to_its_input_count(user, provider):
    user.configure('[prices."anthropic:c"]\ninput = 1\noutput = 5\ncache_read = 0.1\ncache_write = 1.25')
    provider.script("c", Text("four", {"cache_read_input_tokens": 1000, "cache_creation_input_tokens": 200}))
    reply = user.ask("anthropic:c", "x" * 400)
    assert (reply.input_tokens, reply.cost_usd) == (1300, Decimal("0.000455"))


@pytest.mark.parametrize(("own_key", "cost"), [(False, "0.01"), (True, "0.21")])
def test_the_providers_own_cost_wins(user, provider, own_key, cost):
    usage = {"cost": 0.01, "is_byok": own_key, "cost_details": {"upstream_inference_cost": 0.2}}
    provider.script("m", Text("fine", usage))
    assert user.ask("openrouter:m").cost_usd == Decimal(cost)


def test_a_free_model_costs_nothing_even_without_usage_or_a_budget(user, provider):
    user.configure('[prices."ollama:free"]\ninput = 0\noutput = 0')
    provider.script("free", NoUsage("fine"))
    assert user.ask("ollama:free", budget="0").cost_usd == 0


def test_openrouters_list_is_fetched_once_for_a_call_and_never_for_a_look_up(user, provider):
    tier = {"min_prompt_tokens": 1000, "prompt": "0.000004"}
    provider.listing = [
        {"id": "new", "pricing": LISTED | {"overrides": [tier]}},
        {"id": "gratis", "pricing": {"prompt": "0", "completion": "0"}},
        {"id": "auto", "pricing": {"prompt": "-1", "completion": "-1"}},
        {"id": "odd", "pricing": "ask us"},
    ]
    provider.always("new", "four")
    assert price_of(user.settings, "openrouter:new") is None
    assert [user.ask("openrouter:new", "x" * 400).cost_usd for _ in range(2)] == [Decimal("0.00021")] * 2
    new, gratis, auto, odd = (price_of(user.settings, f"openrouter:{m['id']}") for m in provider.listing)
    assert (new.estimate(999, 0), new.estimate(1000, 0)) == (Decimal("0.001998"), Decimal("0.004"))
    assert (gratis.estimate(9, 9), auto, odd) == (0, None, None)
    assert [request.path for request in provider.requests].count("/api/v1/models") == 1


@pytest.mark.parametrize("change", [{"fetched": "2020-01-01T00:00:00Z"}, {"v": 99}, {"prices": "damaged"}])
def test_an_old_or_unreadable_list_is_fetched_again(user, provider, change):
    provider.listing = [{"id": "new", "pricing": LISTED}]
    provider.always("new", "four")
    user.ask("openrouter:new")
    cache = user.home / "openrouter-prices.json"
    cache.write_text(json.dumps(json.loads(cache.read_text()) | change))
    provider.listing = [{"id": "new", "pricing": LISTED | {"prompt": "0.000003"}}]
    user.ask("openrouter:new")
    assert price_of(user.settings, "openrouter:new").input == 3


def test_a_call_to_openrouter_reserves_what_its_dearest_host_would_charge(user, provider):
    provider.listing = [{"id": "lab/new", "pricing": LISTED}]
    provider.hosts["lab/new"] = [LISTED, {"prompt": 0.000002, "completion": 0.0001}, "ask us"]
    provider.always("lab/new", "four")
    user.ask("openrouter:lab/new", budget="0.1")
    assert 900 < provider.calls("lab/new")[0].body["max_tokens"] < 1000


def test_a_list_that_cannot_be_had_does_not_stop_the_call(user, provider):
    provider.listing = None
    provider.script("anthropic/claude-haiku-4.5", "four")
    assert user.ask("openrouter:anthropic/claude-haiku-4.5").cost_usd > 0


def test_importing_the_package_loads_no_heavy_library():
    code = (
        "import sys, pactrun.models.caller, pactrun.models.gateway, pactrun.models.roles; print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"httpx2", "genai_prices"} & set(loaded.split())
