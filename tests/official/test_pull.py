"""`scout scenes pull`, with the real client, against a server on loopback."""

import subprocess
import sys
import time
from contextlib import closing

import pytest
from support.command import scout
from support.hub import Hub
from support.replicacad import APARTMENT, write_replicacad
from support.thor import KITCHEN, list_as, write_json, write_thor

from scout_env.errors import MissingDataError
from scout_env.scenes.official import load_official

THOR = "assets/scene_datasets/ai2thor/"
REPLICACAD = "assets/scene_datasets/replica_cad_dataset/"
MUG = f"{THOR}ai2thorhab-uncompressed/assets/objects/Mug_1.glb"
TRUTH = f"benchmark/tasks/{KITCHEN}/ground_truth.json"
UNNAMED_TRUTH = "benchmark/017/ground_truth.json"


@pytest.fixture
def hub(home, monkeypatch):
    """The only fixture that lets the client go online, and only to this server."""
    served = home / "served"
    write_thor(served / "assets")
    write_replicacad(served / "assets", urdf_folder="another name")
    others = ["benchmark/tasks/ithor_kitchen_30/ground_truth.json", f"{REPLICACAD}objects/x.glb"]
    for name in (TRUTH, UNNAMED_TRUTH, "LICENSE", f"{REPLICACAD}LICENSE.txt", *others):
        write_json(served / name, {})
    with closing(Hub(served)) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.delenv("HF_HUB_OFFLINE")
        yield server


@pytest.fixture
def cache(home):
    return home / ".cache/scout-env/data"


def pull(*arguments):
    result = scout("scenes", "pull", *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def refusal(*arguments):
    result = scout("scenes", "pull", *arguments)
    assert result.returncode == 1
    [message] = result.stderr.strip().splitlines()
    return message


def test_only_what_the_scene_needs_is_fetched_and_only_once(hub, cache):
    output = pull(KITCHEN)
    assert len(load_official(KITCHEN).objects) == 40
    needed = [name for name in hub.files if "uncompressed" in name or "/iTHOR/" in name]
    needed += [f"{THOR}ai2thor-hab/configs/object_semantic_id_mapping.json"]
    needed += [TRUTH, UNNAMED_TRUTH, "LICENSE"]
    assert sorted(hub.requests) == sorted((name, 0) for name in needed)
    assert "CC BY-NC 4.0" in output
    assert f"Licence file: {cache / 'LICENSE'}" in output

    hub.requests.clear()
    (cache / MUG).write_bytes(b"damaged later")
    pull(KITCHEN)
    assert hub.requests == [(MUG, 0)]
    assert (cache / MUG).read_bytes() == hub.files[MUG]


def test_replicacad_into_a_chosen_folder(hub, home, monkeypatch):
    list_as(monkeypatch, APARTMENT, 4)
    pull(APARTMENT, "--data-dir", home / "my données")
    assert len(load_official(APARTMENT, home / "my données").objects) == 4
    fetched = {name for name, _ in hub.requests if name.startswith("assets")}
    assert fetched == {name for name in hub.files if REPLICACAD in name and "x.glb" not in name}


def test_maniskills_data_is_used_in_place_while_it_is_whole(hub, home):
    root = write_thor(home / ".maniskill/data")
    assert f"{KITCHEN} is used in place" in pull(KITCHEN)
    assert {name for name, _ in hub.requests} == {TRUTH, UNNAMED_TRUTH, "LICENSE"}

    damaged = root / MUG.removeprefix(THOR)
    damaged.write_bytes(b"glTF")
    assert "in place" not in pull(KITCHEN)
    assert len(load_official(KITCHEN).objects) == 40
    assert damaged.read_bytes() == b"glTF"


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_cut_off_download_is_named_and_then_resumed(hub, cache, honours_ranges):
    hub.cut_at[MUG], hub.honours_ranges = 300, honours_ranges
    message = refusal(KITCHEN)
    assert MUG in message
    assert "cut off" in message
    with pytest.raises(MissingDataError, match="scout scenes pull"):
        load_official(KITCHEN)

    hub.cut_at, hub.requests = {}, []
    pull(KITCHEN)
    assert [offset for name, offset in hub.requests if name == MUG] == [300]
    assert (cache / MUG).read_bytes() == hub.files[MUG]


def test_a_pull_keeps_others_out_and_resumes_when_killed(hub, cache):
    hub.stall_at[MUG] = 300
    partial = cache / f"{MUG}.partial"
    with subprocess.Popen([sys.executable, "-m", "scout_env", "scenes", "pull", KITCHEN]) as first:
        try:
            while first.poll() is None and not (partial.exists() and partial.stat().st_size == 300):
                time.sleep(0.02)
            assert "Another pull" in refusal(KITCHEN)
        finally:
            first.kill()
    assert not (cache / MUG).exists()

    hub.stall_at, hub.requests = {}, []
    pull(KITCHEN)
    assert (MUG, 300) in hub.requests
    assert (cache / MUG).read_bytes() == hub.files[MUG]


def test_a_corrupt_download_is_named_and_thrown_away(hub, cache):
    hub.files[MUG] = hub.files[MUG][::-1]
    assert f"{MUG} arrived corrupt" in refusal(KITCHEN)
    assert not list(cache.glob(f"{MUG}*"))


def test_partial_files_that_are_stale_or_whole(hub, cache):
    (cache / MUG).parent.mkdir(parents=True)
    (cache / f"{MUG}.partial").write_bytes(b"of an older version")
    (cache / "LICENSE.partial").write_bytes(hub.files["LICENSE"])
    pull(KITCHEN)
    assert (cache / MUG).read_bytes() == hub.files[MUG]
    assert ("LICENSE", 0) not in hub.requests
    assert not list(cache.rglob("*.partial"))


def test_a_manifest_cannot_lead_outside(hub, home):
    name = "a/../../LICENSE"
    hub.manifest[name], hub.files[name] = hub.manifest["LICENSE"], hub.files["LICENSE"]
    assert f"MANIFEST.json: the path {name!r}" in refusal(KITCHEN, "--data-dir", home / "data")
    assert not hub.requests
    assert not (home / "LICENSE").exists()


def test_a_file_that_the_manifest_lacks(hub):
    del hub.manifest[MUG]
    assert f"{MUG} is needed" in refusal(KITCHEN)


def test_a_refusal_by_the_server(hub):
    hub.statuses["MANIFEST.json"] = 401
    assert "401 Unauthorized. Accept any terms" in refusal(KITCHEN)


def test_offline(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "HF_HUB_OFFLINE is set" in refusal(KITCHEN)


@pytest.mark.parametrize(("name", "says"), [("rooms", "built in"), ("ithor_kitchen13", KITCHEN)])
def test_a_name_with_nothing_to_pull(hub, name, says):
    assert says in refusal(name)
