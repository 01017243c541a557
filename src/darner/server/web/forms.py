"""What a person typed into a form, and why any of it was refused."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from fastapi import Depends
from pydantic import BaseModel, ValidationError
from starlette.requests import Request

from darner.records.problem import Problem
from darner.records.times import MINUTE
from darner.server.refusals import refusal_of
from darner.server.web.visit import Visit

Model = TypeVar("Model", bound=BaseModel)

_LOGIN_IN_ADDRESS = re.compile(r"://[^/]*@")
_PLAINER = {
    "missing": "Fill this in",
    "string_pattern_mismatch": "It has the wrong length, or a character that is not allowed here",
    "too_short": "Give at least {min_length}",
    "too_long": "Give at most {max_length}",
    "greater_than": "It must be more than {gt:,.0f}",
    "greater_than_equal": "It must be at least {ge:,.0f}",
    "less_than_equal": "It must be at most {le:,.0f}",
    "int_type": "It must be a whole number",
}


@dataclass
class Filled:
    """`errors` are by field. The one under "" is about the whole form."""

    typed: dict[str, str] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    status: int = 200

    def read(self, model: type[Model], **known: object) -> Model:
        """A field that was left empty gets the model's default."""
        given = {name: self.text(name) for name in model.model_fields if self.text(name)}
        return model.model_validate(given | known)

    def text(self, name: str) -> str:
        return self.typed.get(name, "").strip()

    def shown(self, name: str, saved: object = "") -> object:
        """What the field holds when the form is shown again. An address can hold a password."""
        text = self.typed.get(name)
        return saved if text is None else "" if _LOGIN_IN_ADDRESS.search(text) else text

    def refuse(self, name: str, why: str, status: int = 400) -> None:
        self.errors.setdefault(name, why)
        self.status = status

    @contextmanager
    def catching(self, name: str = "") -> Iterator[None]:
        """Keeps a refusal for the field that it names, or else for `name`."""
        try:
            yield
        except ValidationError as invalid:
            for error in invalid.errors():
                named = str(error["loc"][0]) if error["loc"] else name
                self.refuse(named if named in self.typed else name, _in_words(error))
        except Problem as problem:
            self.refuse(name, f"{problem.cause} {problem.remedy}", refusal_of(problem)[0])


def number_in(text: str) -> int | float:
    try:
        return int(text) if text.strip().lstrip("-").isdecimal() else float(text)
    except ValueError:
        raise Problem("That is no number.", "Write one in digits.") from None


def show_once(visit: Visit, name: str, value: Any) -> None:
    """For the page that a form leads on to. Loading that page again shows it no more."""
    visit.jar.set(name, [visit.project_id, value], MINUTE)


def shown_once(visit: Visit, name: str) -> Any:
    project_id, value = visit.jar.get(name) or (None, None)
    if project_id != visit.project_id:
        return None
    visit.jar.drop(name)
    return value


def _in_words(error: Any) -> str:
    plainer = _PLAINER.get(error["type"])
    said = plainer.format(**error.get("ctx", {})) if plainer else error["msg"]
    entry = next((f"Entry {at + 1}: " for at in error["loc"] if isinstance(at, int)), "")
    return f"{entry}{said}."


async def _filled(request: Request) -> Filled:
    """Ticks that share a name give a line each."""
    lines = defaultdict[str, list[str]](list)
    for name, text in (await request.form()).multi_items():
        if isinstance(text, str):
            lines[name].append(text)
    return Filled({name: "\n".join(texts) for name, texts in lines.items()})


Posted = Annotated[Filled, Depends(_filled)]
