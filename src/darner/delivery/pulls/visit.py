"""One check of one pull request: what it has read, and how it writes back."""

from dataclasses import dataclass
from typing import Any

from darner.delivery.pulls.rows import change_pull, pull_of
from darner.projects.instance import Instance
from darner.projects.links import Link
from darner.projects.settings import Settings
from darner.publishing.destination import Destination
from darner.publishing.refusals import refusals
from darner.records.pulls import PullRequest
from darner.store.tables.pull_requests import PullRow


@dataclass(frozen=True)
class Visit:
    """`run_id` is the run that opened the pull request, and `read` the forge's word on it."""

    instance: Instance
    run_id: str
    link: Link
    settings: Settings
    to: Destination
    read: PullRequest

    def pull(self) -> PullRow:
        """As it is now, since an earlier step may have changed it."""
        with self.instance.database.read() as connection:
            pull = pull_of(connection, self.run_id)
        assert pull
        return pull

    def change(self, **columns: Any) -> None:
        with self.instance.database.write() as connection:
            change_pull(connection, self.run_id, **columns)

    def say(self, topic: str, text: str) -> None:
        """The text is darner's own: nothing from a model, an event or a person."""
        refusals(comment=lambda: self.to.forge.ensure_comment(self.read.number, topic, text))
