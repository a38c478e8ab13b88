"""Habits of real servers, none of which may be scored as the model's failure."""

import pytest
from support.providers import MODELS, Failure, Provider, Raw, Reply
from support.providers.server import FORMATS
from support.script import SCENES, SMALL, play, true_metrics

import scout_env
from scout_env.errors import InputError
from scout_env.records.resuming import OnChange
from scout_env.runner.evaluate import dry_run
from scout_env.runner.specs import RunSpec

CHAT = "openai-chat"
GEMMA = "<|tool_call>call:capture_image{}<tool_call|>"


def try_out(provider, tmp_path, api=CHAT, **vlm):
    model = scout_env.VLM(MODELS[api], base_url=provider.base_url(api), **vlm)
    spec = RunSpec.of(model, None, 1, SMALL, ())
    return "\n".join(dry_run(spec, tmp_path / "dry", 1, OnChange.REFUSE))


def capture(request):
    return Reply([("capture_image", {})])


def details(turn):
    return [{"type": "reasoning.encrypted", "data": f"sealed-{turn}", "id": None, "index": 0}]


def with_details(request):
    body = FORMATS[CHAT].answer(request, play(request))
    body["choices"][0]["message"]["reasoning_details"] = details(request.turn)
    return Raw(200, body)


def test_signed_reasoning_goes_back_unchanged_also_after_a_resume(run):
    with Provider(lambda r: Failure("server") if r.turn == 2 else with_details(r)) as first:
        run(first, CHAT, {"retries": 0})
    with Provider(with_details) as second:
        assert run(second, CHAT).finished.macro == true_metrics()
    for request in first.requests + second.requests:
        replies = [each for each in request.body["messages"] if each["role"] == "assistant"]
        assert [each["reasoning_details"] for each in replies] == [
            details(turn) for turn in range(request.turn)
        ]


def test_the_dry_run_has_a_capture_and_the_turn_after_it(api, tmp_path):
    with Provider(capture) as provider:
        assert "with a tool call" in try_out(provider, tmp_path, api)
    _, after = provider.requests
    assert (len(after.images), len(after.results), provider.refused) == (2, 1, [])
    assert "frame_0001.png" in after.results[0]


@pytest.mark.parametrize("vlm", [{}, {"tool_format": "text", "compact": True}], ids=str)
def test_the_dry_run_makes_up_the_capture_of_a_model_that_only_talks(tmp_path, vlm):
    with Provider(lambda _: Reply(text="Hello.")) as provider:
        assert "WITHOUT a tool call" in try_out(provider, tmp_path, **vlm)
    after = provider.requests[1]
    assert after.results or "<tool_response>" in "".join(after.texts)


@pytest.mark.parametrize("vlm", [{}, {"compact": True}], ids=str)
@pytest.mark.parametrize("tool", ["list_entities", "finish_mapping", "fly_away"])
def test_the_dry_run_has_a_second_image_whatever_the_model_calls(tmp_path, tool, vlm):
    with Provider(lambda _: Reply([(tool, {})])) as provider:
        assert "a second image" in try_out(provider, tmp_path, **vlm)
    after = provider.requests[1]
    assert (len(after.images), len(after.results), provider.refused) == (2, 1, [])
    assert ("error" in after.results[0]) == (tool == "fly_away")


def refusing_user_after_tool(words):
    def answer(request):
        roles = [message["role"] for message in request.body["messages"]]
        if roles[-2:] == ["tool", "user"]:
            return Raw(400, {"object": "error", "message": words})
        return capture(request)

    return answer


def test_a_server_that_takes_no_user_after_a_tool_is_never_scored(run, tmp_path):
    with Provider(refusing_user_after_tool("Unexpected role 'user' after role 'tool'")) as provider:
        for _ in range(2):
            with pytest.raises(InputError, match="--tool-format text"):
                run(provider, CHAT, end_refused=True)
        assert "with a tool call" in try_out(provider, tmp_path, tool_format="text")
    assert scout_env.score_run(tmp_path / "run").open == {SCENES[0]: "setup_error"}


