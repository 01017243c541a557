"""A fix's pull request title and commit subject, in the form that the repository asks for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from darner.policy.files.paths import folder_names, name_of
from darner.policy.patches.fixture_lines import looks_random
from darner.policy.wording.conventions import title_checks
from darner.policy.wording.masking import holds_number, masked
from darner.policy.wording.posted_text import title_text
from darner.policy.wording.title_check import TitleCheck
from darner.records.holds import Hold, HoldCode
from darner.records.patch import Patch
from darner.records.task import Kind
from darner.records.tree import Tree
from darner.redaction.redactor import Redactor

DEFAULT_LIMIT = 100
_FORGE_LIMIT = 255
# A squash merge adds the pull request's number to the title.
_NUMBER_ROOM = len(" (#99999)")
_SHORTEST_SUBJECT = len("fix a crash")
_FALLBACK = "apply a darner fix"

_FIX_TYPES = ("fix", "bugfix", "bug-fix", "bug", "fixes", "fixed", "hotfix", "patch")
_PROBLEMS = {"error": "an error", "build": "a failed build", "finding": "a finding"}
_SAYS_FIX = re.compile(r"(?:(?:bug|hot)?fix(?:e[sd])?(?:\([^)]*\))?!?(?::\s*|\s+|$))+", re.I)
_PRIVATE_SCOPE = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_/ -]*")
_PUBLIC_SCOPE = re.compile(r"[a-z0-9-]{1,24}")
_LAYOUT_FOLDERS = {"src", "lib", "libs", "app", "apps", "packages", "services", "pkg", "internal"}


@dataclass(frozen=True)
class PublicIssue:
    """All that a public title may say. `resource` reads like `function checkout`."""

    error_type: str = ""
    resource: str = ""
    id: str = ""
    kind: Kind = "error"
    # A change that someone asked for, which mends no defect.
    requested: bool = False


@dataclass(frozen=True)
class Title:
    """With a `hold`, the text is only the closest title, for a person to edit.

    `unsatisfiable` says that no title could meet the convention. Without it, a hold means
    only that a public title may not carry the scope.
    """

    text: str
    hold: Hold | None = None
    unsatisfiable: bool = False


def fix_title(
    summary: str,
    patch: Patch,
    tree: Tree,
    *,
    redactor: Redactor | None = None,
    public: PublicIssue | None = None,
    may_merge: bool = False,
) -> Title:
    """A `public` title never uses the summary. One that darner `may_merge` always has a type."""
    checks = title_checks(tree, patch.paths) or ([TitleCheck()] if may_merge else [])
    limits = [check.max_length for check in checks if check.max_length]
    limit = min(*limits or [DEFAULT_LIMIT], _FORGE_LIMIT)
    header = _Header(checks, patch.paths, limit - _NUMBER_ROOM, redactor, is_public=bool(public))
    conventional = bool(checks)
    if public:
        subjects = list(_public_subjects(public, conventional))
        source = f"{public.error_type} {public.resource}"
    else:
        subjects = [_private_subject(summary, patch, tree, conventional)]
        source = summary
    if redactor and (redactor.holds_secret(source) or redactor.holds_secret(subjects[0])):
        subjects = [_FALLBACK]
    titles = [title_text(header.text + subject) for subject in subjects]
    room = limit - _NUMBER_ROOM if header.has_room else limit
    text = next((title for title in titles if len(title) <= room), None)
    hold = Hold(HoldCode.COMMIT_CONVENTION, (), header.problem) if header.problem else None
    return Title(text or _cut(titles[-1], room, len(header.text)), hold, header.unsatisfiable)


class _Header:
    """The `type(scope): ` before the subject, and what keeps it from passing the checks."""

    def __init__(
        self,
        checks: Sequence[TitleCheck],
        paths: Sequence[str],
        room: int,
        redactor: Redactor | None,
        is_public: bool,
    ) -> None:
        kind = _fix_type(checks)
        spare = room - len(f"{kind or 'fix'}: ") - _SHORTEST_SUBJECT
        needs_scope = any(check.needs_scope for check in checks)
        scopes = [
            scope
            for scope in (_scopes(checks, paths) if needs_scope else ())
            if len(scope) + 2 <= spare and not (redactor and redactor.holds_secret(scope))
        ]
        usable = [scope for scope in scopes if not is_public or _is_public_scope(scope, checks)]
        scope = f"({usable[0]})" if usable else ""
        self.text = f"{kind or 'fix'}{scope}: " if checks else ""
        self.has_room = spare >= 0
        problems = {
            "The repository's commit types include none for a fix.": kind is None,
            "The repository's limit on a header leaves no room for a subject.": spare < 0,
            "The repository requires a scope, and none fits.": needs_scope and not scopes,
            "The repository requires a scope, and a public title carries only one that a check "
            "lists by name.": needs_scope and not usable,
        }
        self.problem = next((problem for problem, applies in problems.items() if applies), "")
        self.unsatisfiable = kind is None or spare < 0 or (needs_scope and not scopes)


def _fix_type(checks: Sequence[TitleCheck]) -> str | None:
    listed = [name for check in checks for name in check.types]
    spellings = (
        spelling
        for kind in _FIX_TYPES
        for spelling in (kind, *(name for name in listed if name.lower() == kind))
    )
    return next((kind for kind in spellings if all(c.allows_type(kind) for c in checks)), None)


def _scopes(checks: Sequence[TitleCheck], paths: Sequence[str]) -> list[str]:
    """The allowed scopes, best first: those that a changed path names, then those listed."""
    listed = [scope for check in checks for scope in check.scopes]
    folders = [folder for path in paths for folder in folder_names(path)]
    parts = list(dict.fromkeys([*folders, *(name_of(path).partition(".")[0] for path in paths)]))
    named = "/" + "/".join([*parts, *paths]).lower() + "/"
    candidates = [
        *(scope for scope in listed if f"/{scope.lower()}/" in named),
        *(part for part in parts if part not in _LAYOUT_FOLDERS),
        *listed,
        *parts,
    ]
    # The pattern leaves out links.
    return [
        scope
        for scope in dict.fromkeys(candidates)
        if _PRIVATE_SCOPE.fullmatch(scope)
        and not (holds_number(scope) or looks_random(scope))
        and all(check.allows_scope(scope) for check in checks)
    ]


def _is_public_scope(scope: str, checks: Sequence[TitleCheck]) -> bool:
    """A folder can be named after a customer, so a check must list the scope by name."""
    return bool(_PUBLIC_SCOPE.fullmatch(scope)) and any(scope in check.scopes for check in checks)


def _private_subject(summary: str, patch: Patch, tree: Tree, conventional: bool) -> str:
    subject = masked(" ".join(summary[: 4 * _FORGE_LIMIT].split()), tree, patch.paths)
    if conventional:
        says_fix = _SAYS_FIX.match(subject := subject.rstrip(". "))
        subject = _in_lowercase(subject[says_fix.end() if says_fix else 0 :])
    return subject if title_text(subject) else _FALLBACK


def _in_lowercase(subject: str) -> str:
    """A name such as TypeError or API keeps its capitals, behind an article."""
    word = re.split(r"[^\w]", subject, maxsplit=1)[0]
    if word[:1].isupper() and any(map(str.isupper, word[1:])):
        return f"the {subject}"
    return subject[:1].lower() + subject[1:]


def _public_subjects(issue: PublicIssue, conventional: bool) -> Iterator[str]:
    """Longest first: the resource is left out, then the id, and neither is cut."""
    # A sender chooses the event's type, so only something like a class name is repeated.
    error = issue.error_type if re.fullmatch(r"[A-Za-z_][\w.:]{0,59}", issue.error_type) else ""
    verb, what = "fix", _PROBLEMS.get(issue.kind, "a reported problem")
    if issue.requested:
        verb, what = "make", "a requested change"
    noun = what.partition(" ")[2]
    lead = f"the {error or noun}" if conventional else f"darner: {verb} {error or what}"
    resource = f" in {issue.resource}" if issue.resource else ""
    number = f" (issue {issue.id[:8]})" if issue.id else ""
    yield from (lead + resource + number, lead + number, lead)


def _cut(title: str, room: int, header_length: int) -> str:
    """Ends after the last whole word that fits, or inside the first when none does."""
    space = title.rfind(" ", header_length + 1, room)
    return title[: space if space > 0 else room - 1].rstrip(" ,;:.-") + "\u2026"
