"""The names of the suites and of their scenes. Nothing here loads a scene."""

import re
from difflib import get_close_matches
from itertools import chain

from scout_env.errors import InputError
from scout_env.scenes.official import OFFICIAL_SCENES
from scout_env.task.parsing import quote

HOME_SUITES = {
    suite: tuple(f"{suite}_{index:03d}" for index in range(80)) for suite in ("rooms", "validation")
}
FIXED_SUITES: dict[str, tuple[str, ...]] = {
    **HOME_SUITES,
    "official": tuple(OFFICIAL_SCENES),
    "replicacad": tuple(name for name in OFFICIAL_SCENES if name.startswith("replicacad_")),
}
FIXED_SCENES = (*FIXED_SUITES["rooms"], *FIXED_SUITES["official"])
TRAIN = "train"
"""The endless suite. Its scenes are `train_0`, `train_1` and so on."""
SUITES = (*FIXED_SUITES, TRAIN)


def scene_names(suite: str) -> list[str]:
    """The scenes of a fixed suite, such as `rooms`, `validation` or `official`."""
    if suite not in FIXED_SUITES:
        raise InputError(f"{quote(suite)} is no fixed suite. Those are: {', '.join(FIXED_SUITES)}.")
    return list(FIXED_SUITES[suite])


def train_name(seed: int) -> str:
    return f"{TRAIN}_{seed}"


def train_seed(name: str) -> int | None:
    """The inverse of `train_name`, or None for any other name."""
    match = re.fullmatch(rf"{TRAIN}_(0|[1-9][0-9]{{0,19}})", name)
    return int(match[1]) if match else None


def fixed_home(name: str) -> tuple[str, int] | None:
    """Its suite and its place there, or None if it is in none of `HOME_SUITES`."""
    suite, _, index = name.rpartition("_")
    return (suite, int(index)) if name in HOME_SUITES.get(suite, ()) else None


def source_of(name: str) -> str:
    """Where a scene comes from, as far as its name tells."""
    if name in OFFICIAL_SCENES:
        return OFFICIAL_SCENES[name].source
    if fixed_home(name) or train_seed(name) is not None:
        return "rooms"
    return "file" if name.lower().endswith(".json") else "unknown"


def is_made_in_python(name: str) -> bool:
    """Of a scene that was played here. Those of every other source are known by their names."""
    return name not in SUITES and source_of(name) == "unknown"


def unknown_scene(name: str) -> InputError:
    if name in SUITES:
        example = FIXED_SUITES.get(name, [train_name(0)])[0]
        return InputError(f"{name!r} is a suite. One scene is needed here, such as {example}.")
    known = {_unpadded(each): each for each in chain(SUITES, *FIXED_SUITES.values())}
    nearest = [known[each] for each in get_close_matches(_unpadded(name[:100]), known, cutoff=0.4)]
    hint = f" The nearest names are: {', '.join(nearest)}." if nearest else ""
    return InputError(
        f"There is no scene or suite {name!r}.{hint} The suites are {', '.join(SUITES)}, and a "
        "scene file's name ends in .json."
    )


def _unpadded(name: str) -> str:
    return re.sub(r"_0+(?=[0-9])", "_", name)
