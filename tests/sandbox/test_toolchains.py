import os
import sys
from pathlib import Path

import pytest

from darner.records.tree import MemoryTree
from darner.sandbox import toolchains
from darner.sandbox.interface import Environment, Runtime, ToolMissing
from darner.sandbox.toolchains import find_tools
from tests.kit.repos import write_files
from tests.kit.sandboxes import run


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir(mode=0o700)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.delenv("NVM_DIR", raising=False)
    return folder


def install_node(prefix, version):
    """A stand-in that answers as Node does when asked for its place and version."""
    write_files(prefix, {"bin/node": f'#!/bin/sh\necho "$0"; echo v{version}\n', "etc/npmrc": "x"})
    for path in (prefix / "bin", prefix / "bin/node"):
        path.chmod(0o755)
    return prefix / "bin"


def test_a_toolchain_under_home_works_and_shows_nothing_else_of_it(home, bubblewrap):
    for version in ("97.1.0", "97.10.0", "98.0.0"):
        install_node(home / f".nvm/versions/node/v{version}", version)
    environment = Environment(runtimes=(Runtime("node", "97"),))
    look = "node | tail -1; cd $(dirname $(command -v node)); ls -A .. ../.."
    [result] = run(bubblewrap, MemoryTree({}), environment, look)
    assert result.output.split() == ["v97.10.0", "..:", "bin", "../..:", "v97.10.0"]


def test_a_shim_is_followed_and_asked_again_when_its_version_file_changes(home, monkeypatch):
    old, new = install_node(home / "old", "97.0.0"), install_node(home / "new", "98.0.0")
    shim = '#!/bin/sh\necho >>"$HOME/asked"; exec "$(cat "$HOME/.tool-versions")/node"\n'
    write_files(home, {"shims/node": shim, ".tool-versions": str(old)})
    (home / "shims/node").chmod(0o755)
    os.utime(home / ".tool-versions", (0, 0))
    monkeypatch.setenv("PATH", f"{home}/shims:{os.environ['PATH']}")

    def chosen():
        return [mount.source for mount in find_tools([Runtime("node")], home / "answers").mounts]

    assert [chosen(), chosen()] == [[old], [old]]
    assert (home / "asked").read_text() == "\n"
    write_files(home, {".tool-versions": str(new)})
    assert chosen() == [new]


def test_the_active_virtualenv_is_passed_over(tmp_path, monkeypatch):
    write_files(
        tmp_path, {"venv/pyvenv.cfg": "", "venv/bin/python3": f"#!/bin/sh\n: >{tmp_path}/ran"}
    )
    (tmp_path / "venv/bin/python3").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/venv/bin:{Path(sys.base_prefix, 'bin')}")
    tools = find_tools([Runtime("python")], tmp_path / "answers")
    assert tools.python.endswith(str(Path(sys.executable).resolve()))
    assert not (tmp_path / "ran").exists()


def test_a_runtime_that_would_expose_home_counts_as_missing(home, monkeypatch):
    monkeypatch.setenv("PATH", str(install_node(home, "97.0.0")))
    monkeypatch.setattr(toolchains, "SYSTEM_PATH", ())
    with pytest.raises(ToolMissing, match="need node"):
        find_tools([Runtime("node")], home / "answers")
