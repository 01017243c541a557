import subprocess
import sys

from tests.kit.command import darner

LIST_MODULES = """
import atexit, sys
from darner.cli.app import main
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
main()
"""


def loaded_by(*arguments):
    command = [sys.executable, "-c", LIST_MODULES, *arguments]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())


def test_help_imports_nothing_heavy():
    loaded = loaded_by("--help")
    assert "darner.cli.service.work.issues" in loaded
    assert not {"asyncio", "httpx", "jinja2", "msgspec", "pydantic", "rich", "yaml"} & loaded


def test_a_command_imports_no_other():
    loaded = loaded_by("issues", "--help")
    assert "darner.cli.service.work.issues" in loaded
    assert not {"darner.cli.local", "darner.cli.processes", "darner.cli.service.setup"} & loaded


def test_a_mistyped_command_gets_a_suggestion():
    done = darner("isues")
    assert (done.code, "Did you mean 'issues'?" in done.err) == (2, True)
