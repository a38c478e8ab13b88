"""A server at `base_url` gets no key that was meant for the provider, and not its prices."""

import pytest
from support.providers import KEY, MODELS, Provider
from support.providers.exchange import Reply

import scout_env
from scout_env.errors import InputError


def test_the_providers_key_stays_at_home(run, api, monkeypatch):
    for name in ("ANTHROPIC_AUTH_TOKEN", "GEMINI_API_KEY"):
        monkeypatch.setenv(name, KEY)
    with Provider(lambda request: Reply(text="Done.")) as provider:
        run(provider, api, {"api_key_env": None}, out="unnamed")
        unnamed = provider.requests.pop().headers
        run(provider, api, {"api_key_env": "GOOGLE_API_KEY"}, out="named")
    assert KEY not in str(unnamed)
    assert KEY in str(provider.requests[-1].headers)


@pytest.mark.parametrize(
    ("base_url", "is_sent"),
    [
        (None, True),
        ("https://api.openai.com/v1", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://api.anthropic.com", False),
    ],
)
def test_only_the_providers_own_address_gets_its_key(base_url, is_sent):
    assert (scout_env.VLM(MODELS["openai"], base_url=base_url).api_key() == KEY) == is_sent


def test_a_self_hosted_model_is_not_priced_as_its_namesake(run, api):
    assert scout_env.VLM(MODELS[api]).has_price()
    with Provider(lambda request: Reply(text="Done.")) as provider:
        assert run(provider, api).usage.cost_usd is None
        with pytest.raises(InputError, match="max_cost needs price"):
            run(provider, api, max_cost=1)


def test_a_host_that_the_table_knows_keeps_its_prices():
    model = scout_env.VLM("openai-chat:deepseek-chat", base_url="https://api.deepseek.com")
    assert model.has_price()
