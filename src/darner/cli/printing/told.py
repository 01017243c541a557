"""An issue's findings, or its report, in words."""

from darner.cli.printing.proofs import place
from darner.cli.terminal.output import Json
from darner.cli.terminal.page import Page


def print_told(page: Page, told: Json, issue: Json) -> None:
    """`told` is an issue's detail, or a run's."""
    if findings := told["findings"]:
        shown = "a failing test demonstrates " + ("at least one" if findings[1:] else "it")
        name = "Findings" if findings[1:] else "Finding"
        page.heading(name, shown if issue.get("demonstrated") else "", "green")
    for finding in findings:
        said = f"{place(finding['path'], finding['line'])}{finding['title']} ({finding['rule']})"
        page.say(said, label=f"{finding['severity']}:")
        page.say(finding["explanation"], "dim")
        if finding["security_impact"]:
            page.say("It has security impact.", "yellow")
    if report := told["report"]:
        page.heading("Report")
        page.block(report["own_words"] or report["text"])
