"""What a repository asks of commit subjects. Its files are read as text, and never run."""

import re
from collections.abc import Iterator, Sequence

from darner.policy.files.documents import first_document
from darner.policy.files.kinds import is_vendored
from darner.policy.files.manifests import value_at
from darner.policy.files.paths import folders_above
from darner.policy.wording.commitlint import commitlint_check
from darner.policy.wording.title_check import USUAL_TYPES, TitleCheck
from darner.policy.workflows.facts import FOLDERS, ForgeKind
from darner.records.tree import Tree, decode

_SEMANTIC_ACTION = "amannn/action-semantic-pull-request"
_OTHER_CHECKS = re.compile(
    r"commitlint|commitizen|\bcz check|\bcog (?:check|verify)|cocogitto|commitsar"
    r"|(?:semantic|conventional)[-_](?:pr\b|pull)|action-conventional-commits"
    r"|conventional-commits?-(?:check|lint|valid)",
    re.IGNORECASE,
)
_CONVENTIONAL = re.compile(r"conventional[\s_-]*commit", re.IGNORECASE)
_NEGATION = re.compile(r"\b(?:not|never|no|avoid|without|don['\u2019]t)\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[.;:,!?]\s|\n")
_MAX_GUIDANCE_BYTES = 32 * 1024


def title_checks(tree: Tree, changed: Sequence[str]) -> list[TitleCheck]:
    """A title must pass each. With none, nothing asks for Conventional Commits."""
    checks = [commitlint_check(tree), *_workflow_checks(tree), _semantic_app_check(tree)]
    found = [check for check in checks if check]
    return found or ([TitleCheck()] if _guidance_asks(tree, changed) else [])


def _workflow_checks(tree: Tree) -> Iterator[TitleCheck]:
    paths = [
        path
        for path in tree.paths
        if path.startswith(FOLDERS[ForgeKind.FORGEJO])
        and path.endswith((".yml", ".yaml"))
        and path.count("/") == 2
    ]
    for _, content in tree.read_many(paths):
        if not _OTHER_CHECKS.search(decode(content)):
            continue
        for step in _steps(first_document(content)):
            action = f"{value_at(step, 'uses')} {value_at(step, 'run')}"
            if action.lower().startswith(f"{_SEMANTIC_ACTION}@"):
                yield _semantic_action_check(value_at(step, "with"))
            elif _OTHER_CHECKS.search(action):
                yield TitleCheck()


def _steps(workflow: object) -> Iterator[object]:
    """Each step, and each job too, since a job may call a shared workflow."""
    jobs = value_at(workflow, "jobs")
    for job in jobs.values() if isinstance(jobs, dict) else ():
        steps = value_at(job, "steps")
        yield from (job, *(steps if isinstance(steps, list) else ()))


def _semantic_action_check(inputs: object) -> TitleCheck:
    return TitleCheck(
        types=_entries(value_at(inputs, "types")) or USUAL_TYPES,
        scopes=_entries(value_at(inputs, "scopes")),
        barred_scopes=_entries(value_at(inputs, "disallowScopes")),
        needs_scope=str(value_at(inputs, "requireScope")).strip().lower() == "true",
        lists_patterns=True,
    )


def _semantic_app_check(tree: Tree) -> TitleCheck | None:
    for path in (".github/semantic.yml", ".github/semantic.yaml"):
        if path in tree.paths:
            settings = first_document(tree.read(path))
            if value_at(settings, "enabled") is False:
                return None
            types, scopes = (_entries(value_at(settings, key)) for key in ("types", "scopes"))
            return TitleCheck(types=types or USUAL_TYPES, scopes=scopes)
    return None


def _guidance_asks(tree: Tree, changed: Sequence[str]) -> bool:
    folders = dict.fromkeys(folder for path in ("", *changed) for folder in folders_above(path))
    paths = [folder + name for folder in folders for name in ("AGENTS.md", "CLAUDE.md")]
    own = [path for path in paths if path in tree.paths and not is_vendored(path)]
    for _, content in tree.read_many(own):
        text = decode(content[:_MAX_GUIDANCE_BYTES])
        for found in _CONVENTIONAL.finditer(text):
            clause = _CLAUSE_END.split(text[max(found.start() - 40, 0) : found.start()])[-1]
            if not _NEGATION.search(clause):
                return True
    return False


def _entries(value: object) -> tuple[str, ...]:
    """A list, or one entry to a line. An expression's value can't be known."""
    entries = value if isinstance(value, list) else str(value or "").splitlines()
    return tuple(text for entry in entries if (text := str(entry).strip()) and "${{" not in text)
