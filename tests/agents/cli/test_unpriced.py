"""A model with no price is held by no dollar cap, so an agent may call one only if the user was shown it."""

import pytest

from pactrun.api import Unavailable

ASK = """
    import urllib.request
    body = {"model": sys.argv[1], "messages": [{"role": "user", "content": "Greet."}]}
    request = urllib.request.Request(
        os.environ["OPENAI_BASE_URL"] + "/chat/completions",
        json.dumps(body).encode(),
        {"authorization": "Bearer " + os.environ["OPENAI_API_KEY"]},
    )
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).read()
    Path("hello.txt").touch()
"""
CONTRACT = "# Greet\nWrite hello.txt.\n\n## Done when\n- `test -f hello.txt`\n"


@pytest.fixture
def run_asking_for(desk, provider, mine, configure):
    def run(model):
        desk.use(provider, "planner")
        mine(ASK, model)
        configure('model = "openai:local"')
        provider.always(model, "hello")
        return desk.run(CONTRACT)

    return run


def test_the_model_that_the_config_names_needs_no_price(run_asking_for):
    summary = run_asking_for("local")
    assert (summary.state, summary.unpriced_calls) == ("landed", 1)


def test_another_model_without_a_price_is_not_called(run_asking_for, provider):
    with pytest.raises(
        Unavailable, match="openai:other has no price, and this step was approved for openai:local"
    ):
        run_asking_for("other")
    assert not provider.requests
