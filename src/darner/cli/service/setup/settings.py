"""`darner settings`"""

from enum import StrEnum
from typing import Annotated, Any

import typer

from darner.cli import options
from darner.cli.printing.settings import print_settings
from darner.cli.service.client import Client, Refused
from darner.cli.service.setup.state import is_paused, read_capabilities, read_obstacles
from darner.cli.service.setup.switch import agree, save, settings_to_change
from darner.cli.terminal.asking import notice
from darner.cli.terminal.output import print_json
from darner.records.consent import consents_for, features_for
from darner.records.merge_windows import read_window
from darner.records.problem import Problem
from darner.records.review import Severity
from darner.records.statuses import Autonomy, Publication

settings = typer.Typer(help="Show or change a project's settings.")


class Answer(StrEnum):
    TRUE = "true"
    FALSE = "false"


def _choice(about: str) -> Any:
    return typer.Option(case_sensitive=False, help=about)


def _repeated(metavar: str, about: str) -> Any:
    return typer.Option(metavar=metavar, help=f"{about} Repeat it; it replaces the saved list.")


def _clear(name: str, plural: str = "s") -> Any:
    return typer.Option(f"--clear-{name}{plural}", help="Empty that list.")


@settings.callback(invoke_without_command=True)
def show(
    context: typer.Context, project: options.Project = None, json: options.Json = False
) -> None:
    if context.invoked_subcommand:
        # Options before `set` count as if they came after it.
        context.default_map = {"set": {"project": project, "json": json}}
        return

    client = Client(project)
    found = client.read("/settings")
    if json:
        print_json(found)
    else:
        print_settings(found, read_capabilities(client), paused=is_paused(client))


