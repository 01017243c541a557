"""Finds the labels that a shell or JavaScript step adds."""

import re
from dataclasses import dataclass
from functools import lru_cache

_ADD_LABEL_FLAG = re.compile(
    r"""--add-label\b(?:=|[ \t]++)?((?>(?:'[^'\n]*+'|"[^"\n]*+"|[^\s'";&|)<>])*))(['"]?)"""
)
# What a shell, or a batch file, may turn into other text.
_EXPANDS = re.compile(r"[$`\\*?{%]|^@")
_STRING = r"""'[^'\\\n]*+'|"[^"\\\n]*+"|`[^`\\$]*+`"""
_LITERAL_LIST = re.compile(
    rf"""\blabels['"]?\s*+:\s*+\[((?>(?:\s*+(?:{_STRING})\s*+(?:,|(?=\])))*))\s*+\]\s*+(?=[,}}])"""
)
_CALL_START = re.compile(r"\s*\(\s*\{")
_CALL_END = re.compile(r"\}\s*+\)")
_OTHER_WAY = re.compile(
    r"setLabels|LabelsToLabelable|labelIds|\b(?:add_to|add|set)_labels\b|/labels(?![\w.-])"
    r"|\blabels_url\b",
    re.IGNORECASE,
)
# A word such as `data/labels` names a file, where `issues/1/labels` names an endpoint.
_FILE_PATH = re.compile(
    r"(?<!\S)(?![\w./-]*\b(?:repos|issues|pulls)/)[\w.-]++/[\w./-]*+(?!\S)", re.IGNORECASE
)
# A script that has both halves of a pair may set labels while it creates or updates something.
_PAIRS = (
    (re.compile(r"\b(?:pr|issue)\s++(?:create|new)\b"), re.compile(r"\s(?:--label\b|-l)")),
    (
        re.compile(
            r"\bgh\s++api\b|\b(?:curl|wget|Invoke-RestMethod)\b|\.(?:request|update|create)\("
        ),
        re.compile(r"""(?<![.\w])labels(?:\\?['"])?(?:\[\])?\s*+[:=,}]"""),
    ),
)


@dataclass(frozen=True)
class Added:
    """The labels that a script names, in lower case, and how it adds any that it doesn't name."""

    labels: frozenset[str] = frozenset()
    untold: str = ""


@lru_cache(maxsize=1024)
def labels_added_by(script: str) -> Added:
    if "label" not in script.lower() and " -l" not in script:
        return Added()
    script = script.replace("\\\n", "")
    labels: list[str] = []
    untold: list[str] = []

    for flag in _ADD_LABEL_FLAG.finditer(script):
        word, open_quote = flag.groups()
        if word and not open_quote and not _EXPANDS.search(word):
            labels += _unquoted(word).split(",")
        else:
            untold.append(flag[0])

    rest, *calls = re.split(r"addLabels\b", script)
    for call in calls:
        end = _CALL_END.search(call)
        names = _literal_labels(call[: end.end()]) if end else None
        labels += names or []
        untold += ["addLabels"] if names is None else []
        rest += call[end.end() :] if end else call

    untold += _OTHER_WAY.findall(_FILE_PATH.sub("", rest))
    untold += [
        found[0]
        for first, second in _PAIRS
        if first.search(rest) and (found := second.search(rest))
    ]
    return Added(frozenset(label.strip().casefold() for label in labels), next(iter(untold), ""))


def _unquoted(word: str) -> str:
    """The shell takes the outer quotes off, and gh reads what is left as a line of CSV."""
    return re.sub(r"""'([^']*)'|"([^"]*)\"""", r"\1\2", word).replace('"', "")


def _literal_labels(call: str) -> list[str] | None:
    """The list in `({..., labels: ['a']})`, if nothing after it can replace it."""
    found = _LITERAL_LIST.search(call)
    if not found or not _CALL_START.match(call) or "${{" in found[1]:
        return None
    if "labels" in call[: found.start()] or re.search(r"labels|\.\.\.|\[", call[found.end() :]):
        return None
    return [quoted[1:-1] for quoted in re.findall(_STRING, found[1])]
