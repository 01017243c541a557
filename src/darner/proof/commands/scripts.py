"""Takes the lint steps out of a package's test script, so that each fails on its own."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from fnmatch import fnmatchcase

from darner.proof.commands.folder import Folder
from darner.proof.commands.node_project import NodeProject
from darner.proof.commands.shell import (
    chain,
    in_folder,
    leading_folder,
    program_words,
    simple_commands,
    words,
)
from darner.records.resource import Resource
from darner.records.tree import Tree

_MOST_CALLS = 100
_LAUNCHER = re.compile(r"(?:npx|(?:npm|pnpm|yarn) exec|pnpm|yarn)(?: run)?(?: -\S*)* ")
_LINTER = re.compile(
    r"(?:eslint|tslint|jshint|jslint|jscs|(?:semi|ts-)?standard|xo|oxlint|biome|stylelint|eclint"
    r"|editorconfig-checker|markdownlint\S*|remark|evalmd|cspell|knip|depcheck|publint|attw|tsd"
    r"|lockfile-lint|(?:next|ng|gts) lint|prettier(?!.* (?:--write|-w)\b)"
    r"|(?:vue-)?tsc(?=.* --noEmit\b))(?: |@|$)"
)
_NETWORK = re.compile(
    r"(?:(?:npm(?:@\S+)? )?(?:audit|outdated)|aud|audit-ci|better-npm-audit|snyk|nsp|retire"
    r"|codecov|coveralls)(?: |@|$)"
)
_NEUTRAL = re.compile(r"(?:echo|true|exit|cat|(?:nyc|c8) report)(?: |$)")
_LINT_SCRIPT = re.compile(r"(?:pre|post|test:)?lint(?:[:-].*)?")
_QUIET = r"(?:(?:-s|--silent|--if-present) +)*"
_CALL = re.compile(
    r"(?P<before>(?:(?:cross-env|env) +|\w+=[^\s'\"]* +)*)(?P<manager>npm|pnpm|yarn) +"
    rf"{_QUIET}(?P<run>run(?:-script)? +{_QUIET})?(?P<name>[\w:.-]+)(?P<after> .*)?"
)
_RUN_ALL = ("run-s", "run-p", "npm-run-all")
_RUN_ALL_OPTIONS = {"-s", "-p", "-l", "-n", "--silent", "--serial", "--sequential", "--parallel"}


class _Kind(Enum):
    TEST = auto()
    """Tests, and whatever else is not known to be safe to move, such as a build."""
    LINT = auto()
    NETWORK = auto()


@dataclass(frozen=True)
class _Step:
    kind: _Kind
    command: str


def split_checks(resource: Resource, tree: Tree) -> Resource:
    """Lint steps of the test commands' scripts move to `lint`; those that need a network go."""
    tests: list[str] = []
    lints = list(resource.lint)
    for command in resource.test:
        test, lint = _split(command, Folder(tree, resource.root))
        tests += test
        lints += [step for step in lint if _plain(step) not in map(_plain, lints)]
    return replace(resource, test=tuple(tests), lint=tuple(lints))


def _plain(command: str) -> list[str]:
    return [word for word in words(command) if word not in ("run", "-s", "--silent")]


def _split(command: str, folder: Folder) -> tuple[list[str], list[str]]:
    way, steps = leading_folder(command)
    if not any(map(_CALL.fullmatch, steps)) or _keeps_state(steps):
        return [command], []
    scripts = _Scripts(NodeProject(folder.enter(way)))
    found = [part for step in steps for part in scripts.expand(step) or [_Step(_Kind.TEST, step)]]
    if all(step.kind is _Kind.TEST for step in found):
        return [command], []
    test = " && ".join(step.command for step in found if step.kind is _Kind.TEST)
    lints = [in_folder(way, step.command) for step in found if step.kind is _Kind.LINT]
    return [in_folder(way, test)] if test else [], lints


def _keeps_state(steps: Iterable[str]) -> bool:
    """Whether a step changes the shell for those after it."""
    return any(re.match(r"(?:cd|export|source|\.|set) ", step) for step in steps)


def _kind_of(step: str) -> _Kind:
    kinds = set()
    for part in simple_commands(step):
        line = " ".join(program_words(part))
        line = line[launcher.end() :] if (launcher := _LAUNCHER.match(line)) else line
        if _NETWORK.match(line):
            kinds.add(_Kind.NETWORK)
        elif not _NEUTRAL.match(line):
            kinds.add(_Kind.LINT if _LINTER.match(line) else _Kind.TEST)
    return kinds.pop() if len(kinds) == 1 else _Kind.TEST


class _Scripts:
    def __init__(self, project: NodeProject) -> None:
        self._project = project
        self._calls_left = _MOST_CALLS

    def expand(self, step: str) -> list[_Step]:
        """The steps behind a call of a script. A call whose steps are all of a kind stays whole."""
        call = _CALL.fullmatch(step)
        if not call or len(simple_commands(step)) > 1 or self._calls_left <= 0:
            return []
        name = "test" if call["name"] == "t" else call["name"]
        arguments = re.sub(r"^ +--(?= |$)", "", call["after"] or "")
        if call["manager"] == "npm" and arguments == call["after"]:
            # Without `--` they are npm's own options, and some choose another package.
            if set(words(arguments)) - {"-s", "--silent", "--if-present"}:
                return []
            arguments = ""
        is_builtin = call["manager"] == "npm" and not call["run"] and name != "test"
        if is_builtin or name not in self._project.scripts:
            return []
        self._calls_left -= 1
        steps = self._run(name, arguments)
        kinds = {found.kind for found in steps}
        if _LINT_SCRIPT.fullmatch(name) and _Kind.NETWORK not in kinds:
            kinds = {_Kind.LINT}
        if len(kinds) <= 1:
            return [_Step(next(iter(kinds), _Kind.TEST), step)]
        return [replace(found, command=call["before"] + found.command) for found in steps]

    def _run(self, name: str, arguments: str) -> list[_Step]:
        scripts = self._project.scripts
        # Yarn 2 dropped pre and post scripts.
        hooks = ("",) if self._project.manager.is_berry else ("pre", "", "post")
        lines = [scripts.get(hook + name, "") + ("" if hook else arguments) for hook in hooks]
        return [step for line in lines for step in self._steps(line)]

    def _steps(self, script: str) -> list[_Step]:
        steps = chain(script)
        if _keeps_state(steps):
            steps = [script]
        found = []
        for step in (call for each in steps for call in self._each_of_run_all(each)):
            command = f"({step})" if len(simple_commands(step)) > 1 else step
            alone = _Step(_kind_of(step), self._project.outside_script(command))
            found += self.expand(step) or [alone]
        return found

    def _each_of_run_all(self, step: str) -> list[str]:
        program, *arguments = words(step) or [""]
        patterns = [word for word in arguments if word not in _RUN_ALL_OPTIONS]
        if program not in _RUN_ALL or not all(re.fullmatch(r"\w[\w:.*-]*", p) for p in patterns):
            return [step]
        names = [
            name
            for pattern in patterns
            for name in self._project.scripts
            # One star stops at a colon.
            if fnmatchcase(name, pattern)
            and ("**" in pattern or name.count(":") == pattern.count(":"))
        ]
        calls = [f"{self._project.manager.name} run {shlex.quote(name)}" for name in names]
        return calls or [step]
