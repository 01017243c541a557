"""Whether a new error is a recent fix's doing. When that is in doubt, no fix is blamed."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from darner.delivery.watching.rules import live_at, versions
from darner.issues.deploys.serving import LONGEST_ROLLOUT, LONGEST_WAIT, is_named
from darner.policy.files.kinds import is_documentation
from darner.projects.resources import holders
from darner.records.deployment import Deployment, DeploymentStatus, Doubt
from darner.records.event import Event, MappedError
from darner.records.lineage import SETTLING

_ASK_AGAIN = 30
# Many files have a function of a shorter name, such as `get`.
_TELLING = 8


@dataclass(frozen=True)
class Overlap:
    """What an error's stack shares with a fix. `at_culprit`: so does the frame that raised."""

    files: tuple[str, ...]
    functions: tuple[str, ...]
    at_culprit: bool


@dataclass(frozen=True)
class Served:
    """The deployment that threw the error at that time, and the one that it replaced."""

    deployment: Deployment
    replaced: Deployment | None
    occurred_at: float


@dataclass(frozen=True)
class Unsettled:
    ask_at: float


def overlap_of(
    event: Event, error: MappedError | None, changed: Mapping[str, Collection[str]]
) -> Overlap | None:
    """`changed` has the fix's source files, with their functions."""
    if error is None:
        # No file is known, as in a bundle without a source map.
        names = [_name(frame.function) for frame in event.last.frames]
        known = {name for some in changed.values() for name in some if len(name) >= _TELLING}
        shared = sorted(known.intersection(names))
        return Overlap((), tuple(shared), names[-1] in known) if shared else None
    frames = [one for link in error.frames for one in link if one and one.path in changed]
    places = {(one.path, _name(one.frame.function)) for one in frames}
    files = sorted({path for path, _ in places})
    functions = sorted({name for path, name in places if name in changed[path]})
    at_culprit = error.culprit.path in changed and not error.culprit.rivals
    return Overlap(tuple(files), tuple(functions), at_culprit) if files else None


def _name(function: str | None) -> str:
    return "".join(re.findall(r"[\w$]+", function or "")[-1:])


def served(
    reported: Sequence[Deployment],
    link_id: str,
    first_seen_at: float,
    release: str | None,
    seen_after: Callable[[float], float | None],
    now: float,
) -> Served | Unsettled | None:
    """Which deployment brought a new error. None when that can't be told."""
    begun = [one for one in reported if one.started_at <= first_seen_at]
    under_way = [one for one in begun if _is_under_way(one, begun, first_seen_at)]
    if any(now < one.started_at + LONGEST_ROLLOUT for one in under_way):
        return Unsettled(now + _ASK_AGAIN)
    if any(one.doubt is Doubt.PENDING and now < live_at(one) + LONGEST_WAIT for one in begun):
        return Unsettled(now + _ASK_AGAIN)
    live = versions(reported, link_id)
    earlier = [one for one in live if one.started_at <= first_seen_at]
    fresh = [one for one in earlier if first_seen_at < live_at(one) + SETTLING]
    if under_way or len(fresh) > 1 or not earlier:
        return None
    named = [one for one in earlier if is_named(one, release)]
    if named and earlier[0] not in named:
        return None
    occurred_at: float | None = first_seen_at
    if fresh and len(named) != 1:
        # The old code may have thrown it, so only an occurrence under the new code tells.
        settled_at = live_at(fresh[0]) + SETTLING
        occurred_at = seen_after(settled_at)
        if occurred_at is None and now < settled_at + LONGEST_WAIT:
            return Unsettled(max(settled_at, now + _ASK_AGAIN))
    later = [one for one in live if one not in earlier]
    if occurred_at is None or any(one.started_at <= occurred_at for one in later):
        return None
    return Served(earlier[0], earlier[1] if earlier[1:] else None, occurred_at)


def _is_under_way(one: Deployment, others: Sequence[Deployment], time: float) -> bool:
    """One that has lost its pipeline, or that a later one overtook, is not."""
    if one.status is not DeploymentStatus.ROLLING_OUT or time > one.started_at + LONGEST_ROLLOUT:
        return False
    live = (other for other in others if other.status is DeploymentStatus.LIVE)
    return not any(other.started_at > one.started_at for other in live)


def is_alone(other_paths: Collection[str], resource_id: str, roots: Mapping[str, str]) -> bool:
    """`other_paths` are all that the deployment changed besides the fix."""
    return resource_id not in holders([p for p in other_paths if not is_documentation(p)], roots)
