"""What an episode adds to its record, as plain data that can cross between machines."""

from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO
from typing import Any, NamedTuple

from PIL import Image

from scout_env.arrays import Pixels
from scout_env.envs.privileged import Privileged
from scout_env.records.format import BLAME, Memo, RecordedCall, Turn
from scout_env.task.parsing import CallError, arguments_as_text, quote


class Ending(NamedTuple):
    summary: dict[str, Any]
    ground_truth: dict[str, Any]
    predictions: dict[str, Any]


class Entry(NamedTuple):
    """Any of the three may be absent."""

    frames: Mapping[str, bytes] = {}
    """PNG files, by name."""
    turn: Turn | None = None
    ending: Ending | None = None


def as_pngs(frames: Iterable[Mapping[str, Any]]) -> dict[str, bytes]:
    return {frame["name"]: as_png(frame["image"]) for frame in frames}


def as_png(image: Pixels) -> bytes:
    file = BytesIO()
    Image.fromarray(image).save(file, "PNG", compress_level=1)
    return file.getvalue()


def as_turn(number: int, calls: Sequence[Any], results: Any, memo: Memo | None = None) -> Turn:
    return Turn(turn=number, calls=list(map(_as_recorded, calls)), results=results, memo=memo)


def as_ending(privileged: Privileged, scene: str, reason: str, detail: str = "") -> Ending:
    summary = summarise(scene, reason, privileged.metrics(), detail)
    return Ending(summary, privileged.ground_truth(), privileged.predictions())


def summarise(
    scene: str, reason: str, metrics: dict[str, float], detail: str = ""
) -> dict[str, Any]:
    return {
        "scene": scene,
        "finished": reason == "finished",
        "end_reason": reason,
        "blame": BLAME[reason],
        "detail": detail,
        "metrics": metrics,
    }


def _as_recorded(call: object) -> RecordedCall:
    """Any call as a name and the arguments' text, so that broken ones are kept as valid JSON."""
    if not isinstance(call, Mapping):
        return RecordedCall(name=quote(call), arguments="")
    name, arguments = call.get("name"), call.get("arguments")
    try:
        text = arguments_as_text({} if arguments is None else arguments)
    except CallError:
        text = quote(arguments)
    return RecordedCall(name=name if isinstance(name, str) else quote(name), arguments=text)
