"""Serves an episode to an MCP client, and records it."""

import json
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from scout_env.bridges.narrated import CALLS_AS_TURNS, NarratedEpisode
from scout_env.chat.compact import narrator_for
from scout_env.chat.narrator import Narrator, Part
from scout_env.chat.options import ChatOptions
from scout_env.errors import InputError, NoRoomError
from scout_env.records.episode_log import EpisodeLog
from scout_env.records.player import Player
from scout_env.records.resuming import OnChange
from scout_env.records.run_folder import open_run
from scout_env.runner.scheduler import whats_left
from scout_env.runner.specs import TaskSpec

# A client may launch the server again unasked, and repeat a call meant for the last episode.
_CLOSING_TOOLS = ("submit_positions", "finish_mapping")
_NEW_EPISODE = (
    '{"error":"A new episode has begun, so this call did not run. Its briefing follows."}'
)


@contextmanager
def next_episode(
    folder: Path,
    name: str,
    limit: int | None,
    chat: ChatOptions,
    env_arguments: dict[str, Any],
    on_change: OnChange = OnChange.REFUSE,
) -> Iterator[Server[Any]]:
    """Yields an MCP server for the first episode of a run that has not ended.

    Args:
        folder: The run folder, which is created or resumed.
        name: The agent's name, for the record.
        limit: The number of scenes in the run, or None for all.
        chat: The wording of the prompt, the tools and the results.
        env_arguments: The env's keyword arguments.
        on_change: What to do if the folder was recorded with other settings.

    Raises:
        InputError: Every episode has ended, or the arguments do not fit an MCP client.
    """
    task_spec = TaskSpec.of(limit, {"max_turns": CALLS_AS_TURNS, **env_arguments})
    task_spec.require_calls()
    task_spec.rules.require_tools("To end its episode, an MCP client", ["finish_mapping"])
    narrator = narrator_for(task_spec.rules, chat, call_is_a_turn=True)
    run = task_spec.describe(
        agent=name,
        privileged=False,
        turn_is="call",
        agent_settings=narrator.deciding(),
        notes=narrator.notes(),
    )
    with (
        task_spec.env_for_all_scenes() as env,
        open_run(folder, run, task_spec.pool, on_change) as repeat_folders,
    ):
        jobs = whats_left(run, repeat_folders)[0]
        if not jobs:
            raise InputError(f"Every episode in {folder} has ended. Choose a new --out.")
        log = EpisodeLog(jobs[0].folder, run)
        episode = NarratedEpisode(Player(env), narrator, jobs[0].scene, log)
        yield _server(episode, narrator, is_new=not log.turns)
        if episode.failure and not isinstance(episode.failure, NoRoomError):
            log.break_off_for(episode.failure)
            raise episode.failure


def serve_on_stdio(server: Server[Any]) -> None:
    """Runs the server on standard input and output, until the client disconnects."""

    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)


def _server(episode: NarratedEpisode, narrator: Narrator, is_new: bool) -> Server[Any]:
    # Clients may cut or hide a server's instructions, and every client shows a tool's result.
    untold = [narrator.prompt, *episode.opening]

    async def list_tools(*_: Any) -> types.ListToolsResult:
        tools = [
            types.Tool(name=t["name"], description=t["description"], input_schema=t["parameters"])
            for t in narrator.tools
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(_: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        # No `await` here, so calls that arrive together run one by one.
        if untold and is_new and call.name in _CLOSING_TOOLS:
            result, parts = _NEW_EPISODE, list[Part]()
        else:
            try:
                (result,), parts = episode.play(
                    [{"name": call.name, "arguments": call.arguments or {}}]
                )
            except NoRoomError as error:  # Only what the client shows will reach the user.
                result, parts = json.dumps({"error": str(error)}), []
            except Exception as error:  # An extra tool's bug. No later call is played.
                trace = "".join(traceback.format_exception(error))
                result, parts = json.dumps({"error": f"The episode has stopped. {trace}"}), []
        shown = [result, *untold, *parts]
        untold.clear()
        # No structured content: some clients drop the images beside it.
        failed = result.startswith('{"error":')
        return types.CallToolResult(content=list(map(_as_content, shown)), is_error=failed)

    return Server(
        "scout-env", instructions=narrator.prompt, on_list_tools=list_tools, on_call_tool=call_tool
    )


def _as_content(part: Part) -> types.ContentBlock:
    if isinstance(part, str):
        return types.TextContent(text=part)
    return types.ImageContent(data=part.base64, mime_type="image/jpeg")
