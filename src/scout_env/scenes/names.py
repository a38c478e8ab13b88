"""The names of the suites and of their scenes. Nothing here loads a scene."""

import os
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import chain, count, islice
from pathlib import Path
from typing import TYPE_CHECKING

from scout_env.errors import InputError
from scout_env.files import contents, read_bytes
from scout_env.scenes.homes.order import Homes, is_ordered, read_name
from scout_env.scenes.official import OFFICIAL_SCENES
from scout_env.scenes.official.houses import OFFICIAL_TRAIN, read_training_name, source_of_house
from scout_env.task.parsing import quote

if TYPE_CHECKING:
    from scout_env.scenes.official.training import TrainingSuite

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
SUITES = (*FIXED_SUITES, TRAIN, OFFICIAL_TRAIN)
_SCENE_KEYS = b'"objects"', b'"mesh"'


def scene_names(suite: str | Path | Homes, data_dir: str | Path | None = None) -> list[str]:
    """Lists the scenes of a suite.

    Args:
        suite: A fixed suite's name such as `"rooms"`, a `Homes` with a `count`, or a folder of
            scene files. `"official-train"` gives each playable house once, with the seed 0.
        data_dir: The folder of the official data, for `"official-train"`. The default is the env's.

    Returns:
        The names, each of which `scenes=` and `reset(options={"scene": name})` take.

    Raises:
        ScoutError: If `suite` is unknown, is one scene, or is endless as `"train"` is.
    """
    name = suite.name if isinstance(suite, Homes) else suite
    if isinstance(name, Path):
        name = str(name)
    if isinstance(name, str) and name == OFFICIAL_TRAIN:
        return list(training_suite(Path(data_dir) if data_dir else None).each_once())
    if not isinstance(name, str) or list(members(name)) == [name]:
        raise InputError(
            f"{quote(name)} is not a fixed suite. Those are: {', '.join(FIXED_SUITES)}, and Homes "
            "with a count."
        )
    return list(members(name))


def training_suite(data_dir: Path | None) -> "TrainingSuite":
    """Lists the houses of `official-train`, or raises `MissingDataError` if there are none."""
    # Imported late: other suites' names should not wait for the file readers.
    from scout_env.scenes.official.training import TrainingSuite

    return TrainingSuite(data_dir)


def order_named(name: str) -> Homes | None:
    """Returns the `Homes` with this name, or None for any other name, such as one of its homes'."""
    order, seed = read_name(name) if is_ordered(name) else (None, None)
    return order if seed is None else None


def members(name: str) -> Sequence[str]:
    """Returns the scenes of a fixed suite, a folder or a `Homes` with a count, or else `[name]`."""
    if (order := order_named(name)) and order.count:
        return [order.home_name(seed) for seed in range(order.count)]
    # Unlike pathlib, `os.path` accepts any text, even if it is empty or too long for a path.
    path = os.path.expanduser(name)  # noqa: PTH111
    is_folder = is_made_in_python(name) and os.path.isdir(path)  # noqa: PTH112
    return _scene_files_in(Path(name)) if is_folder else FIXED_SUITES.get(name, [name])


def _scene_files_in(folder: Path) -> list[str]:
    """Returns the scene files in a folder and its direct subfolders, skipping any other JSON."""
    inside = contents(folder.expanduser())
    inside += [path for each in inside if each.is_dir() for path in contents(each)]
    files = (path for path in inside if path.suffix.lower() == ".json" and path.is_file())
    found = [path for path in files if all(key in read_bytes(path) for key in _SCENE_KEYS)]
    if not found:
        raise InputError(f"The folder {folder} has no scene file in it.")
    return [(folder / path.relative_to(folder.expanduser())).as_posix() for path in sorted(found)]


def is_endless(name: str) -> bool:
    """Returns whether the name is that of `train`, or of a `Homes` with no count."""
    order = order_named(name)
    return not order.count if order else name == TRAIN


def seeded_name(endless: str, seed: int) -> str:
    """Returns the name of the home that an endless suite generates from `seed`."""
    order = order_named(endless)
    return order.home_name(seed) if order else f"{TRAIN}_{seed}"


def first_scenes(
    names: Sequence[str], limit: int | None, data_dir: Path | None = None
) -> list[str]:
    """Returns the first `limit` scenes: the single ones, and then the endless suites' by seed.

    `official-train`, which is in `data_dir`, repeats its houses with new starts to reach `limit`.
    With no limit, it gives each house once.

    Raises:
        InputError: If one of `names` is endless, and `limit` is None.
    """
    endless = list(filter(is_endless, names))
    if endless and limit is None:
        what = "The train suite" if endless[0] == TRAIN else f"The order {endless[0]}"
        other_way = "" if endless[0] == TRAIN else ", or give Homes a count"
        raise InputError(f"{what} has no end. Say how many homes to play with limit{other_way}.")
    suites = [_homes_of(name) for name in endless]
    if OFFICIAL_TRAIN in names:
        houses = training_suite(data_dir)
        suites.append(houses.endlessly() if limit else houses.each_once())
    singles = (name for name in names if name not in endless and name != OFFICIAL_TRAIN)
    in_turn = chain.from_iterable(islice(zip(*suites, strict=False), limit))
    return list(dict.fromkeys([*singles, *in_turn]))[:limit]


def _homes_of(endless: str) -> Iterator[str]:
    return (seeded_name(endless, seed) for seed in count())


def train_seed(name: str) -> int | None:
    """Returns the seed of a home such as `train_7`, or None for any other name."""
    match = re.fullmatch(rf"{TRAIN}_(0|[1-9][0-9]{{0,19}})", name)
    return int(match[1]) if match else None


def fixed_home(name: str) -> tuple[str, int] | None:
    """Returns the suite and the index of a home of `HOME_SUITES`, or None for any other name."""
    suite, _, index = name.rpartition("_")
    return (suite, int(index)) if name in HOME_SUITES.get(suite, ()) else None


def source_of(name: str) -> str:
    """Returns a scene's source, judged by its name: a data set, `rooms`, `file` or `unknown`."""
    if name in OFFICIAL_SCENES:
        return OFFICIAL_SCENES[name].source
    if training := read_training_name(name):
        return source_of_house(training[0])
    if fixed_home(name) or is_ordered(name) or train_seed(name) is not None:
        return "rooms"
    return "file" if name.lower().endswith(".json") else "unknown"


def is_made_in_python(name: str) -> bool:
    """Returns whether the name can only be a `Scene`'s, because no other source has such names."""
    return name not in SUITES and source_of(name) == "unknown"


def unknown_scene(name: str) -> InputError:
    """Returns the error for a name that is no scene's, with the most similar known names."""
    if name.startswith(OFFICIAL_TRAIN):
        return InputError(
            f"{name!r} is not one scene. Those of {OFFICIAL_TRAIN} have a seed and a house, as in "
            f"{OFFICIAL_TRAIN}_0-procthor_train_7. `scout scenes list {OFFICIAL_TRAIN}` lists them."
        )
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
