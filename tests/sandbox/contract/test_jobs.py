from dataclasses import replace

import pytest

from darner.records.patch import Change, Patch
from darner.records.tree import MemoryTree, Mode
from darner.sandbox.interface import Runtime, ServicesFailed
from tests.kit.sandboxes import run

TREE = MemoryTree(
    {
        "api/app.py": "VALUE = 1\n",
        "api/run.sh": "#!/bin/sh\necho ran\n",
        "api/link": "app.py",
        "old/only.txt": "old\n",
        "becomes a folder": "file\n",
    },
    {"api/run.sh": Mode.EXECUTABLE, "api/link": Mode.SYMLINK},
)


def outputs(results):
    return [result.output.strip() for result in results]


def test_commands_run_in_turn_in_one_copy_as_an_ordinary_user(sandbox, plain):
    environment = replace(plain, root="api", variables={"A": "it's $A", "B": "environment"})
    expected = {
        "echo out; echo err >&2; touch made; exit 3": "out\nerr",
        "pwd; ls made; ./run.sh; readlink link": "/work/api\nmade\nran\napp.py",
        'echo "$A|$B|$CI|$NO_COLOR|$LANG"': "it's $A|job|true|1|C.UTF-8",
        "id -un; [ $(id -u) != 0 ] && touch ~/a /tmp/a /dev/shm/a && echo ok": "darner\nok",
        "cat /darner/in/note; grep -c '127.0.0.1 localhost' /etc/hosts": "hi 1",
        "echo $PATH | cut -d: -f1,2": "/work/api/node_modules/.bin:/work/node_modules/.bin",
        "cat; printf 'caf\\303\\251 \\377'": "café \ufffd",
        "git log --oneline | wc -l; git status --short": "1\n?? made",
        "trap 'kill 0' EXIT; if": None,
        "echo still here": "still here",
    }
    job = {"variables": {"B": "job"}, "files": {"in/note": b"hi "}}
    results = run(sandbox, TREE, environment, *expected, **job)
    for result in results:
        assert expected[result.command] in (None, result.output.strip())
    assert [result.command for result in results] == list(expected)
    assert results[0].exit_code == 3
    assert results[-1].exit_code == 0


def test_a_patch_is_laid_over_the_tree_for_one_job_only(sandbox, plain):
    files = {"api/app.py": "VALUE = 2\n", "old/only.txt": None, "becomes a folder": None}
    patch = Patch.of(
        [
            *Patch.over(TREE, {**files, "becomes a folder/it's $new": "new\n"}),
            Change("api/link", b"app.py", b"#!/bin/sh\necho no link\n", Mode.EXECUTABLE),
        ]
    )
    look = "cat api/app.py becomes*/*; api/link; ls; echo scribble >>api/app.py"
    [patched] = run(sandbox, TREE, plain, look, patch=patch)
    assert patched.output == "VALUE = 2\nnew\nno link\napi\nbecomes a folder\n"
    assert outputs(run(sandbox, TREE, plain, "cat api/app.py old/*")) == ["VALUE = 1\nold"]


def test_a_folder_of_the_tree_can_be_renamed(sandbox, plain):
    rename = """perl -e 'rename("old", "new") or die $!' && cat new/only.txt"""
    assert outputs(run(sandbox, TREE, plain, rename)) == ["old"]


def test_only_plain_files_within_the_bound_come_back_as_reports(sandbox, plain, tmp_path):
    (tmp_path / "secret").write_text("of the host")
    leave = f"""cd $DARNER_REPORTS; mkdir deep locked; printf '\\0\\377' >deep/a.xml; touch .empty
        ln -s {tmp_path}/secret link; ln -s / top; mkfifo pipe; truncate -s 1000G huge
        touch locked/x; chmod 0 locked"""
    first, second = run(sandbox, TREE, plain, leave, "ls -A $DARNER_REPORTS")
    assert first.reports == {"deep/a.xml": b"\0\xff", ".empty": b""}
    assert (second.output, second.reports) == ("", {})


def test_services_and_their_variables_live_for_the_job(sandbox, plain):
    services = """export PORT=8123 GREETING="it's\nup"
        busybox httpd -f -p 127.0.0.1:$PORT -h /work/old &
        while :; do echo noise; sleep 0.01; done &
        until busybox wget -q -O- http://127.0.0.1:$PORT/only.txt; do sleep 0.02; done"""
    fetch = 'sleep 0.05; echo "$GREETING"; busybox wget -q -O- http://localhost:$PORT/only.txt'
    results = run(sandbox, TREE, plain, fetch, fetch, services=services)
    assert outputs(results) == ["it's\nup\nold"] * 2


def test_failed_services_end_the_job_with_their_output(sandbox, plain):
    with pytest.raises(ServicesFailed, match=r"exited with 4: no database$"):
        run(sandbox, TREE, plain, "true", services="echo no database; exit 4")


def test_python_gets_a_fresh_virtualenv(sandbox, plain):
    environment = replace(plain, setup=("true",), runtimes=(Runtime("python"),))
    look = "import importlib.util as u, sys; print(sys.prefix, *map(u.find_spec, sys.argv[1:]))"
    [result] = run(
        sandbox,
        TREE,
        environment,
        f"python -c '{look}' pytest darner; command -v pip; "
        "echo $VIRTUAL_ENV $UV_PROJECT_ENVIRONMENT",
    )
    assert result.output == "/env/venv None None\n/env/venv/bin/pip\n/env/venv /env/venv\n"
