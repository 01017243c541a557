"""Takes off what terminals, container runtimes, journals and CI services put around a line."""

import re

from darner.errors.logs.levels import is_level

_ESCAPE = re.compile(
    r"(?:\x1b|#033|␛)(?:\[[0-9;?]*+[a-zA-Z]|\][^\x07\x1b]{0,2000}+(?:\x07|\x1b\\))"
)
_TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)"
_SYSLOG_TIME = rf"(?:\w{{3}}\ [ \d]\d\ \d\d:\d\d:\d\d(?:\.\d+)?|{_TIME}|\[\ *\d+\.\d+\])"
# The groups that match name the process whose line it is. Each prefix ends with one space.
_PREFIX = re.compile(
    rf"""(?:
        (?:\d\d:\d\d:\d\d\ |\d+\|)?(?P<service>[a-zA-Z][\w.-]*+)\ ++\|   # Compose, Foreman, PM2
      | \[(pod/[^\]\s]+|\d{{1,2}}|[0-9a-f-]{{36}})\]      # kubectl, concurrently, a Rails request
      | {_SYSLOG_TIME}\ (?:(?P<host>[\w.-]+)\ )?([\w./@-]+\[[\w.]+\]):
      | {_TIME}\ (std(?:out|err))\ [FP]                   # a container's log on its node
      | {_TIME}\ (\w+\[\w+\])\ \w+\ \[\w+\](?=\ )         # Fly
      | {_TIME}\ \d\d[OE]                                 # GitLab
      | (?:([^\t]{{1,100}})\t[^\t]{{1,100}}\t)?{_TIME}    # kubectl, Docker, GitHub Actions
      | \[{_TIME}\]                                       # Jenkins
      | (\#\d+)\ \d+\.\d+                                 # BuildKit
      | ([\w@/.-]++:(?:build|start|dev|test|typecheck)):  # Turborepo
      | >(?!\ File\ |\ +\d+\ \|)                          # a quotation in Markdown
    )(?:[ \t]|$)""",
    re.VERBOSE,
)
_MAX_LAYERS = 4
# logfmt and syslog put a whole trace on one line.
_FOLDED = re.compile(r'(?:\\n|#012)(?: {2,}|\\t|#011|\t)(?:at |File \\?"|from |/\S+\.go:\d)')
_FOLD = re.compile(r'\\[nt"\\]|#01[12]')
_UNFOLDED = {"\\n": "\n", "#012": "\n", "\\t": "\t", "#011": "\t", '\\"': '"', "\\\\": "\\"}
_LAST_FIELDS = re.compile(r'(?<!\\)"(?: [\w.]+=|[,}]|$)')


def without_colour(text: str) -> str:
    """Also drops the invisible characters that copying from a web page brings."""
    return _ESCAPE.sub("", text).replace("\xa0", " ").replace("\ufeff", "")


def unwrap(line: str) -> tuple[str, str]:
    """A name for the process that wrote a line, and the line as it wrote it."""
    writer = ""
    for _ in range(_MAX_LAYERS):
        prefix = _PREFIX.match(line)
        if not prefix or is_level(prefix["service"] or prefix["host"] or ""):
            break
        writer += "".join(filter(None, prefix.groups()))
        line = line[prefix.end() :]
    return writer, line


def unfold(line: str) -> list[str]:
    fold = _FOLDED.search(line) if "\\n" in line or "#012" in line else None
    if not fold:
        return [line.replace("#011", "\t")]
    if "\\" in fold[0] and (rest := _LAST_FIELDS.search(line, fold.end())):
        line = line[: rest.start()]
    opening = max(line.rfind('="', 0, fold.start()), line.rfind('":"', 0, fold.start()) + 1)
    if opening > 0:
        line = f"{line[:opening]}\n{line[opening + 2 :]}"
    return _FOLD.sub(lambda found: _UNFOLDED[found[0]], line).split("\n")
