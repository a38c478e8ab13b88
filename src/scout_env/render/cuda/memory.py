"""Keeps packed scenes on the device, with one copy of each mesh and texture while it lives."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakSet

import numpy as np
import torch
from numpy.typing import NDArray

from scout_env.render.cuda.layout import GROUP, VIEW
from scout_env.render.raster.layout import PLACEMENT
from scout_env.render.raster.packing import pack_mesh, pack_scene
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.scene import Scene
from scout_env.scenes.texture import Texture

_ALIGNMENT = 16
_MOST_PINNED_BYTES = 2**22
"""A copy from pinned memory does not wait for the GPU, but torch never frees that memory."""


class Block:
    """Uploads some arrays end to end into one allocation, in order on the current stream."""

    def __init__(self, arrays: Sequence[NDArray[Any]], device: str) -> None:
        sizes = (array.nbytes + -array.nbytes % _ALIGNMENT for array in arrays)
        *offsets, size = accumulate(sizes, initial=_ALIGNMENT)
        pinned = device != "cpu" and size <= _MOST_PINNED_BYTES
        on_host = torch.empty(size, dtype=torch.uint8, pin_memory=pinned)
        memory = on_host.numpy().data
        for array, offset in zip(arrays, offsets, strict=True):
            memory[offset : offset + array.nbytes] = array.tobytes()
        self.tensor = on_host.to(device, non_blocking=pinned)
        start = self.tensor.data_ptr()
        self.addresses = [start + offset for offset in offsets]


class DeviceMesh(NamedTuple):
    """A mesh's record, with the device memory that it points to."""

    placement: bytes
    """A `PLACEMENT` that points to the device's memory, less its pose and id."""
    block: Block


class DeviceScene(NamedTuple):
    """A scene's record, with the device memory that it points to."""

    view: NDArray[Any]
    """A `VIEW`, less its pose."""
    block: Block


class DeviceScenes:
    """The scenes, meshes and textures that are on one device."""

    def __init__(self, device: str) -> None:
        self._device = device
        self._scenes: WeakKeyDictionary[Scene, DeviceScene] = WeakKeyDictionary()
        self._meshes: WeakKeyDictionary[Mesh, DeviceMesh] = WeakKeyDictionary()
        self._textures: WeakKeyDictionary[Texture, Block] = WeakKeyDictionary()
        self._blocks: WeakSet[Block] = WeakSet()
        self._streams: list[torch.cuda.Stream] = []
        """The streams that have drawn, in order of last use."""
        self._uploaded: torch.cuda.Event | None = None

    def view_of(self, scene: Scene) -> NDArray[Any]:
        """Uploads what is new in the scene. Returns its `VIEW`, less the pose."""
        if scene not in self._scenes:
            self._scenes[scene] = self._upload_scene(scene)
        return self._scenes[scene].view

    def use_on(self, stream: torch.cuda.Stream) -> None:
        """Makes it safe to draw on `stream`, which need not be the one that uploaded."""
        if self._streams and stream == self._streams[-1]:
            return
        if stream in self._streams:
            self._streams.remove(stream)
        else:
            for block in self._blocks:
                block.tensor.record_stream(stream)
        if self._uploaded:
            stream.wait_event(self._uploaded)
        self._streams.append(stream)

    def _upload(self, arrays: Sequence[NDArray[Any]]) -> Block:
        block = Block(arrays, self._device)
        self._blocks.add(block)
        # Once it is freed, torch must not reuse its memory while another stream still reads it.
        for stream in self._streams[:-1]:
            block.tensor.record_stream(stream)
        return block

    def _upload_scene(self, scene: Scene) -> DeviceScene:
        # The stage's meshes come and go together, so they can share one copy and one allocation.
        self._upload_meshes([mesh for mesh in scene.stage if mesh not in self._meshes])
        records = bytearray().join([self._mesh(mesh).placement for mesh in scene.meshes])
        packed, placements = pack_scene(scene), np.frombuffer(records, PLACEMENT)
        for name in ("model_to_world", "instance_id"):
            placements[name] = packed.placements[name]
        counts = placements["group_count"]
        groups = np.empty(counts.sum(), GROUP)
        groups["owner"] = np.repeat(np.arange(len(counts)), counts)
        groups["number"] = np.arange(len(groups)) - np.repeat(counts.cumsum() - counts, counts)

        block = self._upload([placements, packed.lights, groups])
        if self._streams:
            self._uploaded = self._streams[-1].record_event()
        placements_at, lights_at, groups_at = block.addresses
        record = placements_at, lights_at, len(placements), len(packed.lights), scene.lights.ambient
        see_through = placements["see_through"].any()
        return DeviceScene(np.array((record, groups_at, len(groups), see_through, 0), VIEW), block)

    def _mesh(self, mesh: Mesh) -> DeviceMesh:
        if mesh not in self._meshes:
            self._upload_meshes([mesh])
        return self._meshes[mesh]

    def _upload_meshes(self, meshes: list[Mesh]) -> None:
        if not meshes:
            return
        packed = list(map(pack_mesh, meshes))
        block = self._upload([array for each in packed for array in each.arrays.values()])
        addresses = iter(block.addresses)
        for mesh, (on_host, arrays) in zip(meshes, packed, strict=True):
            placement: Any = np.frombuffer(bytearray(on_host), PLACEMENT)[0]
            for name in arrays:
                placement[name] = next(addresses)
            for name, texture in mesh.material.textures.items():
                placement[name]["texels"] = self._texels_of(texture)
            self._meshes[mesh] = DeviceMesh(placement.tobytes(), block)

    def _texels_of(self, texture: Texture) -> int:
        if texture not in self._textures:
            self._textures[texture] = self._upload([texture.mipmap.texels])
        return self._textures[texture].addresses[0]
