"""The official image for an environment that names none."""

import re
from collections.abc import Sequence

from darner.sandbox.interface import Runtime
from darner.sandbox.versions import best_for, parse_version

_LIBRARY = "docker.io/library"
_NAMES = {"python": "python", "node": "node", "go": "golang"}

# The first of each is the default. The full images have git and a compiler, which set-up needs.
_TAGS = {
    "python": ("3.12", "3.13", "3.14", "3.11", "3.10", "3.9", "3.8", "3.7", "3.6"),
    "node": ("22", "24", "20", "18", "16", "14"),
    "go": ("1.25", "1.24", "1.23", "1.22", "1.21", "1.20", "1.19"),
}
_NEWEST_PATCH = (999, 999)


def default_image(runtimes: Sequence[Runtime]) -> str:
    """For the first runtime. An environment that needs several has to name its own image."""
    if not runtimes:
        return f"{_LIBRARY}/buildpack-deps:stable"
    name, wish = runtimes[0].name, runtimes[0].version
    if wish and re.fullmatch(r"v?\d+(\.\d+){0,2}", wish):
        tag: str | None = wish.removeprefix("v")
    else:
        tag = best_for(wish, lambda: _TAGS[name], lambda tag: parse_version(tag) + _NEWEST_PATCH)
    return f"{_LIBRARY}/{_NAMES[name]}:{tag}"
