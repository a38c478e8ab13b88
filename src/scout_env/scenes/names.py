"""The names of the suites and of their scenes. Nothing here loads a scene."""

from difflib import get_close_matches

from scout_env.errors import InputError
from scout_env.scenes.official import OFFICIAL_SCENES

FIXED_SUITES: dict[str, tuple[str, ...]] = {
    "rooms": ("rooms_000",),
    "official": tuple(OFFICIAL_SCENES),
    "replicacad": tuple(name for name in OFFICIAL_SCENES if name.startswith("replicacad_")),
}
FIXED_SCENES = (*FIXED_SUITES["rooms"], *FIXED_SUITES["official"])


def scene_names(suite: str) -> list[str]:
    """The scenes of a fixed suite: `rooms`, `official` or `replicacad`."""
    if suite not in FIXED_SUITES:
        raise InputError(f"{suite!r} is no fixed suite. Those are: {', '.join(FIXED_SUITES)}.")
    return list(FIXED_SUITES[suite])


def unknown_scene(name: object) -> InputError:
    nearest = get_close_matches(str(name)[:100], [*FIXED_SUITES, *FIXED_SCENES], cutoff=0.4)
    hint = f" The nearest names are: {', '.join(nearest)}." if nearest else ""
    return InputError(
        f"There is no scene or suite {name!r}.{hint} The suites are: {', '.join(FIXED_SUITES)}."
    )
