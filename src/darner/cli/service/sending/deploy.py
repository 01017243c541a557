"""`darner deploy`"""

from pathlib import Path
from typing import Annotated

import typer

from darner.cli import options
from darner.cli.printing.deployments import print_deployment, print_deployments, print_failures
from darner.cli.service import lists
from darner.cli.service.client import Client
from darner.cli.terminal.output import print_json
from darner.records.deployment import DeploymentStatus
from darner.records.problem import Problem
from darner.records.statuses import ResourceType

deploy = typer.Typer(help="Tell darner which commit is running.", no_args_is_help=True)


@deploy.command()
def report(
    started: Annotated[bool, typer.Option("--started", help="The rollout has begun.")] = False,
    failed: Annotated[bool, typer.Option("--failed", help="The deploy failed.")] = False,
    log: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="With --failed, the log to make an issue of, or -."),
    ] = None,
    resource: Annotated[
        str | None, typer.Option(metavar="NAME", help="Made if new. A lone one is the default.")
    ] = None,
    kind: Annotated[
        ResourceType,
        typer.Option("--type", metavar="NAME", help=f"If it is new: {', '.join(ResourceType)}."),
    ] = ResourceType.SERVICE,
    root: Annotated[
        str, typer.Option(metavar="DIR", help="Its folder, from the repository's top.")
    ] = "",
    environment: Annotated[str, typer.Option(metavar="NAME")] = "production",
    commit: Annotated[
        str | None, typer.Option(metavar="SHA", help="By default, the checkout's HEAD.")
    ] = None,
    release: Annotated[
        str | None, typer.Option(metavar="NAME", help="What the SDK calls this version.")
    ] = None,
    files: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The deployed files, laid out as in the repository."),
    ] = None,
    repo: options.Repo = Path(),
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Report that a deploy is live, has started or has failed. Repeating it changes nothing."""
    from darner.cli.service.sending.deploy_facts import code_facts, log_text

    if started and failed:
        raise Problem("A deploy cannot both start and fail.", "Report each by itself.")
    if log is not None and not failed:
        raise Problem("Only a failed deploy has a log.", "Add --failed, or leave out --log.")
    ending = DeploymentStatus.FAILED if failed else DeploymentStatus.LIVE
    told = {
        "status": DeploymentStatus.ROLLING_OUT if started else ending,
        "resource": resource,
        "resource_type": kind,
        "environment": environment,
        "release": release or None,
        "log": None if log is None else log_text(log),
        **code_facts(repo, commit, root, files),
    }
    client = Client(project)
    deployment = client.change("POST", "/deployments", **told)
    (print_json if json else print_deployment)(deployment)


@deploy.command("list")
def list_deployments(
    context: typer.Context,
    resource: lists.Resource = None,
    environment: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    status: DeploymentStatus | None = None,
    limit: lists.Limit = 25,
    cursor: lists.Cursor = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """List deployments, newest first."""

    client = Client(project)
    page = client.read(
        "/deployments",
        resource_id=lists.resource_id(client, resource),
        environment=environment,
        status=status,
        limit=limit,
        cursor=cursor,
    )
    lists.print_page(context, page, print_deployments, "No deployments found.", json=json)


@deploy.command()
def failures(
    context: typer.Context,
    limit: lists.Limit = 25,
    cursor: lists.Cursor = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """List failed builds, from deploys and from CI, newest first."""

    client = Client(project)
    page = client.read("/builds", limit=limit, cursor=cursor)
    lists.print_page(context, page, print_failures, "No failed builds found.", json=json)
