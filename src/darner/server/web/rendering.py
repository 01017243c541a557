"""Turns a template into a page. Every value is escaped, and a missing one is an error."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from darner.server.web.assets import asset_path
from darner.server.web.filters import FILTERS

# These could reorder or hide a part of the diff that a person approves.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    "\U000e0000-\U000e007f]"
)


def render(template: str, /, **context: Any) -> bytes:
    page = _templates().get_template(template).render(context).replace("\r\n", "\n")
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], page).encode(errors="backslashreplace")


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("darner.server.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= FILTERS
    templates.globals["asset_path"] = asset_path
    return templates
