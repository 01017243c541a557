"""Tables and labelled lines. Each value stays on its own line, whatever it holds."""

import shutil
import sys
from collections.abc import Mapping, Sequence

from darner.cli.terminal.output import printable

_GAP = "  "
_NARROWEST = 30


def print_table(
    headings: Sequence[str], rows: Sequence[Sequence[object]], cut: str | None = None
) -> None:
    """Numbers stand to the right. On a terminal, the column `cut` gives way so that rows fit."""
    from rich.cells import cell_len

    lines = [[name.upper() for name in headings], *([*map(_shown, row)] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    if cut and sys.stdout.isatty():
        spare = shutil.get_terminal_size().columns - sum(widths) - len(_GAP) * (len(widths) - 1)
        at = headings.index(cut)
        widths[at] = min(widths[at], max(_NARROWEST, widths[at] + spare))
    numeric = [any(isinstance(row[n], int) for row in rows) for n in range(len(headings))]
    for line in lines:
        print(_GAP.join(map(_fitted, line, widths, numeric)).rstrip())


def print_fields(fields: Mapping[str, object]) -> None:
    """Those that are None are left out."""
    given = {f"{name}:": value for name, value in fields.items() if value is not None}
    width = max(map(len, given))
    for name, value in given.items():
        print(f"{name:{width}} {_shown(value)}")


def minute(time: str | None, zone: str = "") -> str | None:
    """One of the API's times, without its seconds."""
    return time and f"{time[:16].replace('T', ' ')} {zone}".rstrip()


def on_one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def _shown(value: object) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return "-" if value is None else on_one_line(str(value))


def _fitted(text: str, width: int, to_the_right: bool) -> str:
    from rich.cells import cell_len, set_cell_size

    if cell_len(text) > width:
        return set_cell_size(text, width - 1) + "…"
    return text.rjust(width) if to_the_right else set_cell_size(text, width)
