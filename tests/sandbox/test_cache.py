import asyncio
import os
from dataclasses import replace

import pytest

from darner.records.patch import Change, Patch
from darner.records.tree import MemoryTree
from darner.sandbox.cache import Cache, finish
from darner.sandbox.choice import open_sandbox
from darner.sandbox.interface import Environment, Job, Limits, SandboxError
from tests.kit.sandboxes import prepare, run
from tests.sandbox.processes import is_running, long_sleep, wait_until

TREE = MemoryTree({"lock": "1", "app.py": "1"})


def test_an_environment_is_known_by_its_value_and_inputs(bubblewrap):
    base = Environment(inputs=("lock", "absent"))

    def id_of(environment, **files):
        tree = MemoryTree({"lock": "1", "app.py": "1", **files})
        return prepare(bubblewrap, tree, environment).id

    assert id_of(base) == id_of(replace(base, tag="v2"), other="new")
    different = [
        id_of(base),
        id_of(base, lock="2"),
        id_of(base, absent=""),
        id_of(replace(base, scope="another repository")),
        id_of(replace(base, variables={"A": "1"})),
        id_of(Environment()),
        id_of(Environment(), other="new"),
    ]
    assert len(set(different)) == len(different)


def test_sandboxes_that_prepare_at_once_build_once(tmp_path):
    async def together():
        environment = Environment(setup=("sleep 0.2",))
        sandboxes = [open_sandbox(tmp_path, backend="bubblewrap") for _ in range(3)]
        return await asyncio.gather(
            *(one.prepare(TREE, environment, Limits()) for one in sandboxes)
        )

    assert sorted(prepared.cached for prepared in asyncio.run(together())) == [False, True, True]


def test_a_cancelled_setup_caches_nothing(bubblewrap):
    daemon = long_sleep()
    environment = Environment(setup=(daemon,))

    async def cancel():
        task = asyncio.create_task(bubblewrap.prepare(TREE, environment, Limits()))
        await asyncio.to_thread(wait_until, lambda: is_running(daemon))
        task.cancel()
        await asyncio.wait([task])
        assert not is_running(daemon)
        assert list(bubblewrap.cache.folder.glob("environments/*")) == []
        await bubblewrap.run(Job(TREE, environment, ("true",)))

    with pytest.raises(SandboxError, match="has not been prepared"):
        asyncio.run(cancel())


def test_a_huge_sparse_file_is_not_kept(bubblewrap):
    prepared = prepare(bubblewrap, TREE, Environment(setup=("truncate -s 1T hole",)))
    assert [result.limit for result in prepared.results] == ["disk"]


@pytest.mark.parametrize("path", ["../out", "/out", ".git/config"])
def test_a_path_outside_the_tree_is_refused(bubblewrap, path):
    with pytest.raises(SandboxError, match="outside the tree"):
        prepare(bubblewrap, MemoryTree({path: ""}), Environment())
    with pytest.raises(SandboxError, match="outside the tree"):
        run(bubblewrap, TREE, Environment(), "true", patch=Patch.of([Change(path, b"", None)]))


def test_the_least_recently_used_go_first_but_never_one_in_use(tmp_path):
    cache = Cache(tmp_path, max_bytes=30)
    for name, used in {"busy": 1, "oldest": 2, "old": 3, "recent": None}.items():
        (tmp_path / "environments" / name).mkdir(parents=True)
        finish(tmp_path / "environments" / name, 10)
        os.utime(tmp_path / "environments" / name / "finished", used and (used, used))
    (tmp_path / "scratch/litter").mkdir(parents=True)

    def left():
        return sorted(path.name for path in tmp_path.glob("*/*"))

    async def tidy():
        async with cache.environment("busy") as busy:
            os.utime(busy / "finished", (1, 1))
            cache.tidy()

    asyncio.run(tidy())
    assert left() == ["busy", "old", "recent"]
    replace(cache, max_bytes=0).tidy()
    assert left() == ["recent"]
