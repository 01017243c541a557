import base64
import json
from dataclasses import replace

import pytest

from darner.cli.map_files import find_source_maps
from darner.errors.minified import missing_maps
from darner.records.problem import Problem
from tests.errors.reading import only_event, place, sample
from tests.kit.repos import write_files

SCRIPT, MAP = sample("sourcemap/cart.js"), sample("sourcemap/cart.js.map")
INLINE = SCRIPT.replace(
    "cart.js.map", f"data:application/json;base64,{base64.b64encode(MAP.encode()).decode()}"
)
DEBUG_ID = "9b7990f8-1f25-571a-a422-03bea91eb8ab"
ORIGINAL = ("/srv/app/cart.ts", 4, "totalPrice")


@pytest.fixture
def crash():
    return only_event(sample("sourcemap/crash.log"))


def restored(folder, files, event):
    write_files(folder, files)
    return find_source_maps([folder]).restore(event)


def with_debug_id(event):
    frames = [
        replace(one, debug_id=DEBUG_ID) if "cart" in one.file else one for one in event.last.frames
    ]
    return replace(event, chain=(replace(event.last, frames=tuple(frames)),))


def test_a_minified_frame_names_its_missing_map(crash):
    assert missing_maps(crash) == ["cart.js.map"]
    assert missing_maps(only_event(sample("node/crash.log"))) == []


@pytest.mark.parametrize(
    "files",
    [
        {"cart.js": SCRIPT, "cart.js.map": MAP},
        {"cart.js.map": MAP},
        {"cart.js": INLINE},
        {"dist/cart.js.map": MAP, "admin/cart.js.map": "{}"},
    ],
)
def test_a_map_is_found_by_file_name(tmp_path, crash, files):
    event = restored(tmp_path, files, crash)
    assert place(event) == ORIGINAL
    assert event.last.frames[-1].code.startswith("return cart.items.reduce")
    assert missing_maps(event) == []


def test_a_map_is_found_by_debug_id_whatever_its_name(tmp_path, crash):
    files = {"other.js.map": json.dumps({**json.loads(MAP), "debugId": DEBUG_ID})}
    assert place(restored(tmp_path, files, with_debug_id(crash))) == ORIGINAL


def test_another_builds_map_is_not_used(tmp_path, crash):
    files = {"cart.js.map": json.dumps({**json.loads(MAP), "debug_id": "0" * 32})}
    event = restored(tmp_path, files, with_debug_id(crash))
    assert missing_maps(event) == [f"cart.js.map (debug id {DEBUG_ID})"]


def test_a_bundlers_prefix_is_taken_off_the_source(tmp_path, crash):
    files = {
        "cart.js.map": json.dumps({**json.loads(MAP), "sources": ["webpack://_N_E/./app/cart.ts"]})
    }
    assert place(restored(tmp_path, files, crash))[0] == "app/cart.ts"


@pytest.mark.parametrize(
    ("files", "words"),
    [({"cart.js.map": MAP[:99]}, "is malformed"), ({"a.txt": ""}, "holds no source map")],
)
def test_a_useless_map_is_a_problem(tmp_path, crash, files, words):
    with pytest.raises(Problem, match=words):
        restored(tmp_path, files, crash)
