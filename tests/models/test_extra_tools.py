"""Extra tools in a model's run: sent, recorded, resumed, replayed, reported and exported."""

import json

import pytest
from support.command import scout
from support.extras import require
from support.providers import Failure, Provider, Reply
from support.script import SMALL_FLAGS
from support.tools import crop, remember, total

from scout_env.chat.text_calls import write_text
from scout_env.errors import InputError
from scout_env.records.replay import replay_run
from scout_env.report.pages import write_report

TOOLS = [remember, crop, total]
TURNS = [
    [("remember", {"note": "a"}), ("crop", {"frame": "frame_0000.png", "pixel_xy": [4, 4]})],
    [("total", {"value": 2}), ("remember", {"note": 5}), ("remember", {"note": ""})],
    [("remember", {"note": "b"}), ("total", {"value": 3})],
    [("finish_mapping", {})],
]


def play(request):
    return Reply(TURNS[request.turn])


def test_every_api_is_sent_the_schemas_the_results_and_the_images(run, api):
    with Provider(play) as provider:
        scores = run(provider, api, extra_tools=TOOLS)
    last = provider.requests[-1]
    assert last.tools["remember"] == "Adds a note, and returns all so far."
    assert (last.results[-2:], len(last.images)) == (['["a","b"]', "5.0"], 2)
    assert "valid string" in last.results[3]
    assert "extra_tools=remember, crop, total" in scores.variants
    assert scores.tool_use.failed_call_share == 2 / 8
    assert not scores.privileged


def test_calls_in_text_reach_them(run):
    def play_in_text(request):
        return Reply(
            text=write_text("", [{"name": n, "arguments": a} for n, a in TURNS[request.turn]])
        )

    with Provider(play_in_text) as provider:
        run(provider, "openai-chat", {"tool_format": "text"}, extra_tools=TOOLS)
    last = provider.requests[-1]
    assert "What to remember." in last.system
    assert '<tool_response>["a","b"]</tool_response>' in last.texts[-1]


def test_a_first_call_in_text_that_would_not_run_is_refused(run):
    with (
        Provider(lambda _: Reply(text='[remember(note="a")]')) as provider,
        pytest.raises(InputError, match="--tool-format text"),
    ):
        run(provider, "openai-chat", extra_tools=TOOLS)


def test_a_resume_and_a_replay_use_the_recorded_results(run, tmp_path, monkeypatch):
    monkeypatch.setenv("CALLS_LOG", str(log := tmp_path / "calls"))
    with Provider(lambda r: Failure("server") if r.turn == 2 else play(r)) as broken:
        assert run(broken, vlm={"retries": 0}, extra_tools=TOOLS).open
    with Provider(play) as provider:
        with pytest.raises(InputError, match="extra_tools"):
            run(provider, extra_tools=TOOLS[:2])
        assert run(provider, extra_tools=TOOLS).finished
    assert provider.requests[0].body == broken.requests[-1].body
    assert provider.requests[-1].results[-2:] == ['["a","b"]', "5.0"]  # Both kinds of state.
    assert dict(replay_run(tmp_path / "run", None)) == {"rooms_000": None}
    assert log.read_text().splitlines() == ["a", "", "b"]


def test_the_report_and_the_data_set_have_them(run, tmp_path):
    parquet = require("datasets") and pytest.importorskip("pyarrow.parquet")
    with Provider(play) as provider:
        run(provider, scenes="train_0", extra_tools=TOOLS)
    write_report([tmp_path / "run"], tmp_path / "report", portable=True)
    (page,) = (tmp_path / "report").glob("*/*.html")
    assert 'src="run.train_0.frames/tool_0000_0.webp"' in page.read_text()
    assert (page.parent / "run.train_0.frames/tool_0000_0.webp").is_file()
    assert scout("export", tmp_path / "run", "--out", tmp_path / "data").returncode == 0
    (row,) = parquet.read_table(tmp_path / "data/train.parquet").to_pylist()
    assert [image["bytes"] for image in row["images"]] == provider.requests[-1].images
    assert "What to remember." in str(row["tools"])
    messages = map(json.loads, row["messages"])
    results = [message["content"] for message in messages if message["role"] == "tool"]
    assert results == provider.requests[-1].results
    assert "--extra-tool support.tools:crop" in (tmp_path / "data/README.md").read_text()


def test_a_bug_stops_the_command_with_its_traceback_and_an_edit_is_noticed(tmp_path):
    def run(body):
        (tmp_path / "mine.py").write_text(f'def look() -> str:\n    """Looks."""\n    {body}\n')
        model = ["--model", "openai-chat:m", "--base-url", provider.base_url("openai-chat")]
        flags = ["--extra-tool", "mine:look", "--limit", 1, *SMALL_FLAGS, "--out", "run"]
        return scout("run", *model, *flags, cwd=tmp_path)

    with Provider(lambda r: Reply([("finish_mapping" if r.turn else "look", {})])) as provider:
        failed, mended = run("return open('weights').read()"), run("return 'A room.'")
        edited = run("return 'Another room.'")
    assert failed.returncode == 1
    assert 'mine.py", line 3, in look' in failed.stderr
    assert (mended.returncode, "extra_tools=look" in mended.stdout) == (0, True)
    assert (edited.returncode, "mine" in edited.stderr) == (1, True)
