"""The built-in prompts and reminders. `worded` fills in their templates for the rules in force."""

from scout_env.task.rules import Rules
from scout_env.task.wording import worded

_TASK = """\
You control a camera in an indoor scene. Map the listed objects: for each one, \
{submit_positions:submit|find} the centre of its 3D bounding box.{submit_positions: Your score is \
the 3D IoU between each true box and the same box moved to your point, so a small object needs a \
precise point. An object that you leave out scores nothing.}

All positions are in metres, in the task frame. That is the frame of the first camera: +x where \
it looks, +y to its left, +z to the top of its image. If that camera is pitched, task z is not \
vertical.

One image gives a direction, and no depth.{new_views: Depth needs views from several positions\
{rotate_camera:: turning on the spot adds none}.{marking}}{camera}

{submit_positions:- Submit only objects that you have seen.
}- Give each instance of a group one of its ids. No image shows which is which, so guess.\
{submit_positions: A point is scored with the box of its id, so a wrong guess costs IoU only where \
the two boxes differ.}
{submit_positions:- {new_views:Begin to submit once you have two views. }Submit in batches, and \
submit an id again to revise it.
}- Walls, floors and the rest of the building are not targets, nor is everything else in view.
- When the map is as good as you can make it, \
{finish_mapping:call finish_mapping|reply with no tool call}."""

_REFERENCE_START = """\
{list_entities:Call list_entities first, to learn|The next message says} what to map and how far \
to search.{finish_mapping:| {idle_turns} replies in a row with no tool call end the episode.}"""
_MARKING = """\
{triangulate_observations: For each object, mark its visual centre in two or more frames that were \
taken well apart, and call triangulate_observations{submit_positions: before you submit it}.}"""

_STANDARD_BUDGET = """\
You have {max_turns} turns and {capture_image:{max_images} images, the first frame included|only \
the first frame}. {what_a_turn_is} Images are {size} by {size} pixels."""
SILENCE_ENDS = "A reply with no tool call ends the episode."
_REPLY_IS_A_TURN = (
    f"A turn is one reply, with any number of tool calls, which run in order. {SILENCE_ENDS}"
)
_CALL_IS_A_TURN = "Each tool call is one turn."

_COMPACT_TASK = """\
You fly a camera in a building. {submit_positions:Submit|Find} the centre of each listed object's \
3D box. Positions are metres from the first camera: +x ahead, +y left, +z to its image's top.\
{new_views:{marking}}{camera}"""
_COMPACT_MARKING = """\
{triangulate_observations: Mark a centre in frames from two places, and triangulate it.}"""
_COMPACT_BUDGET = "You have {max_turns} {turns}{capture_image: and {max_images} images}."

HOW_TO_CALL = """\
Write each call as <tool_call>{"name":"NAME","arguments":{...}}</tool_call>. \
A reply may have several."""
THOUSANDTHS = """\
Give pixel_xy on a scale of 0 to 1000, whatever size the tools report: [0, 0] is the image's top \
left corner, and [1000, 1000] its bottom right."""
OFF_THE_SCALE = "A mark is outside the image. Both numbers of pixel_xy must be from 0 to 1000."
URGE = """\
You called no tool. Go on mapping, {finish_mapping:and call finish_mapping when|unless} you are \
done."""
DROPPED = "(This image is no longer shown.)"
DROPPED_FRAME = """\
(This image is no longer shown.{triangulate_observations: Its frame can still be used to \
triangulate.})"""

_REMINDER = "Turns left: {turns}.{capture_image: Images left: {images}.}"
COMPACT_REMINDER = "{turns} turns{capture_image:, {images} images} left"
_LAST_TURNS = """\
Only {turns} turns are left. {submit_positions:Submit what you have|Stop soon}{finish_mapping:, \
and call finish_mapping}."""
_REFERENCE_REMINDERS = (10, 3)


def task_prompt(rules: Rules, call_is_a_turn: bool) -> str:
    """Returns the full system prompt. `call_is_a_turn` says that calls are counted, not replies."""
    task = worded(_TASK, rules, marking=worded(_MARKING, rules))
    if rules.preset == "reference":
        return f"{task}\n\n{worded(_REFERENCE_START, rules, idle_turns=rules.idle_turns_to_end)}"
    budget = worded(
        _STANDARD_BUDGET,
        rules,
        max_turns=rules.max_turns,
        max_images=rules.max_images,
        what_a_turn_is=_CALL_IS_A_TURN if call_is_a_turn else _REPLY_IS_A_TURN,
        size=rules.image_size,
    )
    return f"{task}\n\n{budget}"


def compact_prompt(rules: Rules, call_is_a_turn: bool) -> str:
    """Returns the compact system prompt. The arguments are those of `task_prompt`."""
    task = worded(_COMPACT_TASK, rules, marking=worded(_COMPACT_MARKING, rules))
    if rules.preset == "reference":
        return f"{task} {worded(_REFERENCE_START, rules, idle_turns=rules.idle_turns_to_end)}"
    counts = {"max_turns": rules.max_turns, "max_images": rules.max_images}
    if call_is_a_turn:
        return f"{task} {worded(_COMPACT_BUDGET, rules, turns='calls', **counts)}"
    return f"{task} {worded(_COMPACT_BUDGET, rules, turns='turns', **counts)} {SILENCE_ENDS}"


def reminder(rules: Rules, turns_left: int, images_left: int) -> str | None:
    """Returns the reminder of the budget that follows a turn, or None if the preset gives none."""
    if rules.preset == "standard":
        return worded(_REMINDER, rules, turns=turns_left, images=images_left)
    if turns_left in _REFERENCE_REMINDERS:
        return worded(_LAST_TURNS, rules, turns=turns_left)
    return None
