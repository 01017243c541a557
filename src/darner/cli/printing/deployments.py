"""Deployments, for a person."""

from darner.cli.printing.runs import resource_words
from darner.cli.service.lists import SHORT_ID
from darner.cli.terminal.output import Json
from darner.cli.terminal.tables import minute, print_fields, print_table

_VERIFIED = {
    "client_reported_repository": "repository: the production branch holds the commit",
    "client_reported": "files: the deployed files are the commit's",
    "push": "files: the deployed files are the commit's, and the token is trusted",
}


def print_deployment(deployment: Json) -> None:
    commit, doubt = deployment["commit"], deployment["unverified"]
    print_fields(
        {
            "Deployment": deployment["id"],
            "Status": deployment["status"].replace("_", " "),
            "Resource": resource_words(deployment["resource"]),
            "Environment": deployment["environment"],
            "Release": deployment["release"],
            "Commit": commit and commit["sha"],
            "Verification": "none" if doubt else _VERIFIED[commit["origin"]],
            "Why": doubt and f"{doubt['message']} {doubt['remedy']}",
            "Issue": deployment["issue_id"],
        }
    )


def print_deployments(deployments: list[Json]) -> None:
    headings = ("ID", "Status", "Resource", "Environment", "Commit", "Release", "Verification")
    rows = [
        (
            one["id"][:SHORT_ID],
            one["status"],
            one["resource"]["name"],
            one["environment"],
            one["commit"]["sha"][:SHORT_ID] if one["commit"] else "-",
            one["release"] or "-",
            f"none ({one['unverified']['code']})"
            if one["unverified"]
            else one["commit"]["verification"],
            minute(one["started_at"]),
        )
        for one in deployments
    ]
    print_table((*headings, "Started (UTC)"), rows, cut="Release")


def print_failures(failures: list[Json]) -> None:
    rows = [
        (
            one["issue_id"][:SHORT_ID],
            one["issue_status"],
            one["source"],
            (one["commit"] or "-")[:SHORT_ID],
            (one["run_id"] or "-")[:SHORT_ID],
            one["issue_title"],
            minute(one["failed_at"]),
        )
        for one in failures
    ]
    headings = ("Issue", "Status", "Source", "Commit", "Run", "Title", "Failed (UTC)")
    print_table(headings, rows, cut="Title")
