"""SpatialScout as an Inspect AI task: `inspect eval scout_env/spatial_scout --model ...`."""

from collections.abc import Callable
from typing import Any

from scout_env.extras import require_extra

require_extra("inspect", "inspect_ai")

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    Content,
    ContentImage,
    ContentText,
    get_model,
)
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolCall, ToolInfo

from scout_env.bridges.narrated import NarratedEpisode
from scout_env.chat.compact import narrator_for
from scout_env.chat.narrator import Narrator, Part
from scout_env.chat.options import ChatOptions, MarkScale
from scout_env.envs.config import variants_in
from scout_env.records.player import Player
from scout_env.runner.specs import TaskSpec
from scout_env.task.scoring import METRICS
from scout_env.task.tools import Call

__all__ = ["spatial_scout"]


@task
def spatial_scout(
    limit: int | None = None,
    prompt_file: str | None = None,
    tools_file: str | None = None,
    marks: MarkScale = "pixels",
    compact: bool = False,
    **env_arguments: Any,
) -> Task:
    """Makes an Inspect task with a sample for each scene. A turn is one reply of the model.

    Args:
        limit: The number of scenes to play, or None for all.
        prompt_file: A UTF-8 text file that replaces the system prompt.
        tools_file: A JSON list in OpenAI's function format, which replaces the tools that it names.
        marks: The unit of the model's marks: `"pixels"`, or `"0-1000"` for thousandths.
        compact: Whether to use the conversation that takes about a quarter of the tokens.
        **env_arguments: The env's keyword arguments. `scenes` is `rooms` by default.

    Returns:
        A task whose score has the benchmark's eight metrics and `finished`.
    """
    task_spec = TaskSpec.of(limit, env_arguments)
    task_spec.require_calls()
    chat = ChatOptions(prompt_file=prompt_file, tools_file=tools_file, marks=marks, compact=compact)
    narrator = narrator_for(task_spec.rules, chat)
    return Task(
        dataset=[Sample(input=f"Map {scene}.", id=scene) for scene in task_spec.scenes],
        solver=_play(narrator, lambda name: task_spec.make_env(task_spec.pool.load(name))),
        scorer=_eight_metrics(),
        metadata={
            "protocol": task_spec.rules.preset,
            "variants": variants_in(task_spec.config.model_dump(mode="json")),
            **narrator.deciding(),
        },
    )


@solver(name="play")
def _play(narrator: Narrator, make_env: Callable[[str], Any]) -> Solver:
    tools = [ToolInfo.model_validate(tool) for tool in narrator.tools]

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        with make_env(str(state.sample_id)) as env:
            # An epoch is seeded as a run's repeat is, so each has its own random start.
            player, seed = Player(env), state.epoch - 1
            episode = NarratedEpisode(player, narrator, str(state.sample_id), seed=seed)
            state.messages = [ChatMessageSystem(content=narrator.prompt), _user(episode.opening)]
            try:
                while not player.ended:
                    state.output = await get_model().generate(state.messages, tools)
                    if state.output.stop_reason == "model_length":
                        break
                    calls = state.output.message.tool_calls or []
                    results, parts = episode.play(list(map(_as_call, calls)))
                    state.messages.append(state.output.message)
                    state.messages += [
                        ChatMessageTool(content=result, tool_call_id=c.id, function=c.function)
                        for c, result in zip(calls, results, strict=True)
                    ]
                    if parts:
                        state.messages.append(_user(parts))
            finally:  # One of Inspect's limits may end the sample, which is then scored as it is.
                state.store.set("metrics", env.privileged.metrics())
                state.store.set("doubts", list(player.base.scene_doubts()))
                state.store.set("end_reason", player.info.get("end_reason", "unfinished"))
        return state

    return solve


@scorer(name="eight_metrics", metrics={name: [mean(), stderr()] for name in (*METRICS, "finished")})
def _eight_metrics() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        reason = state.store.get("end_reason")
        finished = {"finished": float(reason == "finished")}
        explanation = ". ".join([reason, *state.store.get("doubts")])
        return Score(value=state.store.get("metrics") | finished, explanation=explanation)

    return score


def _as_call(call: ToolCall) -> Call:
    # Inspect gives {} for arguments that it cannot parse, which some tools would take.
    return {"name": call.function, "arguments": "{" if call.parse_error else call.arguments}


def _user(parts: list[Part]) -> ChatMessageUser:
    content: list[Content] = [
        ContentText(text=part) if isinstance(part, str) else ContentImage(image=part.url)
        for part in parts
    ]
    return ChatMessageUser(content=content)
