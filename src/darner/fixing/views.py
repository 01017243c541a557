"""A result as the JSON that people and scripts get, with whatever holds a secret hidden."""

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

import msgspec

from darner.fixing.hiding import with_source_hidden
from darner.git.diffs import write_diff
from darner.policy.files.tests import is_test
from darner.proof.views import Json, explained, verdict_view
from darner.records.event import MappedError
from darner.records.excerpts import one_line
from darner.records.patch import Change, Patch
from darner.records.resource import Resource
from darner.records.review import Review
from darner.records.run import Result
from darner.records.skips import SkipCode
from darner.records.tree import MemoryTree, decode
from darner.redaction.redactor import Redactor
from darner.redaction.secret import hide

HIDDEN = "Hidden: this field matched a secret."
MAY_ADD_CREDENTIAL = "Hidden: the fix may add a credential."
MAX_DIFF_BYTES = 256 * 1024
_PATH_FIELDS = ("path", "paths", "file", "files", "changed_files")
# What a reviewer or a rule says of a file may quote its path.
_ABOUT_A_PATH = ("explanation", "question")
# The texts that may quote a fix.
_QUOTING = (
    *_ABOUT_A_PATH,
    *("fix_summary", "choices", "choices_to_confirm", "not_fixed", "observations"),
    *("command", "output", "tests", "broken", "flaky", "detail"),
)
# Lines of a diff that `git apply` does not compare with the file.
_LABELS = re.compile(r"^(index|@@) .*", re.MULTILINE)


def result_view(result: Result, redactor: Redactor) -> Json:
    fix, diagnosis, failure = result.fix, result.diagnosis, result.failure
    holds = fix.holds if fix else ()
    view = msgspec.to_builtins(
        {
            "status": "failed" if failure else "completed",
            "title": diagnosis and diagnosis.title,
            **({"fix_summary": diagnosis.title} if fix and diagnosis else {}),
            "category": diagnosis and diagnosis.category,
            "diagnosis": diagnosis,
            "plan": result.plan,
            "changed_files": fix.patch.paths if fix else [],
            **({"choices": fix.choices} if fix and fix.choices else {}),
            "not_fixed": fix and fix.not_fixed,
            "no_test": fix and fix.no_test,
            "hold_reasons": [asdict(hold) | explained(hold.code) for hold in holds],
            "violations": [asdict(v) | {"remedy": v.code.remedy} for v in result.violations],
            **verdict_view(result.verdict),
            "script": result.script,
            "review": result.review and _review_view(result.review),
            "pull_request_skipped": result.skipped,
            "failure": failure and asdict(failure) | explained(failure.code),
            "usage": result.usage,
        }
    )
    if held := result.skipped is SkipCode.POSSIBLE_CREDENTIAL:
        view = _changed(view | {"plan": None, "script": None}, _unquoted)
    return {
        **hide_fields(view, redactor),
        **_diff_view(fix.patch if fix else Patch(), redactor, held),
        "failing_test": _diff_view(result.failing_test, redactor, held)["diff"],
        "unfinished_diff": _diff_view(result.unfinished, redactor, held)["diff"],
    }


def subject_view(
    error: MappedError, result: Result, resource_of: Callable[[str], Resource]
) -> Json:
    """The issue that a run worked on, and each resource's part in it."""
    last, culprit = error.event.chain[-1], error.culprit
    paths = {
        "issue": [culprit.path],
        "cause": [culprit.path, *(e.path for e in result.diagnosis.evidence)]
        if result.diagnosis
        else [],
        "fix": result.fix.patch.paths if result.fix else [],
    }
    roles: dict[tuple[str, str], list[str]] = {}
    for role, found in paths.items():
        for key in sorted({(r.name, r.root) for r in map(resource_of, found)}):
            roles.setdefault(key, []).append(role)
    resources = [
        {"resource": {"name": name, "root": root}, "roles": parts}
        for (name, root), parts in roles.items()
    ]
    return {
        "resource": resources[0]["resource"],
        "resources": resources,
        "issue": {
            "title": one_line(f"{last.type or 'Error'}: {last.message}", 200),
            "culprit": f"{culprit.frame.function or '?'} ({culprit.path})",
            "source": error.event.source,
        },
    }


