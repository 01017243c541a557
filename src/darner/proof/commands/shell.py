"""Just enough of the shell's grammar to take a command apart."""

import re
import shlex
from collections.abc import Iterator
from itertools import dropwhile

_TOKEN = re.compile(
    r"""\\.|'[^']*'?|"(?>(?:\\.|[^"\\])*)"?|`[^`]*`?|\d?>&|&>|&&|\|\||[;|&\n(){}]""", re.S
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_OPERATORS = ("&&", "||", ";", "|", "&", "\n")


def _operators(command: str) -> Iterator[re.Match[str]]:
    """Those outside quotes and brackets."""
    depth = 0
    for token in _TOKEN.finditer(command):
        depth += (token[0] in ("(", "{")) - (token[0] in (")", "}"))
        if depth == 0 and token[0] in _OPERATORS:
            yield token


def _cut(command: str, operators: list[re.Match[str]]) -> list[str]:
    starts = [0, *(operator.end() for operator in operators)]
    ends = [*(operator.start() for operator in operators), len(command)]
    pieces = (command[start:end].strip() for start, end in zip(starts, ends, strict=True))
    return [piece for piece in pieces if piece]


def simple_commands(command: str) -> list[str]:
    """The pieces between operators of any kind."""
    return _cut(command, list(_operators(command)))


def chain(command: str) -> list[str]:
    """The steps of `a && b | c && d`. With `;`, `||` or `&`, a step's meaning hangs on its
    neighbours, so the command is one step."""
    command = command.strip()
    operators = [operator for operator in _operators(command) if operator[0] != "|"]
    return _cut(command, operators if all(found[0] == "&&" for found in operators) else [])


def words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return []


def program_words(command: str) -> list[str]:
    """The program's name and its arguments, without the variables set in front."""
    found = list(dropwhile(_sets_variable, words(command)))
    return [found[0].rpartition("/")[2], *found[1:]] if found else []


def _sets_variable(word: str) -> bool:
    return word in ("env", "cross-env") or bool(_ASSIGNMENT.match(word))


def in_folder(way: str, command: str) -> str:
    if way == ".":
        return command
    target = shlex.quote("./" + way if way.startswith("-") else way)
    is_chain = len(chain(command)) == len(simple_commands(command))
    return f"cd {target} && {command}" if is_chain else f"cd {target} && (\n{command}\n)"


def leading_folder(command: str) -> tuple[str, list[str]]:
    """The folder of a command that starts with `cd FOLDER &&`, or ".", and the other steps."""
    steps = chain(command)
    if len(steps) > 1 and len(first := words(steps[0])) == 2 and first[0] == "cd":
        return first[1], steps[1:]
    return ".", steps
