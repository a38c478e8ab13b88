"""Four ablations of a model, each a run folder that resumes, and then one report of them all.

    python examples/ablations.py anthropic:MODEL_ID

One alone, from this folder:  scout run --model anthropic:MODEL_ID --wrapper ablations:blind
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import scout_env
from scout_env.wrappers import TransformFrames


def blind(env):
    return TransformFrames(env, lambda image, view: np.zeros_like(image))


def grid(env):
    def draw(image, view):
        every = len(image) // 8
        image[::every] = image[:, ::every] = 255, 255, 0
        return image

    return TransformFrames(env, draw)


def depth(env):
    """Depth is the truth, so this run is marked as privileged. A caption tells the model."""

    def beside(image, view):
        metres = env.unwrapped.privileged.depth(view.name)
        nearness = np.where(metres > 0, 255 * 0.5 ** (metres / 3), 0).astype(np.uint8)
        half = Image.fromarray(nearness).convert("RGB")
        caption = "Depth: brighter is nearer. Mark the left half."
        ImageDraw.Draw(half).text((4, 4), caption, "red", font_size=len(image) / 22)
        return np.hstack([image, half])

    size = env.unwrapped.rules.image_size
    return TransformFrames(env, beside, size=(size, 2 * size))


VARIANTS = {
    "control": {},
    "blind": {"wrappers": [blind]},
    "grid": {"wrappers": [grid]},
    "depth": {"wrappers": [depth]},
    "no-triangulation": {"tools": set(scout_env.TOOLS) - {"triangulate_observations"}},
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("model", help="PROVIDER:ID")
    parser.add_argument("--base-url")
    parser.add_argument("--api-key-env")
    parser.add_argument("--limit", type=int, default=8, help="how many homes")
    parser.add_argument("--target-count", type=int)
    parser.add_argument("--image-size", type=int, default=384)
    parser.add_argument("--out", type=Path, default=Path("runs/ablations"))
    flags = vars(parser.parse_args())
    server = {name: flags.pop(name) for name in ("base_url", "api_key_env")}
    model, out = scout_env.VLM(flags.pop("model"), **server), flags.pop("out")

    for name, variant in VARIANTS.items():
        scores = scout_env.evaluate(model, out=out / name, progress=True, **variant, **flags)
        iou = scores.all_episodes and f"{scores.all_episodes.macro['all_mean_iou']:.2%}"
        print(f"{name}: {iou}, with {len(scores.open)} episodes left to resume")
    print(f"For the pictures: scout report {out}/* --out {out}-report")


if __name__ == "__main__":
    main()
