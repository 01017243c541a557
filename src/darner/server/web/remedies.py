"""The page that does the same as a command which one of darner's messages names."""

from collections.abc import Sequence

from darner.server.web.menu import Entry

# By how the command begins. The first that fits counts.
PAGES = {
    "settings set --code-quality": "/settings/code-quality",
    "settings set --findings-per-month": "/settings/code-quality",
    "settings set --fix": "/settings/requests",
    "settings set --review": "/settings/requests",
    "settings set": "/settings",
    "enable": "/settings",
    "check workflows": "/settings/merging",
    "git connect": "/settings/repository",
    "project key": "/settings/keys",
    "secrets": "/settings/secrets",
    "member": "/settings/people",
    "token": "/settings/tokens",
    "budget": "/settings/budgets",
    "controls": "/settings/budgets",
    "resume": "/settings/budgets",
    "findings sign-off": "/settings/sign-off",
    "model set": "/settings/model",
    "serve` a provider's key": "/settings/model",
    "forge login": "/settings/account",
    "forge": "/settings/forges",
    "runners": "/settings/runners",
    "slack": "/settings/slack",
    "notify": "/settings/notifications",
    "approvals": "/approvals",
    "deploy list": "/deployments",
    "status": "",
}


def pages_for(text: str, menu: Sequence[Entry]) -> list[Entry]:
    """Only those in this person's menu. Of two entries for one page, the first."""
    paths = [
        next((path for begin, path in PAGES.items() if command.startswith(begin)), None)
        for command in text.split("`darner ")[1:]
    ]
    return list({entry.path: entry for entry in menu[::-1] if entry.path in paths}.values())