def hide_fields(value: Any, redactor: Redactor, name: str = "") -> Any:
    """A text with a secret in it is hidden whole, since the rest may give the secret away."""
    texts = set(_texts_in(value))
    # One search of them all costs a tenth of a search of each.
    has_any = redactor.holds_secret("\n".join(texts))
    secret = set(filter(redactor.holds_secret, texts)) if has_any else set()

    def is_bad_path(text: str) -> bool:
        return text in secret or not text.isprintable()

    def shown(text: str, field: str, record: Json) -> str:
        if field in _PATH_FIELDS:
            return "" if is_bad_path(text) else text
        paths = [record.get(one) for one in _PATH_FIELDS] if field in _ABOUT_A_PATH else []
        return HIDDEN if text in secret or any(map(is_bad_path, _texts_in(paths))) else text

    return _changed({name: value}, shown)[name]


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)


def _changed(record: Json, change: Callable[[str, str, Json], str]) -> Json:
    """`change` gets each text at any depth, its field's name, and the record that has the field."""

    def changed(value: Any, field: str) -> Any:
        if isinstance(value, str):
            return change(value, field, record)
        if isinstance(value, dict):
            return _changed(value, change)
        return [changed(v, field) for v in value] if isinstance(value, list | tuple) else value

    return {field: changed(value, field) for field, value in record.items()}


def _unquoted(text: str, field: str, _record: Json) -> str:
    return MAY_ADD_CREDENTIAL if text and field in _QUOTING else text


def _review_view(review: Review) -> Json:
    # msgspec would leave out the fields of a finding that the model left out.
    view = {name: value for name, value in asdict(review).items() if value != ()}
    return view | ({"stopped_message": review.stopped.message} if review.stopped else {})


def _diff_view(patch: Patch, redactor: Redactor, may_add_credential: bool) -> Json:
    """`diff_applies` says that the diff is the patch itself, with nothing cut or changed."""
    held = [c.path for c in patch if may_add_credential or _shows_secret(c, redactor)]
    names = hide_fields(held, redactor, "paths")
    why = "the fix may add a credential" if may_add_credential else "they matched a secret"
    shown = Patch.of(_masked(change, redactor) for change in patch if change.path not in held)
    diff = write_diff(shown)
    diff += "".join(f'# The changes to "{name}" are withheld: {why}.\n' for name in names)
    if truncated := len(diff.encode()) > MAX_DIFF_BYTES:
        diff = decode(diff.encode()[:MAX_DIFF_BYTES]).rpartition("\n")[0]
        diff += "\n[diff truncated at 256 KiB]\n"
    is_whole = bool(diff) and not (held or truncated)
    return {
        "diff": diff or None,
        "diff_sha256": hashlib.sha256(diff.encode()).hexdigest() if diff else None,
        "diff_truncated": truncated,
        "diff_withheld": names,
        "diff_applies": is_whole and _is_faithful(diff, shown, patch),
    }


def _is_faithful(diff: str, shown: Patch, patch: Patch) -> bool:
    """A line can differ by a masked value, or by a byte that is not UTF-8."""
    if "\ufffd" in diff and any(
        (side or b"").decode(errors="replace").encode() != (side or b"")
        for change in patch
        for side in (change.before, change.after)
    ):
        return False
    return shown == patch or _LABELS.sub("", diff) == _LABELS.sub("", write_diff(patch))


def _masked(change: Change, redactor: Redactor) -> Change:
    """Hides what only reads like a credential. In a test that is a fixture, and stays.

    A true secret goes even there, since git heads a hunk with a line from far above it.
    """

    def without_secrets(code: str) -> str:
        return hide(code, [secret for secret in redactor.find(code) if secret.kind != "generic"])

    in_test = is_test(change.path, MemoryTree({}))
    return with_source_hidden(change, without_secrets if in_test else redactor.source)


def _shows_secret(change: Change, redactor: Redactor) -> bool:
    """Whether a secret reaches into the lines that a diff prints, its context included."""
    sides = (
        (change.before, [h.old for h in change.hunks]),
        (change.after, [h.new for h in change.hunks]),
    )
    for content, spans in sides:
        text = decode(content or b"")
        for secret in redactor.find(text):
            first, last = text.count("\n", 0, secret.start), text.count("\n", 0, secret.end)
            near = any(span.start - 3 <= last and first < span.stop + 3 for span in spans)
            if near and secret.kind != "generic":
                return True
    return redactor.holds_secret(change.path)
