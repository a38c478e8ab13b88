"""A full context in each server's words, and refusals in words that we do not know."""

import json
from itertools import count

import pytest
from support.command import scout
from support.providers import KEY_ENV, MODELS, Provider, Raw, Reply
from support.providers.server import FORMATS
from support.script import SCENES, SMALL_FLAGS, play, true_metrics

import scout_env

SCENE = SCENES[0]
ADVICE = "For image inputs, the number of image tokens depends on the number of images."
FULL = {
    "llama.cpp": (400, "request (4390 tokens) exceeds the available context size (4096 tokens)"),
    "llama.cpp, 500": (500, "Context size has been exceeded."),
    "SGLang": (400, 'The "input" (900 tokens) is longer than the model\'s context length (800).'),
    "SGLang, cache": (400, "Input length (900 tokens) exceeds the maximum allowed length (800)."),
    "vLLM": (400, f"The prompt (900) is longer than the maximum model length of 800. {ADVICE}"),
    "vLLM, cap": (400, "This model's maximum context length is 800 tokens."),
    "vLLM, 0.16": (400, "However, the model's context length is only 800 tokens."),
    "vLLM, Responses": (400, "The engine prompt length 900 exceeds the max_model_len 800."),
    "transformers": (400, "The prompt has 161 tokens, but the model takes at most 150"),
    "LM Studio": (400, "However, the model is loaded with context length of only 800 tokens."),
    "LM Studio, n_keep": (400, "Cannot truncate prompt with n_keep (900) >= n_ctx (800)"),
    "Anthropic": (400, "input length and `max_tokens` exceed context limit: 190 + 16 > 200"),
}
UNKNOWN = "Das passt nicht."


def saying(api, status, words):
    body = FORMATS[api].error("invalid" if status == 400 else "server")[1]
    body["error"]["message"] = words
    return Raw(status, body)


def from_turn(turn, answer):
    return lambda request: answer() if request.turn >= turn else play(request)


@pytest.mark.parametrize("api", ["openai", "openai-chat", "anthropic"])
@pytest.mark.parametrize("server", FULL)
def test_a_full_context_ends_the_episode(run, api, server):
    with Provider(from_turn(1, lambda: saying(api, *FULL[server]))) as provider:
        assert run(provider, api).end_reasons == {SCENE: "context_full"}
    assert provider.count == 2


@pytest.mark.parametrize(
    "body", [{"detail": FULL["transformers"][1]}, {"object": "error", "message": FULL["vLLM"][1]}]
)
def test_the_words_count_in_any_envelope(run, body):
    with Provider(from_turn(1, lambda: Raw(400, body))) as provider:
        assert run(provider, "openai-chat").end_reasons == {SCENE: "context_full"}


def test_a_reply_that_fills_the_context_is_no_output_limit(run):
    def answer(request):
        body = FORMATS["anthropic"].answer(request, Reply(text="I wi"))
        return Raw(200, body | {"stop_reason": "model_context_window_exceeded"})

    with Provider(lambda r: answer(r) if r.turn else play(r)) as provider:
        assert run(provider).end_reasons == {SCENE: "context_full"}


@pytest.mark.parametrize(
    ("status", "words"),
    [(429, "Slow down. The prompt is too long for your rate."), (400, ADVICE)],
)
def test_advice_alone_ends_nothing(run, status, words):
    with Provider(from_turn(1, lambda: saying("openai-chat", status, words))) as provider:
        assert run(provider, "openai-chat", {"retries": 0}).open == {SCENE: "provider_error"}


def test_unknown_words_end_an_episode_only_when_repeated_and_asked_to(run, api, caplog):
    ids = count(7)
    refuse = from_turn(2, lambda: saying(api, 400, f"{UNKNOWN} Trace f{next(ids)}c"))
    with Provider(refuse) as provider:
        assert run(provider, api, end_refused=True).open == {SCENE: "provider_error"}
        assert "--end-refused" not in caplog.text
        assert run(provider, api).open == {SCENE: "provider_error"}
        assert "--end-refused" in caplog.text
        assert UNKNOWN in caplog.text
        for _ in range(2):
            assert run(provider, api, end_refused=True).end_reasons == {SCENE: "provider_limit"}
    assert provider.count == 2 + 3


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((2, 400, UNKNOWN), (2, 400, "Etwas anderes.")),
        ((2, 400, UNKNOWN), (3, 400, UNKNOWN)),
        ((0, 400, UNKNOWN), (0, 400, UNKNOWN)),
        ((2, 500, UNKNOWN), (2, 500, UNKNOWN)),
    ],
    ids=["other words", "another turn", "the first turn", "an outage"],
)
def test_what_the_flag_leaves_open(run, first, second):
    for turn, *answer in (first, second):
        refusal = saying("anthropic", *answer)
        with Provider(from_turn(turn, lambda refusal=refusal: refusal)) as provider:
            assert run(provider, vlm={"retries": 0}, end_refused=True).open
    with Provider(play) as provider:
        assert run(provider, end_refused=True).finished.macro == true_metrics()


def test_the_flag_ends_more_episodes_than_may_fail_in_a_row(run):
    with Provider(from_turn(1, lambda: saying("anthropic", 400, UNKNOWN))) as provider:
        assert len(run(provider, scenes=SCENES).open) == 4
        with pytest.raises(scout_env.ProviderError, match="--end-refused"):
            run(provider, scenes=SCENES)
        assert run(provider, scenes=SCENES, end_refused=True).end_counts == {"provider_limit": 4}


def test_the_command_says_what_to_do_and_does_it(run, tmp_path):
    with Provider(from_turn(2, lambda: saying("anthropic", 400, UNKNOWN))) as provider:
        run(provider)
        command = ["run", "--model", MODELS["anthropic"], "--scenes", SCENE, *SMALL_FLAGS]
        command += ["--base-url", provider.base_url("anthropic"), "--out", tmp_path / "run"]
        again = scout(*command, env=KEY_ENV)
        assert (again.returncode, "--end-refused" in again.stderr) == (1, True)
        assert "Run the same command" not in again.stderr
        assert scout(*command, "--end-refused", env=KEY_ENV).returncode == 0
    ended = json.loads((tmp_path / "run" / SCENE / "run_info.json").read_text())
    assert (ended["end_reason"], UNKNOWN in ended["detail"]) == ("provider_limit", True)
