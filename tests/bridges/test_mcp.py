"""`scout mcp`, through the real client on stdio."""

import json
import sys

import pytest
from support.command import scout
from support.extras import require
from support.full_disk import assert_says_how_to_resume
from support.script import SCENES, SMALL, SMALL_FLAGS, TURNS, scripted_turn, true_metrics
from support.tools import broken, crop

import scout_env
from scout_env.chat.options import ChatOptions

mcp = require("mcp")
anyio = pytest.importorskip("anyio")  # It comes with mcp.


def connect(out, turns, results):
    """Plays `turns` in a new server. Returns all that the server has said."""
    flags = ["mcp", "--scenes", SCENES[0], *SMALL_FLAGS, "--out", out]
    server = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "scout_env", *map(str, flags)]
    )

    async def converse():
        async with mcp.Client(server) as client:
            assert tuple(tool.name for tool in (await client.list_tools()).tools) == scout_env.TOOLS
            answers = []
            for number in turns:
                for call in scripted_turn(SCENES[0], number, results):
                    answers.append(await client.call_tool(call["name"], call["arguments"]))
                    results.append(json.loads(answers[-1].content[0].text))
            return answers

    return anyio.run(converse)


def test_the_scripted_play_scores_the_same_across_a_lost_connection(tmp_path):
    results = []
    answers = connect(tmp_path, range(3), results)
    assert [part.type for answer in answers for part in answer.content].count("image") == 4
    assert [answer.is_error for answer in answers].count(True) == 1
    assert "Each tool call is one turn" in answers[0].content[1].text
    assert not list(tmp_path.rglob("ground_truth*"))

    answers += connect(tmp_path, [3, TURNS - 1, 0], results)
    assert "has ended" in results[-1]["error"]
    assert any("resumed after 7 calls" in getattr(part, "text", "") for part in answers[7].content)
    assert scout_env.score_run(tmp_path).finished.macro == true_metrics()
    assert json.loads((tmp_path / SCENES[0] / "run_info.json").read_text())["turn_is"] == "call"
    texts = " ".join(p.text for answer in answers for p in answer.content if p.type == "text")
    assert not any(word in texts for word in ("mean_iou", "center_world", "bbox"))
    assert all(answer.structured_content is None for answer in answers)

    again = scout("mcp", "--scenes", SCENES[0], *SMALL_FLAGS, "--out", tmp_path)
    assert (again.returncode, again.stdout, "has ended" in again.stderr) == (1, "", True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_told_to_the_client_and_a_new_launch_resumes(tmp_path):
    def turns():
        """The disk fills once the server is up."""
        yield 0
        (tmp_path / SCENES[0] / "frame_0001.png.partial").symlink_to("/dev/full")
        yield 1

    answers = connect(tmp_path, turns(), said := [])
    results, refusals = said[:2], said[2:]
    assert [answer.is_error for answer in answers] == [False, False, True, True]
    for refusal in refusals:
        assert_says_how_to_resume(refusal["error"], tmp_path / SCENES[0] / "frame_0001.png")
    connect(tmp_path, range(1, TURNS), results)
    assert scout_env.score_run(tmp_path).finished.macro == true_metrics()


def test_extra_tools_are_served_and_a_bug_stops_the_episode(tmp_path):
    from scout_env.bridges.mcp import next_episode

    async def converse(server):
        async with mcp.Client(server) as client:
            listed = [tool.name for tool in (await client.list_tools()).tools]
            calls = [("list_entities", {}), ("crop", mark), ("broken", {}), ("capture_image", {})]
            answers.extend([listed, *[await client.call_tool(*call) for call in calls]])

    answers, mark = [], {"frame": "frame_0000.png", "pixel_xy": [1, 1]}
    task = {"extra_tools": [crop, broken], **SMALL}
    with (
        pytest.raises(RuntimeError, match="The tool broken failed"),
        next_episode(tmp_path, "a client", 1, ChatOptions(), task) as server,
    ):
        anyio.run(converse, server)
    listed, _, cropped, *stopped = answers
    assert listed[-2:] == ["crop", "broken"]
    assert [part.type for part in cropped.content].count("image") == 1
    assert all(each.is_error and "in broken" in each.content[0].text for each in stopped)
    assert (tmp_path / SCENES[0] / "tool_0001_0.png").is_file()
    assert scout_env.score_run(tmp_path).open == {SCENES[0]: "agent_error"}