def test_the_dry_run_finds_that_in_any_words(tmp_path):
    with (
        Provider(refusing_user_after_tool("So nicht.")) as provider,
        pytest.raises(InputError, match=r"--tool-format text.*So nicht"),
    ):
        try_out(provider, tmp_path)


@pytest.mark.parametrize("status", [400, 401, 404, 413, 429, 502])
def test_an_error_inside_a_200_is_treated_as_its_status(run, status):
    body = {"error": {"code": status, "message": "In its own words."}}

    def outcome(sent_status):
        with Provider(lambda r: Raw(sent_status, body) if r.turn else play(r)) as provider:
            try:
                scores = run(provider, CHAT, {"retries": 1}, out=str(sent_status))
            except InputError as error:
                return provider.count, str(error)
        return provider.count, scores.open, scores.end_reasons

    assert outcome(200) == outcome(status)


@pytest.mark.parametrize(
    "error",
    ["The prompt is too long.", {"code": "context_length_exceeded", "message": "No."}],
    ids=["text", "no status"],
)
def test_an_error_inside_a_200_keeps_its_words_on_every_api(run, api, error):
    with Provider(lambda r: Raw(200, {"error": error}) if r.turn else play(r)) as provider:
        assert run(provider, api).end_reasons == {SCENES[0]: "context_full"}


@pytest.mark.parametrize(
    ("tool_format", "message"), [(None, "tool-call parser"), ("text", "cannot be run.*tool_call>")]
)
def test_foreign_markup_stops_the_run_and_the_dry_run(run, tmp_path, tool_format, message):
    with Provider(lambda _: Reply(text=GEMMA)) as provider:
        with pytest.raises(InputError, match=message):
            run(provider, CHAT, {"tool_format": tool_format})
        with pytest.raises(InputError, match=message):
            try_out(provider, tmp_path, tool_format=tool_format)
    assert scout_env.score_run(tmp_path / "run").open == {SCENES[0]: "setup_error"}


def counting(counts, reasoning_tokens=0):
    def answer(request):
        body = FORMATS[CHAT].answer(request, play(request))
        body["usage"] = counts[request.turn] and {
            "prompt_tokens": counts[request.turn],
            "completion_tokens": 900,
            "total_tokens": counts[request.turn] + 900,
            "completion_tokens_details": {"reasoning_tokens": reasoning_tokens},
        }
        return Raw(200, body)

    return answer


@pytest.mark.parametrize(
    "counts",
    [[3100, 3700, 4080, 3850, 4020], [3100, 3700, 4096, 4096, 4096], [3100, 4000, None, 3500, 0]],
    ids=["falls", "sticks", "one is missing"],
)
def test_a_cut_history_stops_the_run(run, counts):
    with Provider(counting(counts)) as provider, pytest.raises(InputError, match="context length"):
        run(provider, CHAT)


@pytest.mark.parametrize(
    ("counts", "reasoning_tokens", "vlm"),
    [
        ([3100, 3700, 4080, 3850, 4020], 800, {}),
        ([3100, 3700, 4080, 3850, 4020], 0, {"keep_images": 1}),
        ([3100, 600, 650, 400, 2900], 0, {}),
        ([None] * 5, 0, {}),
    ],
    ids=["dropped reasoning", "keep_images", "only uncached tokens", "no usage"],
)
def test_other_causes_of_a_smaller_count_stop_nothing(run, counts, reasoning_tokens, vlm):
    with Provider(counting(counts, reasoning_tokens)) as provider:
        assert run(provider, CHAT, vlm).finished.macro == true_metrics()


def test_a_count_that_proves_nothing_is_a_doubt(tmp_path):
    with Provider(counting([3100, 600])) as provider:
        assert "may have cut the history" in try_out(provider, tmp_path)
