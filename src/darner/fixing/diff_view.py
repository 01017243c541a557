"""A patch as the diff that people get, with secrets masked or withheld."""

import hashlib
import re
from collections.abc import Collection

from darner.fixing.hiding import hide_fields, with_source_hidden
from darner.git.diffs import write_diff
from darner.policy.files.tests import is_test
from darner.proof.views import Json
from darner.records.patch import Change, Patch
from darner.records.tree import MemoryTree, decode
from darner.redaction.exact import hide_values
from darner.redaction.redactor import Redactor
from darner.redaction.secret import hide

MAX_DIFF_BYTES = 256 * 1024
# Lines of a diff that `git apply` does not compare with the file.
_LABELS = re.compile(r"^(index|@@) .*", re.MULTILINE)


def diff_view(
    patch: Patch, redactor: Redactor, may_add_credential: bool, flagged: Collection[str] = ()
) -> Json:
    """`diff_applies` says that the diff is the patch itself, with nothing cut or changed."""
    held = [c.path for c in patch if may_add_credential or _shows_secret(c, redactor)]
    names = hide_fields(held, redactor, "paths")
    why = "the fix may add a credential" if may_add_credential else "they matched a secret"
    shown = Patch.of(
        _masked(change, redactor, flagged) for change in patch if change.path not in held
    )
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


def _masked(change: Change, redactor: Redactor, flagged: Collection[str]) -> Change:
    """Hides what only reads like a credential. In a test that is a fixture, and stays.

    A true secret goes even there, since git heads a hunk with a line from far above it.
    """

    def without_secrets(code: str) -> str:
        return hide(code, [secret for secret in redactor.find(code) if secret.kind != "generic"])

    in_test = is_test(change.path, MemoryTree({}))
    usual = without_secrets if in_test else redactor.source
    return with_source_hidden(change, lambda code: hide_values(usual(code), flagged))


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
