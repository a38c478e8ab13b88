"""`SpatialScoutViews-v0`: the benchmark under `ViewPlanning`, ready to train on."""

from collections.abc import Callable
from functools import partial
from typing import Any

from gymnasium.vector import VectorEnv

from scout_env.envs.single import ScoutEnv
from scout_env.envs.vector import ScoutVectorEnv
from scout_env.wrappers.view_planning.wrappers import VectorViewPlanning, ViewPlanning

_ENV_DEFAULTS = {"action_mode": "arrays", "image_size": 128, "max_images": 12}
_WRAPPER_DEFAULTS = {"detector": "shipped", "keep": ("rgb", "targets", "plan")}
_WRAPPER_ARGUMENTS = {"detector", "keep", "pixel_noise", "min_area", "miss_rate"}
_USUAL_TURNS = 100


def make_views(**arguments: Any) -> Any:
    """Makes `SpatialScoutViews-v0`, in which a policy chooses views and a detector maps the home.

    ## Actions

    Six values from -1 to 1 choose the next view, as in `ViewPlanning`.

    ## Observations

    `rgb` is the latest frame. `targets`, `plan` and `summary` describe the map so far. All are
    `Box`es, and the page "Learn where to look" lists their values.

    ## Reward

    The last step pays the benchmark's `all_mean_iou`, and the others 0.

    ## End

    An episode terminates when its images are spent.

    Args:
        **arguments: Those of `ScoutEnv` and of `ViewPlanning`. The defaults are 12 images of
            128 px, the shipped detector, and enough turns for the images.
    """
    of_env, wrap = views_task(arguments)
    return wrap(ScoutEnv(**of_env))


def make_vector_views(**arguments: Any) -> Any:
    """Makes the vector env. It takes the arguments of `ScoutVectorEnv` and of `ViewPlanning`."""
    of_env, wrap = views_task(arguments)
    return wrap(ScoutVectorEnv(**of_env))


def views_task(arguments: dict[str, Any]) -> tuple[dict[str, Any], Callable[[Any], Any]]:
    """Returns the arguments of the task's bare env, and the function that wraps it."""
    given = _ENV_DEFAULTS | _WRAPPER_DEFAULTS | arguments
    of_env = {key: value for key, value in given.items() if key not in _WRAPPER_ARGUMENTS}
    of_wrapper = {key: value for key, value in given.items() if key in _WRAPPER_ARGUMENTS}
    if isinstance(images := of_env["max_images"], int):
        of_env.setdefault("max_turns", max(_USUAL_TURNS, 2 * images))
    return of_env, partial(views, **of_wrapper)


def views(env: Any, **arguments: Any) -> Any:
    """Wraps a single env or a vector env in its form of `ViewPlanning`."""
    wrapper: Any = VectorViewPlanning if isinstance(env, VectorEnv) else ViewPlanning
    return wrapper(env, **arguments)
