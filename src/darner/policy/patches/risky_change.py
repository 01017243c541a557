"""Numeric conversions near a control: `float("nan") > limit` is false, so the limit never trips."""

import re

from darner.policy.files.languages import language_of
from darner.policy.files.tests import ChangedPaths, is_test
from darner.policy.patches.moves import follow_moves
from darner.records.holds import Hold, HoldCode
from darner.records.patch import Change, Patch
from darner.records.tree import Mode, Tree, decode
from darner.redaction.names import words

MAX_SOURCE_BYTES = 2 * 2**20

_CONVERSIONS = {
    "python": re.compile(
        r"""
          \b(?:u?int\d*|float\d*|complex|Decimal|Fraction|to_numeric|atof|atoi)\s*\(
        | \b(?:map\(|astype\(|d?type\s*=)\s*(?:int|float|Decimal)\b
        """,
        re.VERBOSE,
    ),
    "javascript": re.compile(
        r"""
          (?<![\w$])(?:Number|parseInt|parseFloat|BigInt|Decimal|BigNumber|toNumber)\s*\(
        | \.map\(\s*(?:Number|parseInt|parseFloat)\b
        | \bas\s+number\b | (?<![\w$])<number> | \bcoerce\s*\.\s*(?:number|bigint)\b | ~~[\w$(]
        # A unary plus: where a value should start, and not part of ++ or +=.
        | (?:[-=(,\[{:?;!&|<>*/%^~]|\b(?:return|await|yield|case|typeof))(?<!--)(?<![\w)\]]!)\s*+
          \+\s*[\w$(\["'`]
        | (?:^|(?<!\+)\+\s)\s*+\+[\w$(\["'`]
        """,
        re.VERBOSE,
    ),
    "go": re.compile(
        r"""
          \bstrconv\.(?:Parse(?:Float|Int|Uint|Complex)|Atoi)\b
        | (?<![\w\]])(?:u?int(?:8|16|32|64)?|uintptr|float(?:32|64)|byte|rune|time\.Duration)\(
        | \.\((?:u?int(?:8|16|32|64)?|float(?:32|64))\) | \.(?:Float|Int)64\(
        """,
        re.VERBOSE,
    ),
}
_LIMIT_OR_ACCESS = re.compile(
    r"(?:rate)?limit(?:s|ed|ers?|ing)?|quotas?|rates?|throttl(?:e[sdr]?|ing)|permissions?"
    r"|auth[nz]?|oauth|(?:un)?(?:authenticat|authori[sz])(?:e[sdr]?|or|ions?|ations?|ing)"
)
_MONEY = re.compile(r"money|prices?|pricing|amounts?|balances?")
_LEADING_COMMENT = {
    "python": re.compile(r"(?>(?:\s+|#.*)*)"),
    **dict.fromkeys(("javascript", "go"), re.compile(r"(?>(?:\s+|#!.*|//.*|/\*(?s:.*?)\*/)*)")),
}


def risky_change(patch: Patch, tree: Tree) -> Hold | None:
    """The rule reads text, so a conversion or a name in a comment or a string counts too."""
    changed = ChangedPaths(patch.paths)

    def is_source(path: str) -> bool:
        return language_of(path) in _CONVERSIONS and not is_test(path, tree, changed)

    # Code that moves in from a test or a document has never been read, so all of it is new.
    risks = {
        change.path: risk
        for change in follow_moves(patch, is_source)
        if is_source(change.path) and (risk := _risk(change, language_of(change.path) or ""))
    }
    return Hold(HoldCode.RISKY_CHANGE, tuple(risks), next(iter(risks.values()))) if risks else None


def _risk(change: Change, language: str) -> str | None:
    if not _is_readable(change):
        return f"Changes {change.path}, which darner cannot read as source code."
    lines = [
        (number, verb)
        for hunk in change.hunks
        for verb, places, texts in (
            ("Adds", hunk.new, hunk.added),
            ("Removes", hunk.old, hunk.removed),
        )
        for number, text in zip(places, texts, strict=True)
        if _CONVERSIONS[language].search(decode(text))
    ]
    if not lines or not (control := _control(change, language)):
        return None
    number, verb = lines[0]
    return (
        f"{verb} a numeric conversion at {change.path}:{number + 1}, in a file that names "
        f'"{control}". Can NaN, infinity or a negative number now get past a check?'
    )


def _is_readable(change: Change) -> bool:
    contents = filter(None, (change.before, change.after))
    is_text = all(len(content) <= MAX_SOURCE_BYTES and b"\0" not in content for content in contents)
    return is_text and change.mode is not Mode.SYMLINK


def _control(change: Change, language: str) -> str | None:
    """A fix often calls its own converted value `amount`, so money must have been there before."""
    before, after = _words(change.before, language), _words(change.after, language)
    named = [
        *filter(_LIMIT_OR_ACCESS.fullmatch, (*before, *after)),
        *filter(_MONEY.fullmatch, after if change.before is None else before),
    ]
    return named[0] if named else None


def _words(content: bytes | None, language: str) -> list[str]:
    text = decode(content or b"")
    return list(dict.fromkeys(words(_LEADING_COMMENT[language].sub("", text, count=1))))
