"""The errors and cautions that tools return to a model. Each tells it what to do next."""

from difflib import get_close_matches

from scout_env.task import rules
from scout_env.task.briefing import Briefing
from scout_env.task.faults import Fault
from scout_env.task.parsing import quote
from scout_env.task.rules import Rules
from scout_env.task.tools import frame_name, tools_without
from scout_env.task.wording import worded

TOO_MANY_CALLS = (
    f"A turn may have at most {rules.MAX_CALLS:,} calls, so none of these ran. Send fewer."
)
ALREADY_FINISHED = "finish_mapping has ended the episode, so this call did not run."
CAUTION_TOO_FAR = (
    "This point lies outside the search radius, and would be rejected. Check that the pixels "
    "show the same object, and that it is one of the entities."
)
CAUTION_BLOCKED = (
    "The camera stopped short, at the building or at the limit of its height. It is now at xyz_m."
)
CAUTION_UNSURE = (
    "The rays are nearly parallel or miss each other, so the point is unreliable. Check the "
    "pixels{new_views:, or add a view from farther to the side}."
)

_EXPLANATIONS = {
    Fault.MOVE_TOO_LONG: (
        f"A move may be at most {rules.MAX_MOVE_M:g} m long in all. Split it"
        "{set_camera_position:, or jump with set_camera_position}."
    ),
    Fault.OUT_OF_BOUNDS: "That position is outside the scene. Stay nearer to the origin.",
    Fault.ROTATION_TOO_WIDE: (
        f"yaw_deg and pitch_deg must each lie between -{rules.MAX_ROTATION_DEG:g} and "
        f"{rules.MAX_ROTATION_DEG:g}. Turn the other way, or in two calls."
    ),
    Fault.NO_IMAGES_LEFT: (
        "All {max_images} images are spent. {triangulate_observations:Triangulate|Work} from the "
        "frames that you have{submit_positions:, then submit}{finish_mapping: and finish}."
    ),
    Fault.PIXEL_OUTSIDE: (
        "A pixel is outside the image. Both numbers of pixel_xy must be at least 0 and under "
        "{pixel_grid}."
    ),
    Fault.SHORT_BASELINE: (
        f"These frames were taken under {rules.MIN_BASELINE_M * 100:g} cm apart, which gives no "
        "depth.{new_views: Move the camera sideways and capture again.}"
    ),
    Fault.PARALLEL_RAYS: (
        "The rays are too nearly parallel to meet.{new_views: Add a view from farther to the side.}"
    ),
    Fault.BEHIND_CAMERA: (
        "The rays meet behind a camera. Check that every pixel shows the same object."
    ),
}


def explain(fault: Fault, in_force: Rules) -> str:
    """Returns the error message for a fault that needs no detail from the call."""
    text = _EXPLANATIONS[fault]
    return worded(text, in_force, max_images=in_force.max_images, pixel_grid=in_force.pixel_grid)


def absent_tool(in_force: Rules) -> str:
    """Returns the error message for a call to a tool that this variant of the task lacks."""
    offered = ", ".join([*tools_without(in_force.absent_tools), *in_force.extra_tools])
    return f"There is no such tool. The tools are: {offered}."


def unknown_id(given: str, briefing: Briefing, in_force: Rules) -> str:
    """Returns the error message for an unknown target id, with the most similar known ids."""
    nearest = get_close_matches(given[:200], briefing.index_of)
    hint = f" The nearest are: {', '.join(nearest)}." if nearest else ""
    source = worded("{list_entities:list_entities|the objects to map}", in_force)
    return f"There is no entity {quote(given)}. Use an id from {source}.{hint}"


def unknown_frame(given: str, frame_count: int, in_force: Rules) -> str:
    """Returns the error message for a frame name that is not among those captured."""
    or_capture = worded("{capture_image:, or call capture_image first}", in_force)
    return (
        f"There is no frame {quote(given)}. Use a name from {frame_name(0)} to "
        f"{frame_name(frame_count - 1)}{or_capture}."
    )
