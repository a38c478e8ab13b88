"""Packed scenes on the device. Each mesh and texture is there once, for as long as it lives."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import torch
from numpy.typing import NDArray

from scout_env.render.cuda.layout import GROUP, VIEW
from scout_env.render.raster.packing import TEXTURE_KINDS, meshes_of, pack_mesh, pack_scene
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.scene import Scene
from scout_env.scenes.texture import Texture

_ALIGNMENT = 16


class Block(NamedTuple):
    """Some arrays, end to end in one allocation."""

    tensor: torch.Tensor
    addresses: dict[str, int]


class DeviceScene(NamedTuple):
    view: bytes
    """A `VIEW`, less its pose."""
    group_count: int
    see_through: bool
    blocks: list[Block]
    """Its own, and those of its meshes and textures."""
    streams: set[int]
    """Those that it has been drawn on."""

    def keep_for(self, stream: torch.cuda.Stream) -> None:
        """Once the scene is freed, torch reuses its memory only when this stream has done."""
        if stream.cuda_stream not in self.streams:
            self.streams.add(stream.cuda_stream)
            for block in self.blocks:
                block.tensor.record_stream(stream)


def upload(arrays: Mapping[str, NDArray[Any]], device: str, wait: bool = True) -> Block:
    """Unless it waits, the copy is only in order on the current stream."""
    joined, offsets = bytearray(_ALIGNMENT), {}
    for name, array in arrays.items():
        offsets[name] = len(joined)
        joined += array.tobytes() + bytes(-array.nbytes % _ALIGNMENT)
    tensor = torch.frombuffer(joined, dtype=torch.uint8).to(device, non_blocking=not wait)
    return Block(tensor, {name: tensor.data_ptr() + offset for name, offset in offsets.items()})


class DeviceScenes:
    def __init__(self, device: str) -> None:
        self._device = device
        self._scenes: WeakKeyDictionary[Scene, DeviceScene] = WeakKeyDictionary()
        self._parts: WeakKeyDictionary[Mesh | Texture, Block] = WeakKeyDictionary()

    def __getitem__(self, scene: Scene) -> DeviceScene:
        if scene not in self._scenes:
            self._scenes[scene] = self._upload_scene(scene)
        return self._scenes[scene]

    def _upload_scene(self, scene: Scene) -> DeviceScene:
        packed = pack_scene(scene)
        placements, parts = packed.placements.copy(), []
        for placement, mesh in zip(placements, meshes_of(scene), strict=True):
            parts += self._point_to_device(placement, mesh)
        counts = placements["group_count"]
        groups = np.zeros(counts.sum(), GROUP)
        groups["owner"] = np.repeat(np.arange(len(counts)), counts)
        groups["number"] = np.arange(len(groups)) - np.repeat(counts.cumsum() - counts, counts)

        arrays = {"placements": placements, "lights": packed.lights, "groups": groups}
        block = upload(arrays, self._device)
        at, lengths = block.addresses, (len(placements), len(packed.lights))
        record = (at["placements"], at["lights"], *lengths, scene.lights.ambient)
        view = np.array((record, at["groups"], len(groups), 0), VIEW)
        see_through = placements["see_through"].any()
        return DeviceScene(view.tobytes(), len(groups), see_through, [block, *parts], set())

    def _point_to_device(self, placement: Any, mesh: Mesh) -> list[Block]:
        arrays = pack_mesh(mesh).arrays
        geometry = {name: array for name, array in arrays.items() if name not in TEXTURE_KINDS}
        parts = [self._part(mesh, geometry)]
        for name, address in parts[0].addresses.items():
            placement[name] = address
        for name in arrays.keys() - geometry.keys():
            parts.append(self._part(getattr(mesh.material, name), {"texels": arrays[name]}))
            placement[name]["texels"] = parts[-1].addresses["texels"]
        return parts

    def _part(self, source: Mesh | Texture, arrays: Mapping[str, NDArray[Any]]) -> Block:
        if source not in self._parts:
            self._parts[source] = upload(arrays, self._device)
        return self._parts[source]
