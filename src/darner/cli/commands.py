"""Every command, listed by what it is for. Only the one that is asked for is imported."""

import pkgutil
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import typer
from typer.core import TyperGroup
from typer.main import get_group

if TYPE_CHECKING:
    from typer._click import Command, Context, HelpFormatter

# Each is a function or a Typer, as MODULE:NAME under darner.cli.
_SECTIONS = {
    "In a checkout": {
        "fix": "local.fix:fix",
        "prove": "local.prove:prove",
        "review": "service.work.review:review",
        "errors": "local.errors:errors",
        "check": "local.check:check",
        "demo": "demo.command:demo",
        "init": "local.init:init",
        "doctor": "local.doctor:doctor",
    },
    "Set up the service": {
        "serve": "processes.serve:serve",
        "worker": "processes.worker:worker",
        "model": "service.setup.model:model",
        "project": "service.setup.project:project",
        "git": "service.setup.repository:git",
        "forge": "service.setup.forge:forge",
        "secrets": "service.setup.secrets:secrets",
        "enable": "service.setup.switch:enable",
        "disable": "service.setup.switch:disable",
        "settings": "service.setup.settings:settings",
    },
    "Connect it": {
        "sentry": "service.connections.sentry:sentry",
        "slack": "service.connections.slack:slack",
        "aikido": "service.connections.aikido:aikido",
        "notify": "service.connections.notifications:notify",
        "mcp": "service.connections.mcp:mcp",
    },
    "Send to it": {
        "deploy": "service.sending.deploy:deploy",
        "logs": "service.sending.logs:logs",
        "sourcemaps": "service.sending.source_maps:sourcemaps",
        "sarif": "service.sending.sarif:sarif",
    },
    "Follow its work": {
        "status": "service.setup.switch:status",
        "issues": "service.work.issues:issues",
        "backlog": "service.work.backlog:backlog",
        "list": "service.work.runs:list_runs",
        "show": "service.work.show:show",
        "runs": "service.work.runs:runs",
        "scans": "service.work.scans:scans",
        "findings": "service.work.findings:findings",
        "stats": "service.work.stats:stats",
        "resources": "service.work.stats:resources",
    },
    "Decide on fixes": {
        "approvals": "service.work.approvals:approvals",
        "approve": "service.work.approvals:approve",
        "reject": "service.work.approvals:reject",
        "open": "service.work.approvals:open_fix",
        "ci": "service.work.approvals:ci",
        "freeze": "service.work.freezing:freeze",
        "unfreeze": "service.work.freezing:unfreeze",
    },
    "Operate it": {
        "pause": "service.operating.controls:pause",
        "resume": "service.operating.controls:resume",
        "budget": "service.operating.controls:budget",
        "runner": "processes.runner:runner",
        "runners": "service.operating.runners:runners",
        "backup": "processes.backup:backup",
        "restore": "processes.backup:restore",
        "rotate-key": "processes.backup:rotate_key",
        "move": "processes.backup:move",
        "audit": "service.operating.audit:audit",
    },
    "Access": {
        "login": "service.access.login:login",
        "logout": "service.access.login:logout",
        "whoami": "service.access.login:whoami",
        "member": "service.access.members:member",
        "token": "service.access.tokens:token",
    },
}
_PLACES = {name: place for section in _SECTIONS.values() for name, place in section.items()}


class _Commands(Mapping[str, "Command"]):
    def __getitem__(self, name: str) -> "Command":
        found = pkgutil.resolve_name(f"darner.cli.{_PLACES[name]}")
        parent = typer.Typer(rich_markup_mode=None)
        if isinstance(found, typer.Typer):
            parent.add_typer(found, name=name)
        else:
            parent.command(name)(found)
        return get_group(parent).commands[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_PLACES)

    def __len__(self) -> int:
        return len(_PLACES)


class AllCommands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        settings["commands"] = _Commands()
        super().__init__(**settings)

    def format_commands(self, ctx: "Context", formatter: "HelpFormatter") -> None:
        width = max(map(len, self.commands))
        room = formatter.width - 6 - width
        for title, names in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(n.ljust(width), self.commands[n].get_short_help_str(room)) for n in names]
                )
