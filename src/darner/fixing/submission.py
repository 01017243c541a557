"""What the fixer hands in, and the draft that its submissions add up to."""

from dataclasses import dataclass, field, replace

import msgspec
from msgspec.structs import replace as replace_fields

from darner.fixing.conversation import Arguments
from darner.fixing.edits import Edit, apply_edits
from darner.fixing.requests import is_own_request
from darner.fixing.schemas import FLAG, TEXT, many, one_of, record, text
from darner.fixing.shelf import Shelf
from darner.records.conversation import Tool
from darner.records.diagnosis import (
    Category,
    Confidence,
    Diagnosis,
    Evidence,
    NoTestReason,
    Plan,
)
from darner.records.excerpts import one_line, some_of
from darner.records.patch import Patch
from darner.records.task import Kind

_DIAGNOSIS_FIELDS = {
    "summary": text("What goes wrong, for whom"),
    "root_cause": TEXT,
    "evidence": many(record("path quote", path=TEXT, quote=text("One exact line of code"))),
    "confidence": one_of(Confidence),
    "category": one_of(Category),
    "fixable": FLAG,
    "steps": many(TEXT, "The plan"),
    "risks": many(TEXT),
}

SUBMIT_DIAGNOSIS = Tool(
    "submit",
    "Hand in the diagnosis, leaving out empty fields.",
    record(
        title=text("The problem, in under 60 characters"),
        **_DIAGNOSIS_FIELDS,
        files=many(TEXT, "Paths that the plan changes"),
    ),
)


def submit_tool(kind: Kind) -> Tool:
    about = (
        f"Hand in the diagnosis{'' if kind == 'build' else ', test'} and fix, leaving out empty"
        " fields. Later calls need only what changes. Edits apply in order, on top of earlier ones."
    )
    testing = {
        "script": text("Only when asked for"),
        "no_test": one_of(NoTestReason),
        "why_no_test": TEXT,
    }
    asking = {"request": text("The reporter's exact words, only if they ask for something new")}
    fields = record(
        title=text("Commit subject: imperative, under 60 characters"),
        **_DIAGNOSIS_FIELDS,
        edits=many(
            record("path", path=TEXT, old=TEXT, new=TEXT, delete=FLAG),
            "`old` must occur once. Without it, `new` is appended or creates the file",
        ),
        **({} if kind == "build" else testing),
        **(asking if kind == "report" else {}),
        choices=many(TEXT),
        not_fixed=TEXT,
        answers=many(TEXT, "One for each review finding"),
    )
    return Tool("submit", about, fields)


MAX_FIELD = 6000
_LONG = ("edits", "script")
_NEEDED = ("summary", "root_cause", "confidence", "category")


class Quote(msgspec.Struct, frozen=True):
    path: str
    quote: str


class Statement(msgspec.Struct, frozen=True, omit_defaults=True):
    """Everything in a submission but its edits."""

    title: str | None = None
    summary: str | None = None
    root_cause: str | None = None
    evidence: tuple[Quote, ...] = ()
    confidence: Confidence | None = None
    category: Category | None = None
    fixable: bool = True
    steps: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    risks: tuple[str, ...] = ()
    script: str | None = None
    no_test: NoTestReason | None = None
    why_no_test: str | None = None
    choices: tuple[str, ...] = ()
    not_fixed: str | None = None
    answers: tuple[str, ...] = ()
    request: str | None = None


@dataclass(frozen=True)
class Draft:
    patch: Patch = field(default_factory=Patch)
    stated: Statement = field(default_factory=Statement)
    diagnosis: Diagnosis | None = None

    @property
    def plan(self) -> Plan:
        files = tuple(self.patch.paths) or self.stated.files
        return Plan(self.stated.steps, files, self.stated.risks)


def take(
    draft: Draft, arguments: Arguments, base: Shelf, own_words: str = ""
) -> tuple[Draft, list[str]]:
    """The draft after a submission, with what was wrong in it. `own_words` are a reporter's."""
    # An empty string or list withdraws what was said earlier; null leaves it.
    given = {name: value for name, value in arguments.items() if value is not None}
    if long := [name for name in given if name not in _LONG and len(str(given[name])) > MAX_FIELD]:
        return draft, [f"Nothing was taken. Keep {some_of(long)} under {MAX_FIELD} characters."]
    merged = {k: v for k, v in (msgspec.to_builtins(draft.stated) | given).items() if v != ""}
    try:
        stated = msgspec.convert(merged, Statement, strict=False)
        edits = msgspec.convert({"edits": given.get("edits", [])}, _Edits, strict=False).edits
    except msgspec.ValidationError as error:
        return draft, [f"Nothing was taken, since the arguments do not fit the tool: {error}."]
    patch, complaints = apply_edits(base.tree, draft.patch, edits)
    if complaints:
        complaints.append("The other edits were applied. Send again only those that failed.")
    named = {_path_in(name) for name in stated.files}
    stated = replace_fields(stated, files=tuple(sorted(named.intersection(base.tree.paths))))
    draft = replace(draft, patch=patch, stated=stated)
    if missing := [name for name in _NEEDED if not getattr(stated, name)]:
        return draft, [*complaints, f"Still missing: {', '.join(missing)}."]
    return replace(draft, diagnosis=_diagnosis(stated, base, own_words)), complaints


class _Edits(msgspec.Struct):
    edits: list[Edit]


def _diagnosis(stated: Statement, base: Shelf, own_words: str) -> Diagnosis:
    evidence = filter(None, (_locate(quote, base) for quote in stated.evidence[:10]))
    summary = stated.summary or ""
    return Diagnosis(
        title=one_line(stated.title or summary.partition(". ")[0], 80),
        summary=summary,
        root_cause=stated.root_cause or "",
        evidence=tuple(dict.fromkeys(evidence)),
        confidence=stated.confidence or Confidence.LOW,
        category=stated.category or Category.BUG,
        fixable=stated.fixable and stated.category is not Category.EXTERNAL,
        requested=is_own_request(stated.request, own_words),
    )


def _path_in(name: str) -> str:
    """A model may write `./till/cart.py:2`."""
    return name.partition(":")[0].removeprefix("./")


def _locate(quote: Quote, base: Shelf) -> Evidence | None:
    """Where the quoted code stands in the tree, whatever its spacing. None if it is not there."""
    path, wanted = _path_in(quote.path), "".join(quote.quote.split())
    if len(wanted) < 4 or not base.can_read(path):
        return None
    lines = base.lines(path)
    packed = "\n".join("".join(line.split()) for line in lines)
    if (offset := packed.replace("\n", "").find(wanted)) < 0:
        return None
    for number, line in enumerate(packed.split("\n"), 1):
        if (offset := offset - len(line)) < 0:
            return Evidence(path, number, one_line(lines[number - 1], 200))
    return None
