"""What the tools tell a model when a call fails or is doubtful. Each text says what to do next."""

from difflib import get_close_matches

from scout_env.task import rules
from scout_env.task.briefing import Briefing
from scout_env.task.faults import Fault
from scout_env.task.parsing import quote
from scout_env.task.rules import Rules
from scout_env.task.tools import frame_name

TOO_MANY_CALLS = (
    f"A turn may have at most {rules.MAX_CALLS:,} calls, so none of these ran. Send fewer."
)
ALREADY_FINISHED = "finish_mapping has ended the episode, so this call did not run."
CAUTION_TOO_FAR = (
    "This point lies outside the search radius, and would be rejected. Check that the pixels "
    "show the same object, and that it is one of the entities."
)
CAUTION_UNSURE = (
    "The rays are nearly parallel or miss each other, so the point is unreliable. Check the "
    "pixels, or add a view from farther to the side."
)

_EXPLANATIONS = {
    Fault.MOVE_TOO_LONG: (
        f"A move may be at most {rules.MAX_MOVE_M:g} m long in all. Split it, or jump with "
        "set_camera_position."
    ),
    Fault.OUT_OF_BOUNDS: "That position is outside the scene. Stay nearer to the origin.",
    Fault.ROTATION_TOO_WIDE: (
        f"yaw_deg and pitch_deg must each lie between -{rules.MAX_ROTATION_DEG:g} and "
        f"{rules.MAX_ROTATION_DEG:g}. Turn the other way, or in two calls."
    ),
    Fault.NO_IMAGES_LEFT: (
        "All {max_images} images are spent. Triangulate from the frames that you have, then "
        "submit and finish."
    ),
    Fault.PIXEL_OUTSIDE: (
        "A pixel is outside the image. Both numbers of pixel_xy must be at least 0 and under "
        "{pixel_grid}."
    ),
    Fault.SHORT_BASELINE: (
        f"These frames were taken under {rules.MIN_BASELINE_M * 100:g} cm apart, which gives no "
        "depth. Move the camera sideways and capture again."
    ),
    Fault.PARALLEL_RAYS: (
        "The rays are too nearly parallel to meet. Add a view from farther to the side."
    ),
    Fault.BEHIND_CAMERA: (
        "The rays meet behind a camera. Check that every pixel shows the same object."
    ),
}


def explain(fault: Fault, in_force: Rules) -> str:
    """For the faults that a call can still have once its arguments and names are checked."""
    text = _EXPLANATIONS[fault]
    return text.format(max_images=in_force.max_images, pixel_grid=in_force.pixel_grid)


def unknown_id(given: str, briefing: Briefing) -> str:
    nearest = get_close_matches(given[:200], briefing.index_of)
    hint = f" The nearest are: {', '.join(nearest)}." if nearest else ""
    return f"There is no entity {quote(given)}. Use an id from list_entities.{hint}"


def unknown_frame(given: str, frame_count: int) -> str:
    return (
        f"There is no frame {quote(given)}. Use a name from {frame_name(0)} to "
        f"{frame_name(frame_count - 1)}, or call capture_image first."
    )
