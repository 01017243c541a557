"""Opens a SARIF file, within the limits."""

import json
import re
from itertools import accumulate
from typing import Any

from darner.errors.flaw import Unreadable
from darner.errors.formats.values import Record, as_list, as_record, as_records, decode_json
from darner.records.problem import Problem
from darner.records.refusals import TooLarge

MAX_FILE_MB = 20
MAX_VALUES = 2_000_000
MAX_DEPTH = 64
MAX_RUNS = 20
MAX_RESULTS = 25_000
MAX_RULES = 25_000

_STRING = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"?', re.DOTALL)
_STEPS = {"{": 1, "[": 1, "}": -1, "]": -1}
_NO_BRACKET = re.compile(r"[^\[\]{}]+")
_LESS = "Scan fewer files or rules at once."
_WRITE_IT = "Have the scanner write SARIF 2.1.0."


def runs_in(content: bytes) -> list[Record]:
    if len(content) > MAX_FILE_MB * 2**20:
        raise TooLarge(f"The file is larger than {MAX_FILE_MB} MB.", _LESS)
    # PowerShell's `>` writes UTF-16.
    text = content.decode(json.detect_encoding(content), errors="replace")
    if not text.strip():
        raise Problem("The file is empty.", "Check that the scanner ran.")
    _check_shape(text)
    try:
        log = as_record(decode_json(text))
    except Unreadable as error:
        raise Problem(f"The file is not SARIF: {error}.", _WRITE_IT) from None
    if log.get("version") != "2.1.0" or not isinstance(log.get("runs"), list):
        raise Problem('The file is not SARIF 2.1.0, with that "version" and "runs".', _WRITE_IT)
    runs = log["runs"]
    if len(runs) > MAX_RUNS:
        raise TooLarge(f"The file has more than {MAX_RUNS} runs.", "Upload each tool's own.")
    if sum(len(as_list(dig(run, "results"))) for run in runs) > MAX_RESULTS:
        raise TooLarge(f"The file has more than {MAX_RESULTS:,} results.", _LESS)
    if sum(len(as_list(dig(part, "rules"))) for run in runs for part in parts_of(run)) > MAX_RULES:
        raise TooLarge(f"The file has more than {MAX_RULES:,} rules.", _LESS)
    for number, run in enumerate(runs, 1):
        if not words(run, "tool", "driver", "name"):
            raise Problem(f"Run {number} of the file names no tool.", _WRITE_IT)
        if (results := run.get("results")) != as_records(results):
            cause = f"Run {number} of the file has no list of results."
            raise Problem(cause, "SARIF says so of a scan that failed. Check the scanner's log.")
    return as_records(runs)


def parts_of(run: Any) -> list[Record]:
    """The tool's driver, then its extensions."""
    return [as_record(dig(run, "tool", "driver")), *as_records(dig(run, "tool", "extensions"))]


def _check_shape(text: str) -> None:
    """Before parsing, whose memory grows with the values rather than the bytes."""
    bare, strings = _STRING.subn("", text, count=2 * MAX_VALUES)
    values = bare.count(",") + max(sum(map(bare.count, side)) for side in ("{[", "}]"))
    if values > MAX_VALUES or strings == 2 * MAX_VALUES:
        raise TooLarge(f"The file holds more than {MAX_VALUES:,} values.", _LESS)
    depths = accumulate(map(_STEPS.__getitem__, _NO_BRACKET.sub("", bare)))
    if max(depths, default=0) > MAX_DEPTH:
        raise TooLarge(f"The file is nested more than {MAX_DEPTH} deep.", _WRITE_IT)


def dig(value: Any, *steps: Any) -> Any:
    """What lies at these keys and indexes, or None. SARIF writes -1 for no index."""
    for step in steps:
        if isinstance(value, dict) and isinstance(step, str):
            value = value.get(step)
        elif isinstance(value, list) and type(step) is int and 0 <= step < len(value):
            value = value[step]
        else:
            return None
    return value


def words(value: Any, *steps: Any, most: int = 2000) -> str:
    """The text that lies there, or none. Half a surrogate pair could not be sent on."""
    found = dig(value, *steps)
    return found[:most].encode(errors="replace").decode().strip() if isinstance(found, str) else ""
