"""Writes small glTF files, byte by byte from the specification, for the tests to read."""

import base64
import io
import json
import struct
from urllib.parse import quote

import numpy as np
from PIL import Image

COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 2, 0]]
UVS = [[0, 0], [1, 0], [0, 1]]


def image_file(color=(255, 0, 0), kind="PNG"):
    file = io.BytesIO()
    Image.new("RGB", (64, 64), color).save(file, kind)
    return file.getvalue()


class Gltf:
    """One node that draws one primitive. A test edits `json`, `node` and `primitive` in place."""

    def __init__(self, positions=TRIANGLE, indices=None, **attributes):
        self.node = {"mesh": 0}
        self.primitive = {"attributes": {}}
        self.json = {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [self.node],
            "meshes": [{"primitives": [self.primitive]}],
        }
        self.buffer = b""
        for name, values in {"POSITION": positions, **attributes}.items():
            self.primitive["attributes"][name] = self.accessor(values)
        if indices is not None:
            self.primitive["indices"] = self.accessor(indices, "u2")

    def add(self, kind, part):
        self.json.setdefault(kind, []).append(part)
        return len(self.json[kind]) - 1

    def view(self, data, **more):
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data), **more}
        self.buffer += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view)

    def accessor(self, values, dtype="f4", **more):
        values = np.array(values, dtype)
        accessor = {
            "bufferView": self.view(values.tobytes()),
            "componentType": COMPONENT_TYPES[dtype],
            "count": len(values),
            "type": "SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}",
        }
        return self.add("accessors", accessor | more)

    def texture(self, image):
        """`image` is a file's bytes, or a URI."""
        source = {"uri": image} if isinstance(image, str) else {"bufferView": self.view(image)}
        return self.add("textures", {"source": self.add("images", source)})

    def material(self, **material):
        self.primitive["material"] = self.add("materials", material)

    def paint(self, image, **use):
        use["index"] = self.texture(image)
        self.material(pbrMetallicRoughness={"baseColorTexture": use})

    def save_glb(self, path):
        text = self._text({})
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        body += struct.pack("<I4s", len(self.buffer), b"BIN\0") + self.buffer
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
        return path

    def save_gltf(self, path, buffer_name=None):
        uri = "data:application/octet-stream;base64," + base64.b64encode(self.buffer).decode()
        if buffer_name:
            path.with_name(buffer_name).write_bytes(self.buffer)
            uri = quote(buffer_name)
        path.write_bytes(self._text({"uri": uri}))
        return path

    def _text(self, buffer):
        buffers = [{"byteLength": len(self.buffer), **buffer}, *self.json.get("buffers", [])]
        return json.dumps(self.json | {"buffers": buffers}).encode()
