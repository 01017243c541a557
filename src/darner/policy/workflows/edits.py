"""Small changes to a YAML file that leave its comments and layout alone."""

import codecs
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from darner.policy.files.documents import Place, Table
from darner.policy.workflows.model import Site
from darner.records.patch import Patch
from darner.records.problem import Problem
from darner.records.tree import Tree, read_text

_ANCHOR = re.compile(r"(?<![^\s\[{,])&[\w-]")
_WORD = re.compile(r"(?!(?:true|false|null)$)[A-Za-z][\w./@-]*", re.IGNORECASE | re.ASCII)
_PLAIN_LINE = re.compile(r"(?!.*(?:: | #))(?:[a-z]+[.(]|\$\{\{)[ -~]*[^\s:]", re.IGNORECASE)


class Uneditable(Exception):
    """No small edit is sure to do what was asked."""


@dataclass(frozen=True, order=True)
class Edit:
    """Puts `new` in place of `old`. `offset` counts characters from the start, after any BOM."""

    path: str
    offset: int
    old: str
    new: str
    line: int


def apply_edits(tree: Tree, edits: Iterable[Edit]) -> Patch:
    """An edit that several jobs share is made once."""
    by_path = defaultdict(list)
    for edit in sorted(set(edits), reverse=True):
        by_path[edit.path].append(edit)
    files = {}
    for path, last_first in by_path.items():
        text = read_text(tree, path)
        limit = len(text)
        for edit in last_first:
            if not text.startswith(edit.old, edit.offset, limit):
                raise Problem(
                    f"The edit at {path}:{edit.line} no longer fits.",
                    "Make one edit at a time, and check the workflows again after each.",
                )
            text = text[: edit.offset] + edit.new + text[edit.offset + len(edit.old) :]
            limit = edit.offset
        bom = codecs.BOM_UTF8 if tree.read(path).startswith(codecs.BOM_UTF8) else b""
        files[path] = bom + text.encode()
    return Patch.over(tree, files)


def set_value(site: Site, value: object) -> Edit:
    """Gives a key this value. A new key goes first in its table, or after `name` or `uses`."""
    source, table, key = site
    if key in table.places:
        place, old = _written(site)
        if _ANCHOR.search(old):
            raise Uneditable
        return Edit(source.path, place.start, old, _entry(site, place, value), place.line)
    keys = list(table.places)
    if not keys:
        raise Uneditable
    later = [name for name in keys if name not in ("name", "uses")]
    place, old = _written(Site(source, table, later[0] if later else keys[-1]))
    between = ", " if table.braced else _line_break(site, place.column)
    entry = _entry(site, place, value)
    if later:
        return Edit(source.path, place.start, "", entry + between, place.line)
    end = place.start + len(old)
    comment = re.match(r"[ \t]+#[^\r\n]*", source.text[end : end + 1000])
    end += comment.end() if comment and not table.braced else 0
    return Edit(source.path, end, "", between + entry, place.line + old.count("\n"))


def set_inside(site: Site, values: dict[str, object]) -> list[Edit]:
    """Sets keys in the table at this site, and makes the table if it is missing or empty."""
    inner = site.value
    if isinstance(inner, Table) and inner:
        # A table with an anchor, or behind an alias, is in use elsewhere too.
        if re.match(r"[^:]*:\s*[&*]", _written(site)[1]):
            raise Uneditable
        return [set_value(Site(site.source, inner, key), value) for key, value in values.items()]
    return [set_value(site, values)]


def replace_text(site: Site, old: str, new: str) -> list[Edit]:
    """Replaces every `old` in the text at a site."""
    place, written = _written(site)
    if not isinstance(site.value, str) or written.count(old) != site.value.count(old):
        raise Uneditable
    return [
        Edit(site.source.path, place.start + at, old, new, place.line + written.count("\n", 0, at))
        for at in (found.start() for found in re.finditer(re.escape(old), written))
    ]


def _written(site: Site) -> tuple[Place, str]:
    """A key and its value as they stand in the file."""
    if place := site.table.places.get(site.key):
        written = site.source.text[place.start : place.end].rstrip()
        starts_plainly = re.match(rf"""(['"]?){re.escape(site.key)}\1[ \t]*:""", written)
        if starts_plainly:
            return place, written
    raise Uneditable


def _line_break(site: Site, column: int) -> str:
    return ("\r\n" if "\r\n" in site.source.text[:1000] else "\n") + " " * column


def _entry(site: Site, place: Place, value: object) -> str:
    if site.table.braced:
        return f"{site.key}: {_inline(value)}"
    return _line_break(site, place.column).join(_block(site.key, value))


def _block(key: str, value: object) -> list[str]:
    name = _inline(key)
    if isinstance(value, dict) and value:
        return [f"{name}:", *(f"  {line}" for item in value.items() for line in _block(*item))]
    if isinstance(value, str) and _PLAIN_LINE.fullmatch(value):
        return [f"{name}: {value}"]
    return [f"{name}:" if value is None else f"{name}: {_inline(value)}"]


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(k)}: {_inline(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if isinstance(value, str) and _WORD.fullmatch(value):
        return value
    return json.dumps(value, ensure_ascii=False)
