"""The manual keeps up with the product."""

import re
import runpy
from pathlib import Path

import pytest
from typer.main import get_command

from darner.cli.app import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
QUOTED = re.compile(r"`darner ([a-z][^`|{\n]*)`")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_page_of_codes_is_as_its_script_writes_it():
    script = runpy.run_path(str(ROOT / "scripts" / "write_codes.py"))
    assert script["PAGE"].read_text() == script["page"](), "run scripts/write_codes.py"


def test_the_readme_lists_every_page():
    listed = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in listed] == []


@each_page
def test_each_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.fixture(scope="module")
def commands():
    return get_command(app)


def check_command(line, command):
    words = line.split()
    while words and hasattr(command, "commands") and re.fullmatch("[a-z][a-z-]*", words[0]):
        assert words[0] in command.commands, line
        command = command.commands[words.pop(0)]
    known = {name for one in command.params for name in (*one.opts, *one.secondary_opts)}
    assert set(re.findall(r"(?<!\S)--[a-z][\w-]*", line)) <= known | {"--help"}, line


@each_page
def test_each_command_that_is_shown_exists_with_its_options(page, commands):
    text = page.read_text()
    blocks = "\n".join(re.findall(r"```(?:sh|console)\n(.*?)```", text, re.DOTALL))
    lines = re.findall(r"(?:^|\| )darner ([^|#&>\n]+)", blocks.replace("\\\n", " "), re.MULTILINE)
    for line in (*lines, *QUOTED.findall(text)):
        check_command(line, commands)


def test_each_command_that_a_message_names_exists(commands):
    sources = [file for kind in ("py", "html", "md") for file in ROOT.glob(f"src/**/*.{kind}")]
    lines = {line for file in sources for line in QUOTED.findall(file.read_text())}
    assert len(lines) > 50
    for line in sorted(lines):
        check_command(line, commands)
