"""Makes the renderers that return torch tensors return NumPy arrays, for the conformance suite."""

import pytest

from scout_env.errors import UnavailableError
from scout_env.render.factory import make_renderer
from scout_env.render.maniskill import runtime
from scout_env.render.protocol import Labels


class Fetching:
    def __init__(self, renderer):
        self.renderer = renderer

    def load(self, slot, scene):
        self.renderer.load(slot, scene)

    def draw(self, *views):
        return self._fetch(self.renderer.draw(*views))

    def labels(self, *views):
        return Labels(*map(self._fetch, self.renderer.labels(*views)))

    def draw_with_labels(self, *views):
        images, labels = self.renderer.draw_with_labels(*views)
        return self._fetch(images), Labels(*map(self._fetch, labels))

    def close(self):
        self.renderer.close()

    def _fetch(self, tensor):
        assert str(tensor.device).startswith(self.renderer.device)
        return tensor.cpu().numpy()


def on_cuda(name, slot_count, image_size, render_size, **lens):
    if name == "maniskill" and runtime._started and runtime._started.device == "cpu":
        pytest.skip("a process draws on one device: run these alone, with -m gpu")
    try:
        sizes = slot_count, image_size, render_size
        return Fetching(make_renderer(name, "cuda", *sizes, None, **lens))
    except UnavailableError as error:
        pytest.skip(str(error))
