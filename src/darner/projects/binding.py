"""What an owner allows holds for one repository, and does not follow the project to another."""

from dataclasses import dataclass

from sqlalchemy import Connection, select, update

from darner.forges.addresses import parse_address
from darner.projects.audit import DARNER, audit
from darner.projects.links import Link, link_of
from darner.projects.merging import wake_merges
from darner.projects.quality_starts import note_quality
from darner.projects.settings import ReviewFixes, Settings, settings_of
from darner.records.codes import Code
from darner.records.statuses import Autonomy
from darner.store.tables.forge_people import forge_members
from darner.store.tables.projects import projects


class BlockerCode(Code):
    REPOSITORY_REQUIRED = (
        "repository_required",
        "The project has no repository, so darner diagnoses its issues and fixes none.",
        "Run `darner git connect`.",
    )
    REPOSITORY_CHANGED = (
        "repository_changed",
        "darner was turned on for another repository, so it starts no runs.",
        "Run `darner enable` to fix issues in this one.",
    )
    FORGE_REQUIRED = (
        "forge_required",
        "No forge account is linked to the repository, so darner opens no pull requests.",
        "The instance's owner runs `darner forge add`, and then `darner git connect` again.",
    )
    # The link holds the forge's own words for these two.
    ACCESS_LOST = "access_lost"
    PERMISSION_MISSING = "permission_missing"


_DISCONNECTED = (
    "The repository that darner was turned on for is no longer connected, so it starts no runs. "
    "Connect it again with `darner git connect`, or connect another and run `darner enable`."
)


@dataclass(frozen=True)
class Blocker:
    code: BlockerCode
    # With what to do.
    message: str
    stops_runs: bool


def blocker_of(connection: Connection, project_id: str) -> Blocker | None:
    link = link_of(connection, project_id)
    enabled_for = connection.scalar(select(projects.c.enabled_for).filter_by(id=project_id))
    settings = settings_of(connection, project_id)
    found = blocker(settings, enabled_for, link.identity if link else None)
    return found or (forge_blocker(settings, link) if link and settings.enabled else None)


def forge_blocker(settings: Settings, link: Link) -> Blocker | None:
    """A folder on the server is on no forge, and lacks none."""
    if link.forge_account_id and link.trouble_code:
        code = BlockerCode(link.trouble_code)
        message = f"{link.trouble} {link.trouble_remedy}"
        return Blocker(code, message, stops_runs=code is BlockerCode.REPOSITORY_CHANGED)
    is_needed = settings.autonomy is not Autonomy.DIAGNOSE_ONLY and parse_address(link.url)
    if is_needed and not link.forge_account_id:
        code = BlockerCode.FORGE_REQUIRED
        return Blocker(code, f"{code.message} {code.remedy}", stops_runs=False)
    return None


def blocker(settings: Settings, enabled_for: str | None, linked: str | None) -> Blocker | None:
    """Both are repositories' identities. While darner is off, nothing is in its way."""
    required, changed = BlockerCode.REPOSITORY_REQUIRED, BlockerCode.REPOSITORY_CHANGED
    if not settings.enabled:
        return None
    if enabled_for and not linked:
        return Blocker(required, _DISCONNECTED, stops_runs=True)
    if enabled_for and linked != enabled_for:
        return Blocker(changed, f"{changed.message} {changed.remedy}", stops_runs=True)
    if not linked and settings.autonomy is not Autonomy.DIAGNOSE_ONLY:
        return Blocker(required, f"{required.message} {required.remedy}", stops_runs=False)
    return None


def rebind(
    connection: Connection, project_id: str, by_address: str, by_forge: str, now: float
) -> None:
    """The same repository is now known by its forge's id. darner stays on for it, and no more."""
    own = update(projects).filter_by(id=project_id, enabled_for=by_address)
    connection.execute(own.values(enabled_for=by_forge))
    after_relinking(connection, project_id, by_forge, now)


def after_relinking(
    connection: Connection, project_id: str, linked: str | None, now: float
) -> None:
    """The project now points at another repository, or at none. Pointing back restores nothing."""
    settings, own = settings_of(connection, project_id), update(projects).filter_by(id=project_id)
    autonomy = Autonomy.OPEN_PR if settings.autonomy is Autonomy.MERGE else settings.autonomy
    distrust = {
        "allow_ungated_workflows": False,
        "trusted_jobs": (),
        "trusted_ci": (),
        "code_quality": settings.code_quality.model_copy(update={"enabled": False}),
        "review_fixes": ReviewFixes(),
    }
    kept = settings.model_copy(update={"autonomy": autonomy, **distrust})
    connection.execute(own.values(settings=kept.model_dump(mode="json")))
    # Roles from the old repository are asked about at once, and outlast no outage.
    followed = update(forge_members).filter_by(project_id=project_id)
    connection.execute(followed.values(check_at=0, confirmed_at=0))
    wake_merges(connection, project_id)
    note_quality(connection, project_id, kept, now)
    old, new = settings.model_dump(), kept.model_dump()
    audit(connection, DARNER, "settings.reset", now, project_id=project_id, before=old, after=new)
    if settings.enabled:
        connection.execute(own.where(projects.c.enabled_for.is_(None)).values(enabled_for=linked))
