"""A run records what is really sent, and refuses what would not be."""

import json

import pytest
from support.providers import KEY, MODELS, Provider, Reply

import scout_env
from scout_env.errors import InputError
from scout_env.task.rules import Rules

OWN_BUDGET = {"type": "enabled", "budget_tokens": 20_000}
NO_THINKING = {"extra_body": {"chat_template_kwargs": {"enable_thinking": False}}}


@pytest.mark.parametrize(
    ("model", "effort", "settings", "message"),
    [
        ("openai-chat:my-own", "low", {}, "effort 'low' would not be sent"),
        ("openai-chat:my-own", "off", {}, "effort 'off' would not be sent"),
        ("openai:gpt-5.4", "high", {"temperature": 0}, "temperature would not be sent"),
        ("anthropic:claude-opus-4-7", None, {"top_p": 0.9}, "top_p would not be sent"),
        ("anthropic:my-own", None, {"extra_body": {"a": 1, "top_k": 1}}, "top_k would.*It says"),
        ("openai-chat:my-own", None, {"top_k": 5}, "top_k would not be sent"),
        ("google:my-own", None, {"parallel_tool_calls": False}, "parallel_tool_calls would not"),
        ("anthropic:claude-haiku-4-5", None, {"anthropic_thinking": OWN_BUDGET}, "20,000 tokens"),
        ("anthropic:my-own", None, {"extra_body": {"thinking": OWN_BUDGET}}, "raise max_tokens"),
    ],
)
def test_what_would_be_lost_is_refused_first(run, tmp_path, model, effort, settings, message):
    with Provider(lambda _: Reply()) as provider, pytest.raises(InputError, match=message):
        run(provider, model.partition(":")[0], {"effort": effort, "settings": settings}, model)
    assert (provider.count, list(tmp_path.iterdir())) == (0, [])


@pytest.mark.parametrize(
    ("model", "effort", "settings", "label"),
    [
        ("openai:gpt-5.4", "high", {"tool_choice": "auto", "timeout": 5}, "high"),
        ("openai:gpt-5.4", "high", {"extra_body": {"temperature": 0}}, "high"),
        ("openai:gpt-5.4", "off", {"temperature": 0}, "off"),
        ("google:gemini-3-pro-preview", "xhigh", {"top_k": 7, "stop_sequences": ("a",)}, "high"),
        ("anthropic:qwen3.8-max", "xhigh", {}, "12,288 thinking tokens"),
        ("anthropic:claude-opus-4-7", "off", {"extra_body": {"own": 1}}, "off"),
        ("openai-chat:my-own", "xhigh", {"openai_reasoning_effort": "xhigh"}, "xhigh"),
        ("openai-chat:my-own", "off", NO_THINKING, "off"),
    ],
)
def test_the_label_has_the_effort_that_is_sent(model, effort, settings, label):
    described = scout_env.VLM(model, effort=effort, settings=settings).describe(Rules("standard"))
    assert described["agent"] == f"{model} ({label})"
    assert described["agent_settings"]["model_settings"]["thinking"] == (effort != "off" and effort)


def test_the_notes_have_the_fields_of_the_real_request(run, api, tmp_path):
    with Provider(lambda _: Reply()) as provider:
        run(provider, api, {"effort": "xhigh"})
    sent = json.loads((tmp_path / "run/run.json").read_text())["notes"]["sent"]
    assert sent.items() <= provider.requests[0].body.items()
    assert ("HIGH" if api == "google" else "xhigh") in json.dumps(sent)


def test_an_address_in_the_sdks_variable_is_recorded_and_not_priced(api, tmp_path, monkeypatch):
    variable = {"anthropic": "ANTHROPIC", "google": "GOOGLE_GEMINI"}.get(api, "OPENAI")
    with Provider(lambda _: Reply()) as provider:
        monkeypatch.setenv(f"{variable}_BASE_URL", provider.base_url(api))
        model = scout_env.VLM(MODELS[api])
        scores = scout_env.evaluate(model, out=tmp_path, limit=1, image_size=48)
    assert (scores.usage.cost_usd, model.has_price()) == (None, False)
    assert KEY in str(provider.requests[0].headers)
    notes = json.loads((tmp_path / "run.json").read_text())["notes"]
    assert notes["base_url"] == provider.base_url(api)
