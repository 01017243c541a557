import subprocess
from base64 import b64encode
from dataclasses import replace
from uuid import uuid4

from darner.records.tree import MemoryTree
from tests.kit.sandboxes import prepare, run
from tests.sandbox.servers import resolver, serve

FILES = {
    "lock": "1",
    "version.py": "0\n",
    "app.py": "A = 1\n",
    "gone/x.py": "",
    "package.json": "{}",
}
TREE = MemoryTree(FILES)


def test_what_setup_left_lies_between_a_newer_tree_and_the_patch(cold, plain):
    setup = (
        "git describe --tags >version.py; echo built >app.py; rm package.json",
        "git checkout package.json; mkdir -p node_modules/.bin __pycache__ gone/__pycache__",
        "echo echo tool >node_modules/.bin/tool; echo echo global >/env/bin/global",
        "chmod +x node_modules/.bin/tool /env/bin/global",
        "touch __pycache__/app.cpython-311.pyc __pycache__/version.cpython-311.pyc",
        "touch gone/__pycache__/x.cpython-311.pyc",
    )
    environment = replace(plain, setup=setup, inputs=("lock",), tag="v1.2")
    first = prepare(cold, TREE, environment)
    newer = MemoryTree(
        {**{p: c for p, c in FILES.items() if p != "gone/x.py"}, "app.py": "A = 2\n"}
    )
    again = prepare(cold, newer, replace(environment, tag="v1.3"))
    assert (first.ok, first.cached, again.cached, again.id) == (True, False, True, first.id)

    look = "cat version.py app.py package.json; tool; global; ls . __pycache__"
    [result] = run(cold, newer, environment, look)
    assert result.output.split() == [
        *("v1.2", "A", "=", "2", "{}tool", "global"),
        *(".:", "__pycache__", "app.py", "lock", "node_modules", "package.json", "version.py"),
        *("__pycache__:", "version.cpython-311.pyc"),
    ]


def test_setup_reaches_its_index_alone_and_the_password_stays_out(cold, plain, monkeypatch):
    password = uuid4().hex
    login = b64encode(f"me:{password}".encode()).decode()
    names = {"index.test": "127.0.0.1", "service.test": "127.0.0.1"}
    sandbox = replace(cold, resolver=resolver(names))
    with serve() as index, serve() as service:
        monkeypatch.setenv("PIP_INDEX_URL", f"http://me:{password}@index.test:{index.port}/")
        fetch = "busybox wget -q -O-"
        commands = (
            f"{fetch} $PIP_INDEX_URL; echo $PIP_INDEX_URL {login} | tee lockfile /env/kept",
            f"! {fetch} http://service.test:{service.port}/",
            f"! {fetch} http://127.0.0.1:{service.port}/",
            f"! {fetch} -Y off http://127.0.0.1:{service.port}/",
        )
        environment = replace(plain, setup=commands)
        prepared = prepare(sandbox, TREE, environment)
    said = [result.output for result in prepared.results]
    assert prepared.ok, said
    assert said[0] == f"hellohttp://me:{'*' * 32}@index.test:{index.port}/ {'*' * len(login)}\n"
    assert ["403" in said[1], "403" in said[2], "refused" in said[3]] == [True] * 3
    assert [headers["Authorization"] for _, headers in index.seen] == [f"Basic {login}"]
    assert service.seen == []

    [job] = run(sandbox, TREE, environment, "cat lockfile /env/kept; env; ls -A ~")
    assert job.output.count("index.test") == 2
    assert ".netrc" not in job.output
    search = ["grep", "-rlF", "-e", password, "-e", login, cold.cache.folder]
    assert subprocess.run(search).returncode == 1
