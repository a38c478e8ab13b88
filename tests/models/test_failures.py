"""Each way that a request fails: whose doing it is, and what becomes of the episode and the run."""

import json
import time
import traceback

import pytest
from support.providers import KEY, MODELS, Failure, Provider, Reply
from support.script import SCENES, TURNS, play, true_metrics

import scout_env

SCENE = SCENES[0]


def failing(outcome, times=1, turn=2):
    outcomes = [outcome] * times
    return lambda request: outcomes.pop() if outcomes and request.turn == turn else play(request)


def summary(tmp_path):
    return json.loads((tmp_path / "run" / SCENE / "run_info.json").read_text())


def all_files(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("kind", ["rate_limit", "server", "hang", "cut"])
def test_a_passing_failure_is_tried_again(run, api, kind):
    with Provider(failing(Failure(kind))) as provider:
        scores = run(provider, api, {"timeout": 1 if kind == "hang" else 60})
    assert scores.finished.macro == true_metrics()
    assert [request.turn for request in provider.requests].count(2) >= 2


@pytest.mark.parametrize("api", ["openai-chat", "anthropic", "google"])
def test_a_reply_with_no_answer_is_the_providers_failure(run, api):
    with Provider(failing(Failure("no_choices"))) as provider:
        assert run(provider, api).finished.macro == true_metrics()


def test_retry_after_is_obeyed(run, api):
    arrivals, script = [], failing(Failure("rate_limit", retry_after=1), turn=0)
    with Provider(lambda r: arrivals.append(time.monotonic()) or script(r)) as provider:
        run(provider, api)
    assert arrivals[1] - arrivals[0] >= 0.99


def test_a_lasting_failure_leaves_the_episode_open_and_the_others_playing(run, api, tmp_path):
    with Provider(failing(Failure("server"), times=3)) as provider:
        scores = run(provider, api, {"retries": 2}, scenes=SCENES[:2])
        assert (scores.open, list(scores.episodes)) == ({SCENE: "provider_error"}, [SCENES[1]])
        broken_off = json.loads((tmp_path / "run" / SCENE / "run_error.json").read_text())
        assert broken_off["blame"] == "provider"
        assert not list((tmp_path / "run" / SCENE).glob("ground_truth*"))
        assert run(provider, api, scenes=SCENES[:2]).episodes[SCENE] == true_metrics()
    assert provider.count == 2 * TURNS + 3
    assert not (tmp_path / "run" / SCENE / "run_error.json").exists()


@pytest.mark.parametrize(
    ("outcome", "reason", "blame"),
    [
        (Reply(), "no_tool_call", "model"),
        (Reply(stop="refusal"), "refusal", "model"),
        (Reply(text="I wi", stop="length"), "output_limit", "model"),
        (Failure("context"), "context_full", "model"),
        (Failure("too_large"), "provider_limit", "provider"),
    ],
)
def test_an_end_has_its_reason_and_is_not_tried_again(run, api, tmp_path, outcome, reason, blame):
    with Provider(failing(outcome)) as provider:
        for _ in range(2):
            scores = run(provider, api)
    assert (scores.end_reasons, scores.finished, provider.count) == ({SCENE: reason}, None, 3)
    assert summary(tmp_path)["blame"] == blame


def test_the_51st_image_is_the_providers_limit(run, api, tmp_path):
    with Provider(lambda _: Reply([("capture_image", {})] * 25), max_images=50) as provider:
        for _ in range(2):
            run(provider, api)
    assert (provider.count, len(provider.refused)) == (3, 1)
    ended = summary(tmp_path)
    assert (ended["end_reason"], ended["blame"]) == ("provider_limit", "provider")


@pytest.mark.parametrize("mistake", ["key", "model", "credit"])
def test_a_bad_key_or_model_stops_the_run_at_once(run, api, tmp_path, monkeypatch, mistake):
    monkeypatch.setenv("MY_LOGIN", wrong := "sk-wrong-0123456789")
    vlm = {"api_key_env": "MY_LOGIN"} if mistake == "key" else {}
    model = MODELS[api] + "-missing" * (mistake == "model")
    with (
        Provider(lambda _: Failure("quota")) as provider,
        pytest.raises(scout_env.ScoutError, match=mistake) as raised,
    ):
        run(provider, api, vlm, model, scenes="rooms", concurrency=8)
    assert provider.count == 1
    assert wrong not in "".join(traceback.format_exception(raised.value, limit=0))
    assert wrong.encode() not in all_files(tmp_path)


def test_a_provider_that_is_down_stops_the_run_after_three_episodes(run):
    with (
        Provider(lambda _: Failure("server")) as provider,
        pytest.raises(scout_env.ProviderError, match="3 episodes in a row"),
    ):
        run(provider, vlm={"retries": 1}, scenes="rooms", concurrency=8)
    assert provider.count == 6


def test_no_credential_reaches_the_record(tmp_path):
    headers = {"extra_headers": {"X-Gate": "Bearer gateway-SECRET"}}
    headers["extra_body"] = {"fallbacks": [{"api_key": "other-SECRET"}]}
    with Provider(play) as provider:
        url = provider.base_url("anthropic")
        model = scout_env.VLM(MODELS["anthropic"], base_url=url, settings=headers)
        scout_env.evaluate(model, out=tmp_path, limit=1, target_count=3, image_size=48)
    assert "SECRET" in KEY
    assert b"SECRET" not in all_files(tmp_path) + repr(model).encode()


def test_an_agents_own_error_is_recorded_without_the_key(tmp_path):
    class Leaky:
        def reset(self, obs, info):
            pass

        def act(self, obs, info):
            raise KeyError(KEY)

    with pytest.raises(KeyError):
        scout_env.evaluate(Leaky, out=tmp_path, limit=4, concurrency=2, image_size=16)
    assert scout_env.score_run(tmp_path).open[SCENE] == "agent_error"
    assert KEY.encode() not in all_files(tmp_path)


def test_max_cost_stops_cleanly_and_counts_earlier_sittings(run):
    priced = {"vlm": {"price": (900, 1000)}, "scenes": SCENES[:2]}  # One dollar a turn.
    with Provider(play) as provider:
        for max_cost, count in (2.5, 3), (2.5, 3), (7, 7), (None, 2 * TURNS):
            scores = run(provider, max_cost=max_cost, **priced)
            assert provider.count == count == pytest.approx(scores.usage.cost_usd)
    assert scores.episodes == {scene: true_metrics(scene) for scene in SCENES[:2]}


def test_an_unknown_model_needs_a_price_for_max_cost(run):
    own = {"api": "openai-chat", "model": "openai-chat:my-own", "scenes": "rooms"}
    with Provider(play) as provider:
        assert run(provider, limit=1, **own).usage.cost_usd is None
        with pytest.raises(scout_env.ScoutError, match="price"):
            run(provider, limit=2, max_cost=7, **own)
        run(provider, vlm={"price": (900, 1000)}, limit=2, max_cost=7, **own)
    assert provider.count == 7


def test_a_limit_at_the_first_request_ends_no_episode(run, tmp_path):
    with Provider(failing(Failure("context"), turn=0)) as provider:
        with pytest.raises(scout_env.ScoutError, match="first request is too large"):
            run(provider, scenes=SCENES[:2])
        assert scout_env.score_run(tmp_path / "run").open[SCENE] == "setup_error"
        assert run(provider, scenes=SCENES[:2]).finished.episode_count == 2


def test_half_a_surrogate_pair_loses_no_turn(run, api):
    with Provider(lambda r: Reply(play(r).calls, "Hm \ud83d")) as provider:
        assert run(provider, api).finished.macro == true_metrics()


def test_an_empty_key_does_not_send_another(run, monkeypatch):
    monkeypatch.setenv("GATEWAY_KEY", "")
    with Provider(play) as provider, pytest.raises(scout_env.ScoutError, match="not empty"):
        run(provider, vlm={"api_key_env": "GATEWAY_KEY"})
    assert provider.count == 0


@pytest.mark.parametrize(
    ("model", "arguments", "message"),
    [
        ("gpt-5", {}, "PROVIDER:ID"),
        ("vllm:qwen", {}, "openai-chat with base_url"),
        ("openai:x", {"effort": "hard"}, "xhigh"),
        ("openai:x", {"base_url": "localhost:8000"}, "http://"),
        ("openai:x", {"base_url": "https://me:secret@localhost"}, "no login"),
        ("openai:x", {"settings": [1]}, "an object"),
        ("openai:x", {"settings": {"temprature": 0}}, "extra_body"),
        ("openai:x", {"timeout": 0}, "above 0"),
    ],
)
def test_a_mistake_in_the_settings_is_named(model, arguments, message):
    with pytest.raises(scout_env.ScoutError, match=message):
        scout_env.VLM(model, **arguments)
