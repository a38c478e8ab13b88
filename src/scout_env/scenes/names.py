"""The names of the suites and of their scenes. Nothing here loads a scene."""

import os
import re
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import chain
from pathlib import Path

from scout_env.errors import InputError
from scout_env.files import contents, read_bytes
from scout_env.scenes.homes.order import Homes, is_ordered, read_name
from scout_env.scenes.official import OFFICIAL_SCENES
from scout_env.task.parsing import quote

HOME_SUITES = {
    suite: tuple(f"{suite}_{index:03d}" for index in range(80))
    for suite in ("rooms", "validation", "unseen")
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
_SCENE_KEYS = b'"objects"', b'"mesh"'


def scene_names(suite: str | Path | Homes) -> list[str]:
    """The scenes of a fixed suite such as `rooms`, of `Homes` with a `count`, or of a folder."""
    name = (
        suite.name if isinstance(suite, Homes) else str(suite) if isinstance(suite, Path) else suite
    )
    if not isinstance(name, str) or list(members(name)) == [name]:
        raise InputError(
            f"{quote(name)} is no fixed suite. Those are: {', '.join(FIXED_SUITES)}, and Homes "
            "with a count."
        )
    return list(members(name))


def order_named(name: str) -> Homes | None:
    """None for any other name, also that of one of an order's homes."""
    order, seed = read_name(name) if is_ordered(name) else (None, None)
    return order if seed is None else None


def members(name: str) -> Sequence[str]:
    """The scenes of a suite, a folder, or an order that has an end. Or else just `name`."""
    if (order := order_named(name)) and order.count:
        return [order.home_name(seed) for seed in range(order.count)]
    # Unlike pathlib's, these take any text: one that is empty, or too long for a name.
    path = os.path.expanduser(name)  # noqa: PTH111
    is_folder = is_made_in_python(name) and os.path.isdir(path)  # noqa: PTH112
    return scene_files_in(Path(name)) if is_folder else FIXED_SUITES.get(name, [name])


def scene_files_in(folder: Path) -> list[str]:
    """Those in it, and in its folders. Other JSON, such as a scan's labels, is passed over."""
    inside = contents(folder.expanduser())
    inside += [path for each in inside if each.is_dir() for path in contents(each)]
    files = (path for path in inside if path.suffix.lower() == ".json" and path.is_file())
    found = [path for path in files if all(key in read_bytes(path) for key in _SCENE_KEYS)]
    if not found:
        raise InputError(f"The folder {folder} has no scene file in it.")
    return [(folder / path.relative_to(folder.expanduser())).as_posix() for path in sorted(found)]


def is_endless(name: str) -> bool:
    return name == TRAIN or bool((order := order_named(name)) and not order.count)


def seeded_name(endless: str, seed: int) -> str:
    """The name of one home of `train` or of an order."""
    return order.home_name(seed) if (order := order_named(endless)) else train_name(seed)


def first_scenes(names: Sequence[str], limit: int | None) -> list[str]:
    """The single scenes among `names`, and then the endless entries' homes, seed by seed."""
    endless = list(filter(is_endless, names))
    if endless and limit is None:
        what = "The train suite" if endless[0] == TRAIN else f"The order {endless[0]}"
        other_way = "" if endless[0] == TRAIN else ", or give Homes a count"
        raise InputError(f"{what} has no end. Say how many homes to play with limit{other_way}.")
    seeds = range(limit if endless and limit else 0)
    homes = (seeded_name(name, seed) for seed in seeds for name in endless)
    return list(dict.fromkeys([*(name for name in names if name not in endless), *homes]))[:limit]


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
    if fixed_home(name) or is_ordered(name) or train_seed(name) is not None:
        return "rooms"
    return "file" if name.lower().endswith(".json") else "unknown"


def is_made_in_python(name: str) -> bool:
    """Of a scene that was played here. Those of every other source are known by their names."""
    return name not in SUITES and source_of(name) == "unknown"


def unknown_scene(name: str) -> InputError:
    if name in SUITES or order_named(name):
        example = FIXED_SUITES.get(name, [seeded_name(name, 0)])[0]
        return InputError(f"{name!r} is a suite. One scene is needed here, such as {example}.")
    known = {_unpadded(each): each for each in chain(SUITES, *FIXED_SUITES.values())}
    nearest = [known[each] for each in get_close_matches(_unpadded(name[:100]), known, cutoff=0.4)]
    hint = f" The nearest names are: {', '.join(nearest)}." if nearest else ""
    return InputError(
        f"There is no scene or suite {name!r}.{hint} The suites are {', '.join(SUITES)}, an "
        "order is like homes-3rooms, and a scene file's name ends in .json."
    )


def _unpadded(name: str) -> str:
    return re.sub(r"_0+(?=[0-9])", "_", name)
