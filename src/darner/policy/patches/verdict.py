"""Every rule on a patch, applied at once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from darner.policy.files.globs import matching
from darner.policy.files.tested_code import needs_test
from darner.policy.patches.changed_tests import changed_tests, deletes_test_file
from darner.policy.patches.credentials import credential_lines
from darner.policy.patches.infrastructure import infrastructure_kind
from darner.policy.patches.moves import follow_moves
from darner.policy.patches.personal_data import new_emails
from darner.policy.patches.risky_change import risky_change
from darner.policy.patches.rules import PatchRules
from darner.policy.patches.sensitive_paths import CONFIGURATION, sensitive_kind
from darner.policy.patches.violations import violations
from darner.records.excerpts import some_of
from darner.records.holds import Hold, HoldCode, Violation
from darner.records.patch import Patch
from darner.records.skips import SkipCode
from darner.records.tree import Tree
from darner.redaction.redactor import Redactor


class Line(NamedTuple):
    path: str
    line: int


@dataclass(frozen=True)
class PatchVerdict:
    """A hold keeps a fix from merging by itself. A violation or `skipped` keeps it from opening."""

    holds: tuple[Hold, ...] = ()
    violations: tuple[Violation, ...] = ()
    skipped: SkipCode | None = None
    credential_lines: tuple[Line, ...] = ()
    personal_data_lines: tuple[Line, ...] = ()
    changed_tests: tuple[str, ...] = ()
    needs_test: bool = False
    deletes_test_file: bool = False


def judge_patch(
    patch: Patch, tree: Tree, rules: PatchRules, redactor: Redactor, *, event_text: str = ""
) -> PatchVerdict:
    """`tree` is the one before the patch. `event_text` is what the run read of the issue."""
    if not patch:
        return PatchVerdict(skipped=SkipCode.NO_PATCH)
    edits = follow_moves(patch)
    holds = (
        *human_review_holds(patch.paths, rules.human_review_paths),
        *_path_holds(patch, tree),
        risky_change(patch, tree),
    )
    emails = new_emails(edits, tree) if rules.public else []
    tested = needs_test(patch, tree)
    credentials = credential_lines(edits, tree, redactor, event_text)
    skipped = SkipCode.POSSIBLE_PERSONAL_DATA if emails else None
    return PatchVerdict(
        holds=tuple(hold for hold in holds if hold),
        violations=tuple(violations(patch, rules)),
        skipped=SkipCode.POSSIBLE_CREDENTIAL if credentials else skipped,
        credential_lines=_lines(credentials),
        personal_data_lines=_lines(emails),
        changed_tests=tuple(changed_tests(patch, tree)),
        needs_test=tested,
        deletes_test_file=deletes_test_file(patch, tree),
    )


def _lines(places: Iterable[tuple[str, int]]) -> tuple[Line, ...]:
    return tuple(map(Line._make, places))


def human_review_holds(changed: Sequence[str], globs: Sequence[str]) -> Iterator[Hold]:
    for glob in globs:
        if paths := matching(glob, changed):
            question = f"Changes {some_of(paths, 3)}: {glob} is kept for human review."
            yield Hold(HoldCode.PATH, paths, question)


def _path_holds(patch: Patch, tree: Tree) -> Iterator[Hold]:
    """One hold for each kind of file."""
    changed = set(patch.paths)
    found: dict[tuple[HoldCode, str], list[str]] = {}
    for change in patch:
        if infrastructure := infrastructure_kind(change, tree, changed):
            found.setdefault((HoldCode.PATH, infrastructure), []).append(change.path)
        sensitive = sensitive_kind(change, tree)
        if sensitive and not (infrastructure and sensitive == CONFIGURATION):
            found.setdefault((HoldCode.SENSITIVE_PATH, sensitive), []).append(change.path)
    for (code, kind), paths in sorted(found.items()):
        yield Hold(code, tuple(paths), f"Changes {some_of(paths, 3)}: {kind}.")
