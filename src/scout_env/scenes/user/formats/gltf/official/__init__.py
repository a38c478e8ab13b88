"""Makes meshes as SAPIEN's loader does, and so as the benchmark shows them.

That loader is Assimp under a few rules of SAPIEN's. It departs from the specification often, and
draws what it can of a faulty file.
tests/render/test_maniskill_loader.py compares each rule here with SAPIEN itself.
"""

from scout_env.scenes.user.formats.gltf.official.meshes import OfficialMeshMaker

__all__ = ["OfficialMeshMaker"]
