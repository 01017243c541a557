"""Whether a finished fix may go to the forge now."""

from dataclasses import dataclass

from sqlalchemy import Connection

from darner.issues.lookup import find_issue
from darner.projects.binding import blocker_of
from darner.projects.controls import controls_of
from darner.projects.links import link_of
from darner.projects.settings import Settings, settings_of
from darner.projects.sign_off import sign_off_of
from darner.records.failures import FailureCode
from darner.records.patch import Patch
from darner.records.skips import SkipCode
from darner.records.statuses import Autonomy, Channel, Publication
from darner.records.ways import WAYS, Mode, Way, way_of
from darner.runs.targets import target_of
from darner.store.tables.runs import RunRow


@dataclass(frozen=True)
class Standing:
    """`is_bound`: the project is still on for the repository that the run read."""

    settings: Settings
    is_bound: bool = True
    has_forge: bool = True
    paused: bool = False
    way: Way = WAYS[Channel.SDK]
    # For a fix of someone's pull request: the security sign-off is recorded.
    signed_off: bool | None = None


def standing_of(connection: Connection, run: RunRow, repository: str | None = None) -> Standing:
    """`repository` is the identity of the one that the run read."""
    link, blocker = link_of(connection, run.project_id), blocker_of(connection, run.project_id)
    is_same = link is not None and link.identity == repository
    return Standing(
        settings_of(connection, run.project_id),
        is_bound=is_same and not (blocker and blocker.stops_runs),
        has_forge=bool(link and link.forge_account_id),
        paused=controls_of(connection).paused,
        way=way_of(find_issue(connection, run.issue_id).channel),
        signed_off=bool(sign_off_of(connection)) if target_of(connection, run.id) else None,
    )


def stop_of(standing: Standing) -> SkipCode | FailureCode | None:
    settings = standing.settings
    stops: dict[SkipCode | FailureCode, bool] = {
        **_switched_off(standing),
        SkipCode.REPOSITORY_CHANGED: not standing.is_bound,
        SkipCode.DIAGNOSE_ONLY: settings.autonomy is Autonomy.DIAGNOSE_ONLY,
        SkipCode.SHADOW: settings.publication is Publication.SHADOW,
        SkipCode.FORGE_REQUIRED: not standing.has_forge,
        FailureCode.FEATURE_PAUSED: standing.paused,
    }
    return next((code for code, applies in stops.items() if applies), None)


def switched_off(standing: Standing) -> SkipCode | FailureCode | None:
    """What ends a run even before its diagnosis."""
    return next((code for code, applies in _switched_off(standing).items() if applies), None)


def _switched_off(standing: Standing) -> dict[SkipCode | FailureCode, bool]:
    settings, is_quality = standing.settings, standing.way.mode is Mode.CODE_QUALITY
    may_fix_reviews = settings.review_fixes.enabled and standing.signed_off
    return {
        FailureCode.CODE_QUALITY_DISABLED: is_quality and not settings.code_quality.enabled,
        FailureCode.DARNER_DISABLED: not settings.enabled,
        SkipCode.REVIEW_FIXES_OFF: standing.signed_off is not None and not may_fix_reviews,
    }


def needs_approval(settings: Settings, *, private: bool) -> bool:
    return settings.publication is not Publication.AUTOMATIC or not private


def is_same_change(approved: Patch, carried: Patch) -> bool:
    """The same lines go and come in the same files, wherever in them those now stand."""

    def lines(patch: Patch) -> list[object]:
        return [
            (c.path, c.before is None, c.after is None, [(h.removed, h.added) for h in c.hunks])
            for c in patch
        ]

    return lines(approved) == lines(carried)
