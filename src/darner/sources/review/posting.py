"""What a review says on the forge."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from darner.forges.records import LineComment
from darner.publishing.rendering import render
from darner.records.finding import Finding
from darner.redaction.redactor import Redactor


@dataclass(frozen=True)
class Posting:
    text: str
    comments: tuple[LineComment, ...]
    # Those that it tells of.
    findings: tuple[Finding, ...]


def may_show(finding: Finding, *, private: bool) -> bool:
    return private or not finding.security_impact


def posting_of(
    findings: Sequence[Finding],
    lines_of: Callable[[str], Collection[int]],
    redactor: Redactor,
    *,
    number: int,
    private: bool,
    files_read: int,
    truncated: bool,
) -> Posting:
    """`lines_of` gives the lines of a file that take a comment.

    Where anyone can read it, the text is the same with a security finding as without one.
    """

    def filled(template: str, **values: object) -> str | None:
        return render(template, redactor, str, values)

    allowed = [one for one in findings if may_show(one, private=private)]
    said = {one: text for one in allowed if (text := filled("scan_comment", finding=one))}
    comments = {
        one: LineComment(one.path, one.line, text)
        for one, text in said.items()
        if one.line and one.line in lines_of(one.path)
    }
    facts = {"number": number, "private": private, "placed": comments}
    facts |= {"files_read": files_read, "truncated": truncated}
    if text := filled("scan", findings=[*said], kept=len(allowed) - len(said), **facts):
        return Posting(text, tuple(comments.values()), tuple(said))
    text = filled("scan", findings=[], kept=len(allowed), **facts)
    assert text
    return Posting(text, (), ())
