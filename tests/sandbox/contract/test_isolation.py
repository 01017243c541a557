from dataclasses import replace
from uuid import uuid4

from darner.records.patch import Patch
from darner.records.tree import MemoryTree, Mode
from tests.kit.sandboxes import prepare, run
from tests.sandbox.servers import serve

TREE = MemoryTree({"a.txt": "a\n"})


def test_a_job_cannot_reach_a_server_on_the_hosts_loopback(sandbox, plain):
    with serve() as server:
        fetch = f"busybox wget -q -O- http://127.0.0.1:{server.port}/"
        fetched, devices = run(sandbox, TREE, plain, fetch, "cat /proc/net/route")
    assert "refused" in fetched.output
    assert server.seen == []
    assert len(devices.output.splitlines()) <= 1


def test_neither_setup_nor_a_job_sees_the_environment_or_home(cold, plain, tmp_path, monkeypatch):
    secret, planted = uuid4().hex, tmp_path / "home" / "secret"
    planted.parent.mkdir()
    planted.write_text(secret)
    monkeypatch.setenv("PLANTED", secret)
    monkeypatch.setenv("HTTPS_PROXY", f"http://me:{secret}@proxy.test")
    look = f"env; cat /proc/[0-9]*/environ {planted}; ls {cold.cache.folder} ~/../* /root; true"
    environment = replace(plain, setup=(f"({look}) >/env/seen 2>&1",))
    [result] = run(cold, TREE, environment, f"cat /env/seen; {look}")
    assert result.output.count("CI=true") >= 2
    assert secret not in result.output
    assert "environments" not in result.output


def test_a_job_writes_nowhere_but_in_its_copy(sandbox, plain, tmp_path):
    places = f"{tmp_path}/out /out /env/out /env/bin/out /bin/out /etc/passwd /darner/out"
    write = f"for place in {places}; do touch $place 2>/dev/null && echo $place; done"
    kernel = "test -w /proc/sys/kernel/core_pattern; echo $?; grep CapEff /proc/self/status"
    written, rights = run(sandbox, TREE, plain, write, kernel)
    assert written.output == ""
    assert rights.output.split() == ["1", "CapEff:", "0" * 16]
    assert list(tmp_path.iterdir()) == []


def test_a_patch_never_writes_through_a_link(cold, plain, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "kept").write_text("kept")
    tree = MemoryTree({"a.txt": "a\n", "tracked": str(outside)}, {"tracked": Mode.SYMLINK})
    traps = f"""ln -s {outside} folder; ln -s {outside}/kept file; ln -s a.txt inner
        ln -s {outside} /env/out; mkfifo pipe; mkdir -p locked/in; chmod 0 locked/in locked /env"""
    environment = replace(plain, setup=(traps,))
    names = ["folder/kept", "tracked/kept", "file", "inner", "pipe", "locked/in/x"]
    patch = Patch.over(tree, dict.fromkeys(names, "new\n"))
    [result] = run(cold, tree, environment, f"cat a.txt {' '.join(names)}", patch=patch)
    assert result.output == "a\n" + "new\n" * len(names)
    assert [(path.name, path.read_text()) for path in outside.iterdir()] == [("kept", "kept")]


def test_a_failed_setup_leaves_nothing_however_it_locked_its_folders(cold, plain):
    lock = "mkdir -p a/b ~/c/d; chmod 0 a/b a ~/c; exit 5"
    prepared = prepare(cold, TREE, replace(plain, setup=("echo one", lock, "echo never")))
    assert [result.exit_code for result in prepared.results] == [0, 5]
    assert not prepared.ok
    assert [*cold.cache.folder.glob("environments/*"), *cold.cache.folder.glob("scratch/*")] == []
