"""Headings, paragraphs and blocks of output on a terminal. No text is ever read as markup."""

from darner.cli.terminal.output import printable

_DIFF_STYLES = (
    (("diff ", "index ", "--- ", "+++ ", "new file", "deleted file"), "bold"),
    (("@@",), "cyan"),
    (("+",), "green"),
    (("-",), "red"),
    (("#", "["), "yellow"),
)


class Page:
    """Rich is imported on first use, so a table or JSON does not wait for it."""

    def __init__(self) -> None:
        from rich.console import Console

        self._console = Console(highlight=False)
        self._console.width = min(self._console.width, 110) if self._console.is_terminal else 100

    def heading(self, name: str, state: str = "", style: str = "") -> None:
        from rich.text import Text

        self._console.print()
        self._console.print(
            Text.assemble((name, "bold"), (f"  {printable(state)}" if state else "", style))
        )

    def say(self, text: str, style: str = "", label: str = "") -> None:
        """A paragraph, wrapped under its heading."""
        from rich.text import Text

        whole = Text.assemble((f"{label} " if label else "", "bold"), printable(text), style=style)
        for line in whole.wrap(self._console, self._console.width - 2):
            line.rstrip()
            self._console.print(Text("  ") + line)

    def verbatim(self, text: str, style: str = "") -> None:
        """One line that is never wrapped, so it can be copied."""
        from rich.text import Text

        self._console.print(Text(printable(text), style), soft_wrap=True)

    def block(self, output: str, most: int = 30) -> None:
        """A command's output. Some runners put the error first, and some last."""
        lines = output.replace("\r\n", "\n").strip("\n").split("\n")
        if len(lines) > most + 1:
            lines[most // 3 : most // 3 - most] = [f"[{len(lines) - most} more lines: see --json]"]
        for line in lines:
            self.verbatim(f"  │ {line}".rstrip(), "dim")

    def diff(self, diff: str) -> None:
        for line in diff.replace("\r\n", "\n").rstrip("\n").split("\n"):
            style = next((style for marks, style in _DIFF_STYLES if line.startswith(marks)), "")
            self.verbatim(line, style)
