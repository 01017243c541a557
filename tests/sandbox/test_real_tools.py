import os
from dataclasses import replace

import pytest

from darner.records.tree import MemoryTree
from darner.sandbox import bridge
from darner.sandbox.choice import open_sandbox
from darner.sandbox.interface import Environment, Runtime
from darner.sandbox.network import Network
from tests.kit.sandboxes import prepare, run
from tests.sandbox.servers import index_pages, resolver, serve

TREE = MemoryTree({"a.txt": "a\n"})


def test_pip_installs_from_the_hosts_index(bubblewrap, monkeypatch):
    environment = Environment(setup=("pip install tiny",), runtimes=(Runtime("python"),))
    with serve(index_pages()) as index:
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_EXTRA_INDEX_URL", "")
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{index.port}/simple")
        [result] = run(bubblewrap, TREE, environment, "python -c 'import tiny; print(tiny.ANSWER)'")
    assert result.output == "42\n"


@pytest.mark.parametrize("runtime", ["python3", "node", "perl"])
def test_each_bridge_carries_a_large_download(bubblewrap, monkeypatch, runtime):
    [alone] = [start for start in bridge.START.split(" ||\n") if start.startswith(f"{{ {runtime}")]
    monkeypatch.setattr(bridge, "START", alone)
    with serve({"/big": b"x" * 10**7}) as index:
        place = f"127.0.0.1:{index.port}"
        sandbox = replace(bubblewrap, network=Network(hosts=(place,)))
        environment = Environment(
            setup=(f"busybox wget -q -O- http://{place}/big | wc -c",),
            runtimes=(Runtime("node"),) if runtime == "node" else (),
        )
        assert prepare(sandbox, TREE, environment).results[0].output == f"{10**7}\n"


def test_a_failed_setup_says_what_was_refused(bubblewrap):
    with serve() as service:
        sandbox = replace(bubblewrap, resolver=resolver({"office.test": "127.0.0.1"}))
        environment = Environment(setup=(f"busybox wget http://office.test:{service.port}/",))
        [result] = prepare(sandbox, TREE, environment).results
    assert f"did not connect to office.test:{service.port}: it is on this machine" in result.output


def test_with_the_network_off_setup_reaches_not_even_its_index(bubblewrap, monkeypatch):
    with serve() as index:
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{index.port}/")
        sandbox = replace(bubblewrap, network=Network(enabled=False))
        assert not prepare(sandbox, TREE, Environment(setup=("busybox wget $PIP_INDEX_URL",))).ok
    assert index.seen == []


def test_postgresql_runs_as_a_service(cache):
    services = "initdb -N -A trust -D /tmp/db && pg_ctl -w -D /tmp/db start && createdb darner"
    sandbox = open_sandbox(cache, backend="bubblewrap")
    ask = "psql -Atc 'select 6 * 7'"
    results = run(sandbox, TREE, Environment(), ask, f"{ask} -h localhost", services=services)
    assert [result.output for result in results] == ["42\n"] * 2