@settings.command("set")
def set_settings(
    autonomy: Annotated[Autonomy | None, _choice("How far darner goes.")] = None,
    publication: Annotated[Publication | None, _choice("What becomes of a finished fix.")] = None,
    approval_days: Annotated[
        int | None, typer.Option(metavar="N", help="To approve a fix.")
    ] = None,
    max_open_pull_requests: Annotated[
        int | None, typer.Option(metavar="N", help="Automatic runs wait at this many.")
    ] = None,
    environment: Annotated[list[str] | None, _repeated("NAME", "Its errors start runs.")] = None,
    human_review_path: Annotated[
        list[str] | None, _repeated("GLOB", "A fix that changes it is held for a person.")
    ] = None,
    clear_human_review_paths: Annotated[bool, _clear("human-review-path")] = False,
    merge_window: Annotated[
        list[str] | None, _repeated("WHEN", "Fixes merge only then, such as 'mon-thu 9-16'.")
    ] = None,
    clear_merge_windows: Annotated[bool, _clear("merge-window")] = False,
    merge_time_zone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Of the windows, such as Europe/Berlin.")
    ] = None,
    allow_ungated_workflows: Annotated[
        Answer | None, _choice("Open pull requests that a workflow could run with secrets.")
    ] = None,
    trusted_job: Annotated[
        list[str] | None, _repeated("SHA256", "This version of a job holds no fix.")
    ] = None,
    clear_trusted_jobs: Annotated[bool, _clear("trusted-job")] = False,
    trusted_ci: Annotated[
        list[str] | None, _repeated("NAME", "This outside CI service holds no fix.")
    ] = None,
    clear_trusted_ci: Annotated[bool, _clear("trusted-ci", plural="")] = False,
    max_files: Annotated[int | None, typer.Option(metavar="N", help="In one fix.")] = None,
    max_lines: Annotated[int | None, typer.Option(metavar="N", help="In one fix.")] = None,
    allowed_path: Annotated[list[str] | None, _repeated("GLOB", "Fixes stay inside it.")] = None,
    clear_allowed_paths: Annotated[bool, _clear("allowed-path")] = False,
    denied_path: Annotated[list[str] | None, _repeated("GLOB", "No fix changes it.")] = None,
    clear_denied_paths: Annotated[bool, _clear("denied-path")] = False,
    allow_lock_files: Annotated[Answer | None, _choice("Let a fix change lock files.")] = None,
    sandbox_network: Annotated[Answer | None, _choice("Give set-up a network.")] = None,
    sandbox_host: Annotated[
        list[str] | None, _repeated("HOST", "Set-up reaches only these hosts.")
    ] = None,
    clear_sandbox_hosts: Annotated[bool, _clear("sandbox-host")] = False,
    fix_command: Annotated[Answer | None, _choice("Take `@darner fix` on issues.")] = None,
    trigger_label: Annotated[list[str] | None, _repeated("NAME", "It asks for a fix.")] = None,
    clear_trigger_labels: Annotated[bool, _clear("trigger-label")] = False,
    fixes_per_day: Annotated[
        int | None, typer.Option(metavar="N", help="Requested fixes in the repository.")
    ] = None,
    fixes_per_issue: Annotated[
        int | None, typer.Option(metavar="N", help="Requested fixes of one issue in a day.")
    ] = None,
    code_quality: Annotated[Answer | None, _choice("Scan what each deploy changes.")] = None,
    min_severity: Annotated[Severity | None, _choice("Of Code Quality's findings.")] = None,
    findings_per_month: Annotated[
        int | None, typer.Option(metavar="N", help="That Code Quality records.")
    ] = None,
    code_quality_pull_requests: Annotated[
        int | None, typer.Option(metavar="N", help="Code Quality waits at this many open.")
    ] = None,
    code_quality_daily_cost: Annotated[
        float | None, typer.Option(metavar="USD", help="For its scans and runs.")
    ] = None,
    review_command: Annotated[Answer | None, _choice("Take `@darner review`.")] = None,
    reviews_per_day: Annotated[
        int | None, typer.Option(metavar="N", help="Reviews in the repository.")
    ] = None,
    review_fixes: Annotated[Answer | None, _choice("Fix a review's findings on request.")] = None,
    review_fix_commits: Annotated[
        Answer | None, _choice("Let such a fix be a commit on the reviewed branch.")
    ] = None,
    project: options.Project = None,
    yes: options.Yes = False,
    json: options.Json = False,
) -> None:
    """Change settings. One that you leave out keeps its value."""

    review_paths = _list("human-review-path", human_review_path, clear_human_review_paths)
    windows = _list("merge-window", merge_window, clear_merge_windows)
    change = _given(
        autonomy=autonomy,
        publication=publication,
        approval_days=approval_days,
        max_open_pull_requests=max_open_pull_requests,
        trusted_jobs=_list("trusted-job", trusted_job, clear_trusted_jobs),
        trusted_ci=_list("trusted-ci", trusted_ci, clear_trusted_ci, plural=""),
        environments=environment or None,
        merge_policy=_given(human_review_paths=review_paths),
        merge_schedule=_given(
            windows=windows and [*map(read_window, windows)], time_zone=merge_time_zone
        ),
        allow_ungated_workflows=_truth(allow_ungated_workflows),
        patch_policy=_given(
            max_files=max_files,
            max_lines=max_lines,
            allowed_paths=_list("allowed-path", allowed_path, clear_allowed_paths),
            denied_paths=_list("denied-path", denied_path, clear_denied_paths),
            allow_lock_files=_truth(allow_lock_files),
        ),
        sandbox=_given(
            network=_truth(sandbox_network),
            hosts=_list("sandbox-host", sandbox_host, clear_sandbox_hosts),
        ),
        fix_requests=_given(
            allow_command=_truth(fix_command),
            trigger_labels=_list("trigger-label", trigger_label, clear_trigger_labels),
            daily_per_repository=fixes_per_day,
            daily_per_issue=fixes_per_issue,
        ),
        code_quality=_given(
            enabled=_truth(code_quality),
            min_severity=min_severity,
            findings_per_month=findings_per_month,
            max_open_pull_requests=code_quality_pull_requests,
            daily_cost_usd=code_quality_daily_cost,
        ),
        reviews=_given(allow_command=_truth(review_command), daily_per_repository=reviews_per_day),
        review_fixes=_given(enabled=_truth(review_fixes), allow_commit=_truth(review_fix_commits)),
    )
    if not change:
        raise Problem("No setting is given.", "See `darner settings set --help`.")
    client = Client(project)
    current, capabilities = settings_to_change(client), read_capabilities(client)
    for feature in features_for(current, change):
        _require(capabilities.get(feature))
    for consent in consents_for(current, change):
        agree(consent, yes=yes)
    saved = save(client, change, capabilities, json=json)
    if autonomy is Autonomy.MERGE:
        for one in read_obstacles(client, saved):
            notice(f"\n{one['message']} {one['remedy']}")


def _require(feature: dict[str, Any] | None) -> None:
    """Before any warning or question. When it is unknown, the server has the last word."""

    if feature and feature["status"] != "available":
        raise Refused(feature["message"], feature["remedy"], 400, feature["code"])


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, {})}


def _truth(answer: Answer | None) -> bool | None:
    return None if answer is None else answer is Answer.TRUE


def _list(name: str, values: list[str] | None, clear: bool, plural: str = "s") -> list[str] | None:
    if values and clear:
        cause = f"--{name} and --clear-{name}{plural} contradict each other."
        raise Problem(cause, "Give one of them.")
    return [] if clear else values or None
