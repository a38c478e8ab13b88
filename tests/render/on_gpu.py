"""The ManiSkill renderer on CUDA, made to return NumPy arrays for the conformance suite."""

import pytest

from scout_env.errors import UnavailableError
from scout_env.render.maniskill import ManiSkillRenderer, runtime
from scout_env.render.protocol import Labels


class OnGpu:
    def __init__(self, slot_count, image_size, render_size):
        try:
            runtime.check("cuda")
        except UnavailableError as error:
            pytest.skip(str(error))
        if runtime._started and runtime._started.device == "cpu":
            pytest.skip("a process draws on one device: run these alone, with -m gpu")
        self.renderer = ManiSkillRenderer("cuda", slot_count, image_size, render_size)

    def load(self, slot, scene):
        self.renderer.load(slot, scene)

    def draw(self, *views):
        return _fetch(self.renderer.draw(*views))

    def labels(self, *views):
        return Labels(*map(_fetch, self.renderer.labels(*views)))

    def close(self):
        self.renderer.close()


def _fetch(tensor):
    assert tensor.is_cuda
    return tensor.cpu().numpy()
