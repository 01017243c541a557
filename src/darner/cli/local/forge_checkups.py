"""What `darner doctor` asks the forge, when a token is set."""

import os
from contextlib import closing
from pathlib import Path

from darner.cli.local.checkups import Checkup, refused
from darner.cli.local.forge_access import TOKEN_NAMES, open_destination, remote_url, remote_urls
from darner.cli.local.pull_request import terms_of
from darner.cli.option_groups import Target
from darner.forges.records import RepositoryFacts
from darner.git.repository import Repository
from darner.policy.workflows.facts import Stage
from darner.publishing.gate import Gate
from darner.publishing.handover import Trust
from darner.publishing.preflight import needed_permissions
from darner.publishing.refusals import Refused
from darner.publishing.snapshot import Snapshot
from darner.records.problem import Problem
from darner.redaction.redactor import Redactor

_CLEAR = (
    "`darner check workflows --stage ci` gives the edits that clear them."
    " Or read a job, and trust it with --trust-job and its hash."
)


def check_forge(folder: Path, target: Target, redactor: Redactor) -> list[Checkup]:
    if not any(map(os.environ.get, TOKEN_NAMES)):
        return []
    try:
        repository = Repository.containing(folder)
        if not remote_urls(repository):
            return []
        to = open_destination(remote_url(repository, target.remote), redactor)
    except Problem as problem:
        # The token may be there for another tool.
        return [Checkup("forge", "warning", problem.cause, problem.remedy)]
    terms = terms_of(target)
    try:
        with closing(to.forge):
            now = Snapshot(to, terms, target.base)
            found = [_permissions(now.facts), _gate(now, terms.trust)]
            outside = now.outside_ci(now.tip)
    except Problem as problem:
        return [refused("forge", problem)]
    except Refused as refusal:
        return [Checkup("forge", "failed", refusal.skipped.detail, "Name another with --base.")]
    if outside:
        message = f"{outside.question} So fixes open as drafts, and you start their CI."
        found.append(Checkup("outside CI", "warning", message, "Trust one with --trust-ci NAME."))
    return found


def _permissions(facts: RepositoryFacts) -> Checkup:
    missing = facts.missing_permissions
    if not missing:
        visibility = "private" if facts.private else "not private"
        return Checkup("forge", "ok", f"The token reaches {facts.url}, which is {visibility}.")
    return Checkup(
        "forge",
        "failed" if needed_permissions(facts) else "warning",
        f"On {facts.url}, the token lacks {', '.join(one.name for one in missing)}.",
        " ".join(dict.fromkeys(one.remedy for one in missing)),
    )


def _gate(now: Snapshot, trust: Trust) -> Checkup:
    name, at_open, at_ci = "workflow gate", now.gate(Stage.OPEN, {}), now.gate(Stage.CI, {})
    if not at_ci.jobs:
        return Checkup(name, "ok", f"No job on {now.branch} holds a fix or its CI.")
    if at_open.refusal(trust):
        message = f"No pull request will open, for {at_open.named}. {at_open.blind}".strip()
    else:
        message = "Pull requests will open, and these jobs keep darner from starting their CI."
    return Checkup(name, "warning", message, _CLEAR, _listed(at_ci))


def _listed(gate: Gate) -> str:
    rows = (f"{job.path} {job.job or 'is unreadable'} {job.sha256 or ''}" for job in gate.jobs)
    return "\n".join(dict.fromkeys(rows))
