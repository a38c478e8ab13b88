"""Python will not write an integer of 5,000 digits, so no message or record may try to."""

import json

import gymnasium as gym
import numpy as np
import pytest
from support.script import SCENES, SMALL
from support.toys import call

import scout_env
from scout_env import wrappers
from scout_env.records.replay import replay_run
from scout_env.report.pages import write_report

HUGE = 10**5_000
NAMED = [
    {"name": HUGE},
    {"name": [HUGE]},
    {"name": "capture_image", "arguments": HUGE},
    {"name": "capture_image", "arguments": {HUGE: 0}},
    {"name": "move_camera", "arguments": f'{{"forward": {"9" * 5_000}, "right": 0, "up": 0}}'},
    call("move_camera", forward=-HUGE, right=0, up=0),
    call("move_camera", forward=np.array([HUGE]), right=0, up=0),
    call("submit_positions", predictions=[{"id": HUGE, "xyz_m": [0, 0, 0]}]),
]
CALLS = [HUGE, (HUGE,), {HUGE: HUGE}, *NAMED]


def make(**arguments):
    return gym.make("SpatialScout-v0", **{"scenes": SCENES[0], **SMALL, **arguments})


def assert_refused(results, count):
    assert [list(each) for each in results] == [["error"]] * count
    assert all(len(each["error"]) < 400 and "sys." not in each["error"] for each in results)


def test_each_call_gets_an_error_and_is_recorded(tmp_path):
    with wrappers.Record(make(), tmp_path) as env:
        env.reset(seed=HUGE)
        assert_refused(env.step(CALLS)[4]["results"], len(CALLS))
        assert not any([each] in env.action_space for each in CALLS)
        env.step(call("finish_mapping"))
    assert dict(replay_run(tmp_path, None)) == {"00000-rooms_000": None}
    assert write_report([tmp_path], tmp_path).problems == []


@pytest.mark.parametrize("marks", ["pixels", "0-1000"])
def test_a_chat_can_still_be_sent(tmp_path, marks):
    calls = [*NAMED, call("triangulate_observations", id=HUGE, observations=HUGE)]
    with wrappers.Chat(wrappers.Record(make(), tmp_path), marks=marks) as env:
        env.reset(seed=0)
        conversation, *_, info = env.step([each | {"id": HUGE} for each in calls])
        assert_refused(info["results"], len(calls))
        sent = json.loads(json.dumps(conversation))
        assert len({each["tool_call_id"] for each in sent if each["role"] == "tool"}) == len(calls)
        env.step({"content": HUGE, "tool_calls": [call("finish_mapping")]})
    assert scout_env.score_run(tmp_path).end_counts == {"finished": 1}


def test_a_wrapped_agent_that_can_be_resumed_is_recorded(tmp_path):
    class Agent:
        def reset(self, obs, info): ...
        def recall(self, obs, info, memo): ...
        def memo(self):
            return {}

        def act(self, obs, info):
            return [*CALLS, call("finish_mapping")]

    arguments = {"scenes": SCENES[0], "wrappers": [gym.Wrapper], **SMALL}
    assert scout_env.evaluate(Agent, out=tmp_path, **arguments).end_counts == {"finished": 1}


def test_the_vector_env_takes_them_as_seeds_and_refuses_them_as_calls():
    envs = gym.make_vec("SpatialScout-v0", 2, scenes=SCENES[0], **SMALL)
    envs.reset(seed=HUGE)
    for results in envs.step([CALLS, CALLS])[4]["results"]:
        assert_refused(results, len(CALLS))
    envs.close()


def begun(env):
    env.reset(seed=0)
    return env


MISTAKES = {
    "action": lambda _: begun(make()).step(HUGE),
    "array key": lambda _: begun(make(action_mode="arrays")).step({HUGE: 0}),
    "reply": lambda _: begun(wrappers.Chat(make())).step(HUGE),
    "tool call": lambda _: begun(wrappers.Chat(make())).step([HUGE]),
    "option": lambda _: make().reset(options={HUGE: 0}),
    "scene": lambda _: make().reset(options={"scene": HUGE}),
    "state": lambda _: make().unwrapped.set_state(HUGE),
    "frame": lambda _: begun(make()).unwrapped.privileged.depth(HUGE),
    "seeds": lambda _: gym.make_vec("SpatialScout-v0", 2).reset(seed=[HUGE, "one"]),
    "num_envs": lambda _: gym.make_vec("SpatialScout-v0", -HUGE),
    "scenes": lambda _: make(scenes=[HUGE]),
    "max_turns": lambda _: make(max_turns=HUGE),
    "target_count": lambda _: make(target_count=HUGE),
    "every": lambda out: wrappers.Record(make(), out, every=-HUGE),
    "marks": lambda _: wrappers.Chat(make(), marks=HUGE),
    "limit": lambda out: scout_env.evaluate(object, out=out, limit=-HUGE),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_programs_mistake_gets_a_short_message(mistake, tmp_path):
    with pytest.raises(scout_env.ScoutError) as refused:
        MISTAKES[mistake](tmp_path)
    assert len(str(refused.value)) < 400
