"""What would keep every fix of a project from merging, found before there is one."""

from sqlalchemy import select

from darner.delivery.handover.terms import destination_of
from darner.forges.interface import Forge, ForgeError
from darner.projects.instance import Instance
from darner.projects.links import link_of
from darner.projects.settings import settings_of
from darner.records.codes import Code
from darner.records.deployment import Verification
from darner.records.statuses import Publication
from darner.store.tables.deployments import deployments


class Obstacle(Code):
    NEEDS_APPROVAL = (
        "needs_approval",
        "Only a fix that opens by itself, in a private repository, merges by itself.",
        "Use `--publication automatic` there, or merge the fixes yourself.",
    )
    NO_TRUSTED_DEPLOYS = (
        "no_trusted_deploys",
        "No trusted deployment has been seen, so every fix is held.",
        "Deploy through the forge, or run `darner deploy report --files DIR` with a project's "
        "token that was made with `--trusted-deploys`.",
    )
    NO_REQUIRED_CHECKS = (
        "no_required_checks",
        "The production branch requires no check, so every fix is held.",
        "Require one that your CI reports on pull requests.",
    )
    REPOSITORY_REQUIRES_APPROVAL = (
        "repository_requires_approval",
        "The production branch requires an approving review, so every fix is held.",
        "Merge the fixes yourself, or drop that rule.",
    )
    RULES_BYPASS = (
        "rules_bypass",
        "darner can bypass the production branch's rules, so every fix is held.",
        "Make the rules apply to darner's account.",
    )
    UNCHECKED_RULES = (
        "unchecked_rules",
        "The production branch has a rule that darner can't read or check, so every fix is held.",
        "A held fix names the rule.",
    )
    FORGE_UNREAD = (
        "forge_unread",
        "The forge did not show the production branch's rules.",
        "Try again, and check darner's access if it lasts.",
    )


def obstacles_to_merging(instance: Instance, project_id: str) -> list[Obstacle]:
    """It asks the forge."""
    trusted = {"project_id": project_id, "trusted": True, "verification": Verification.FILES}
    with instance.database.read() as connection:
        link, settings = link_of(connection, project_id), settings_of(connection, project_id)
        deployed = connection.scalar(select(deployments.c.id).filter_by(**trusted).limit(1))
    applies = {
        Obstacle.NEEDS_APPROVAL: settings.publication is not Publication.AUTOMATIC,
        Obstacle.NO_TRUSTED_DEPLOYS: deployed is None,
    }
    found = list(filter(applies.get, applies))
    if link and (to := destination_of(instance, link)):
        found += _on_the_forge(to.forge, link.production_branch)
    return list(dict.fromkeys(found))


def _on_the_forge(forge: Forge, branch: str) -> list[Obstacle]:
    try:
        base = forge.merging.base_branch(branch)
    except ForgeError:
        return [Obstacle.FORGE_UNREAD]
    applies = {
        Obstacle.NEEDS_APPROVAL: not base.private,
        Obstacle.NO_REQUIRED_CHECKS: base.whole and not base.required_checks,
        Obstacle.REPOSITORY_REQUIRES_APPROVAL: base.required_approvals > 0,
        Obstacle.RULES_BYPASS: base.darner_can_bypass,
        Obstacle.UNCHECKED_RULES: bool(base.unchecked) or not base.whole,
    }
    return list(filter(applies.get, applies))
