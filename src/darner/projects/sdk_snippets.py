"""The lines that point a Sentry SDK at a project, in the project's language."""

from dataclasses import dataclass

from darner.projects.instance import Instance
from darner.projects.links import Link
from darner.projects.mirrors import mirrored
from darner.proof.commands.ecosystems import ECOSYSTEMS
from darner.proof.commands.folder import Folder

OTHER = "other"


@dataclass(frozen=True)
class Snippet:
    title: str
    install: str
    # `{dsn}` stands for the project's.
    template: str

    def code(self, dsn: str) -> str:
        return self.template.replace("{dsn}", dsn)


SNIPPETS = {
    "python": Snippet(
        "Python", "pip install sentry-sdk", 'import sentry_sdk\n\nsentry_sdk.init(dsn="{dsn}")'
    ),
    "node": Snippet(
        "Node",
        "npm install @sentry/node",
        'import * as Sentry from "@sentry/node";\n\nSentry.init({ dsn: "{dsn}" });',
    ),
    "go": Snippet(
        "Go",
        "go get github.com/getsentry/sentry-go",
        'sentry.Init(sentry.ClientOptions{Dsn: "{dsn}", AttachStacktrace: true})\n'
        "defer sentry.Flush(2 * time.Second)",
    ),
    OTHER: Snippet("Other", "", "SENTRY_DSN={dsn}"),
}


def language_of_project(instance: Instance, link: Link | None) -> str:
    """A key of SNIPPETS, by the manifests in the project's folder as last fetched."""
    repository = mirrored(instance, link) if link else None
    if not (link and repository and (head := repository.tip(link.production_branch))):
        return OTHER
    folder = Folder(repository.tree(head), link.root_directory)
    return next((one.name for one in ECOSYSTEMS if one.is_project(folder)), OTHER)
