import pytest

from darner.records.problem import Problem
from darner.sandbox import bubblewrap
from darner.sandbox.choice import open_sandbox


def test_bubblewrap_comes_first_unless_an_image_is_needed(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    assert open_sandbox(tmp_path).name == "bubblewrap"
    assert open_sandbox(tmp_path, needs_image=True).name == "podman"


def test_with_nothing_installed_the_remedy_is_to_install_bubblewrap(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Problem, match=r"No sandbox works here.*apt install bubblewrap"):
        open_sandbox(tmp_path)


@pytest.mark.parametrize(("switch", "remedy"), [("1\n", "AppArmor"), ("0\n", "user namespaces")])
def test_a_bubblewrap_that_cannot_start_is_explained(tmp_path, monkeypatch, switch, remedy):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'uid map: Permission denied' >&2; exit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    (tmp_path / "switch").write_text(switch)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(bubblewrap, "_APPARMOR_SWITCH", tmp_path / "switch")
    with pytest.raises(Problem) as raised:
        open_sandbox(tmp_path)
    assert "uid map: Permission denied" in raised.value.cause
    assert remedy in raised.value.remedy
