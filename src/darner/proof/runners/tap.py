"""Reads the Test Anything Protocol, for runners that no probe knows."""

import posixpath
import re
from dataclasses import dataclass, field
from textwrap import dedent

from darner.proof.runners.observation import Observation, Outcome, TestResult
from darner.records.tree import Tree

_POINT = re.compile(r"(not )?ok(?: (\d+))?(?: -)?(?: (.*))?")
_PLAN = re.compile(r"1\.\.(\d{1,9})(?: #.*)?")
_DIRECTIVE = re.compile(r"(?<!\\)# ?(skip|todo|time=)", re.IGNORECASE)
_DEEPEST = 16
_NAME_CHARS = 300


@dataclass
class _Point:
    depth: int
    name: str
    outcome: Outcome
    children: list["_Point"]
    details: list[str] = field(default_factory=list)


def read_tap(output: str, *, root: str, tree: Tree) -> Observation | None:
    """None unless the output declares itself, by a version line or a plan."""
    lines = output.replace("\r\n", "\n").split("\n")
    plans = [int(plan[1]) for line in lines if (plan := _PLAN.fullmatch(line))]
    if not plans and not any(line.startswith("TAP version 1") for line in lines):
        return None
    points = _points(lines)
    tests = []
    for point in points:
        # node-tap names each file's stream after the file.
        path = posixpath.normpath(posixpath.join(root, point.name))
        file = path if path in tree.paths else None
        if file and point.outcome is Outcome.FAILED and not point.children:
            point.outcome = Outcome.BROKEN
        tests += _results(point, file or point.name, file)
    bailed = any(line.lstrip().startswith("Bail out!") for line in lines)
    complete = bool(plans) and sum(plans) == len(points) and not bailed
    return Observation("tap", tuple(tests), (), False, output, complete)


def _points(lines: list[str]) -> list[_Point]:
    """Subtests are indented, and come before the point that sums them up."""
    points: list[_Point] = []
    block_end = None
    for line in lines:
        text = line.lstrip(" ")
        indent = len(line) - len(text)
        if block_end and (not text or indent >= len(block_end) - 3):
            if line == block_end:
                block_end = None
            else:
                points[-1].details.append(line)
        elif found := _POINT.fullmatch(text):
            block_end = None
            depth = min(indent // 4, _DEEPEST)
            children = []
            while points and points[-1].depth > depth:
                children.append(points.pop())
            points.append(_Point(depth, *_describe(found), children[::-1]))
        elif points and text == "---" and indent:
            block_end = " " * indent + "..."
        elif points and text.startswith("#") and not text.startswith("# Subtest"):
            points[-1].details.append(line)
    return points


def _describe(point: re.Match[str]) -> tuple[str, Outcome]:
    name, *directive = _DIRECTIVE.split(point[3] or "", maxsplit=1)
    outcome = Outcome.FAILED if point[1] else Outcome.PASSED
    if directive and directive[0].lower() != "time=":
        outcome = Outcome.SKIPPED
    return name.strip()[:_NAME_CHARS] or "unnamed", outcome


def _results(point: _Point, name: str, file: str | None) -> list[TestResult]:
    went_wrong = point.outcome in (Outcome.FAILED, Outcome.BROKEN)
    output = dedent("\n".join(point.details)) if went_wrong else ""
    inner = [
        result
        for child in point.children
        for result in _results(child, f"{name} > {child.name}", file)
    ]
    return [*inner, TestResult(name, file, point.outcome, output)]
