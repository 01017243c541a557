"""Takes off what terminals, container runtimes, journals and CI services put around a line."""

import re

from darner.errors.logs.levels import ERROR_LEVELS, is_level

_ESCAPE = re.compile(
    r"(?:\x1b|#033|␛)(?:\[[0-9;?]*+[a-zA-Z]|\][^\x07\x1b]{0,2000}+(?:\x07|\x1b\\))"
)
_TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)"
_CLOCK = r"\d\d:\d\d:\d\d(?>(?:[.,]\d++)?)"
_PLAIN_TIME = rf"\d{{4}}-\d\d-\d\d[T\ ]{_CLOCK}"
# Without its time, `main ERROR no disk` would read as a sentence.
_NOT_A_HEADER = rf"(?!(?:\ [\w.-]++){{1,3}}\ ++(?:{ERROR_LEVELS})\b)"
_SYSLOG_TIME = rf"(?:\w{{3}}\ (?:[ \d]\d\ {_CLOCK}|{_PLAIN_TIME}\ \w+)|\[\ *\d+\.\d+\])"
_UNIT = r"(?!error\[)([\w./@-]+\[[\w.]+\]):"
_END = r"(?:[ \t]|$)"
# The groups that match name the process whose line it is. Prefixes that start alike share
# that start, since every line is tried against them all.
_PREFIX = re.compile(
    rf"""
      {_TIME}(?:
          \ (\w+\[\w+\])\ \w+\ \[\w+\](?:\ (?=\S))?       # Fly
        | \ (?:(?P<iso_host>[\w.-]+)\ )?{_UNIT}{_END}     # journalctl, Heroku
        | \ (std(?:out|err))\ [FP]{_END}                  # a container's log on its node
        | \ \d\d[OE]{_END}                                # GitLab
        | {_NOT_A_HEADER}{_END}                           # kubectl, Docker, GitHub Actions
      )
    | (?:
        {_PLAIN_TIME}(?:
            (?:\ ?[+-][\d:]+)?:{_NOT_A_HEADER}            # PM2
          | (?=\ (?:\{{"|[\w.-]++(?<=\d)\ ++\|))          # Docker Desktop
        )
      | (?:\d\d:\d\d:\d\d\ |\d+\|)?(?P<service>[a-zA-Z][\w.-]*+)\ ++\|   # Compose, Foreman, PM2
      | \[(pod/[^\]\s]+|\d{{1,2}}|[0-9a-f-]{{36}})\]      # kubectl, concurrently, a Rails request
      | \[(?:{_TIME}|{_CLOCK})\]{_NOT_A_HEADER}           # Jenkins, Vercel
      | \d\d:\d\d:\d\d\ {_NOT_A_HEADER}                   # Jenkins, as its page is copied
      | {_SYSLOG_TIME}\ (?:(?P<host>[\w.-]+)\ )?{_UNIT}
      | ([^\t]{{1,100}}+)\t[^\t]{{1,100}}+\t{_TIME}       # gh run view
      | [EF],\ \[\S+\ \#\d+\]\ \w+\ --\ :(?=(?:\ \[[\w-]+\])?  # Rails logs a trace in pieces
        (?:\s*$|\ [A-Z][\w:]+\ \(.*\):$|\ \S+:\d+:in\ ))
      | (\#\d+)\ \d+\.\d+                                 # BuildKit
      | ([\w@/.-]++:(?:build|start|dev|test|typecheck)):  # Turborepo
      | >(?!\ File\ |\ +\d+\ \|)                          # a quotation in Markdown
    ){_END}""",
    re.VERBOSE,
)
_MAX_LAYERS = 4
# Chat programs allow a fence on the first and last lines of the text.
_TIGHT_FENCE = re.compile(r"(?<=[^`\s])```$|^```(?=\w+[ :])", re.MULTILINE)
# logfmt and syslog put a whole trace on one line.
_FOLDED = re.compile(r'(?:\\n|#012)(?: {2,}|\\t|#011|\t)(?:at |File \\?"|from |/\S+\.go:\d)')
_FOLD = re.compile(r'\\[nt"\\]|#01[12]')
_UNFOLDED = {"\\n": "\n", "#012": "\n", "\\t": "\t", "#011": "\t", '\\"': '"', "\\\\": "\\"}
_LAST_FIELDS = re.compile(r'(?<!\\)"(?: [\w.]+=|[,}]|$)')


def without_colour(text: str) -> str:
    """Also drops what copying from a page brings: invisible characters, and tight fences."""
    text = _TIGHT_FENCE.sub("", text) if "```" in text else text
    return _ESCAPE.sub("", text).replace("\xa0", " ").replace("\ufeff", "")


def unwrap(line: str) -> tuple[str, str]:
    """A name for the process that wrote a line, and the line as it wrote it."""
    writer = ""
    for _ in range(_MAX_LAYERS):
        prefix = _PREFIX.match(line)
        if not prefix or is_level(prefix["service"] or prefix["host"] or prefix["iso_host"] or ""):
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
