"""What a job could hand to a fix: secrets, a writing token, a runner, the base branch's cache."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from darner.policy.files.documents import Table
from darner.policy.workflows.expressions import BadExpression, Context, embedded, parse, walk
from darner.policy.workflows.facts import Facts
from darner.policy.workflows.model import Job, Kind, Site, Step
from darner.policy.workflows.reasons import Privilege, Reason
from darner.policy.workflows.triggers import Trait, Trigger

MAX_REASONS = 50
JOB_TOKEN = "secrets.GITHUB_TOKEN"
# Any other name of the same shape could be one that the owner gave to a runner.
HOSTED_RUNNER = re.compile(
    r"ubuntu-(latest|slim|20\.04|(22|24|26)\.04(-arm)?)"
    r"|windows-(latest|2019|2022|2025|11-arm)"
    r"|macos-((latest|12|13|14|15|26)(-large|-xlarge)?|(15|26)-intel)",
    re.IGNORECASE | re.ASCII,
)
# The major version from which a setup action caches unasked, and the input that stops it.
CACHES_UNASKED = {
    "actions/setup-go": (4, "cache"),
    "actions/setup-node": (5, "package-manager-cache"),
}
_VERSION = re.compile(r"v([0-9]{1,3})(\.[0-9]+){0,2}")
_COMMIT = re.compile(r"[0-9a-fA-F]{40}")


class Privileges:
    """Finds each job's privileges once, however many triggers and callers it has."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._access: dict[Job, list[Reason]] = {}
        self._cache: dict[tuple[Job, bool], list[Reason]] = {}

    def under(self, trigger: Trigger, job: Job) -> list[Reason]:
        """The job's own privileges and those of every job that it calls, up to MAX_REASONS."""
        return list(islice(self._under(trigger, job), MAX_REASONS))

    def _under(self, trigger: Trigger, job: Job) -> Iterator[Reason]:
        for one in (job, *job.called):
            yield from self._access_of(one)
            if not trigger.has(Trait.CACHE_STAYS_ON_ITS_BRANCH):
                # A called workflow checks out whatever commit its event names.
                on_default = one is job and trigger.has(Trait.CHECKS_OUT_DEFAULT_BRANCH)
                yield from self._cache_writes(one, on_default)

    def credentials(self, job: Job) -> list[Reason]:
        """What lets a job act as a user. A label added with a read-only token starts no run."""
        return [
            reason
            for reason in self._access_of(job)
            if (reason.code, reason.detail) != (Privilege.READS_SECRET, JOB_TOKEN)
        ]

    def _access_of(self, job: Job) -> list[Reason]:
        if job not in self._access:
            self._access[job] = [reason for rule in ACCESS_RULES for reason in rule(job)]
        return self._access[job]

    def _cache_writes(self, job: Job, on_default: bool) -> list[Reason]:
        if (job, on_default) not in self._cache:
            self._cache[job, on_default] = [
                *(reason for rule in CACHE_RULES for reason in rule(job)),
                *untrusted_checkout(job, self._facts, on_default_branch=on_default),
            ]
        return self._cache[job, on_default]


def reads_secret(job: Job) -> Iterator[Reason]:
    for start in (job.workflow.site("env"), *map(job.site, job.table)):
        for site, text in _texts_about_secrets(start, start.value):
            for spelling in _secrets_in(text, is_condition=site.key == "if"):
                yield Reason.at(site, Privilege.READS_SECRET, spelling)


def passes_secrets(job: Job) -> Iterator[Reason]:
    if job.table.get("secrets"):
        yield Reason.at(job.site("secrets"), Privilege.PASSES_SECRETS)


def default_token(job: Job) -> Iterator[Reason]:
    if permissions_of(job).value is None:
        yield Reason.at(job.site("permissions"), Privilege.DEFAULT_TOKEN)


def write_token(job: Job) -> Iterator[Reason]:
    site = permissions_of(job)
    if isinstance(scopes := site.value, Table):
        if writing := writing_scopes(scopes):
            yield Reason.at(site, Privilege.WRITE_TOKEN, ", ".join(writing))
    elif scopes not in (None, "read-all"):
        yield Reason.at(site, Privilege.WRITE_TOKEN, str(scopes))


def own_runner(job: Job) -> Iterator[Reason]:
    """Gitea and Forgejo host no runners, whatever a label is called."""
    if job.uses and not job.steps and job.workflow.on_github:
        return
    labels = job.table.get("runs-on")
    label = labels[0] if isinstance(labels, list) and len(labels) == 1 else labels
    if not (job.workflow.on_github and HOSTED_RUNNER.fullmatch(str(label))):
        yield Reason.at(job.site("runs-on"), Privilege.OWN_RUNNER, str(label or ""))


def foreign_workflow(job: Job) -> Iterator[Reason]:
    if job.uses and not job.uses.startswith("./"):
        yield Reason.at(job.site("uses"), Privilege.FOREIGN_WORKFLOW, job.uses)


def broken_call(job: Job) -> Iterator[Reason]:
    if job.uses.startswith("./") and not job.callee:
        yield Reason.at(job.site("uses"), Privilege.BROKEN_CALL, job.uses)


def saves_cache(job: Job) -> Iterator[Reason]:
    for step in job.steps:
        if step.kind is Kind.SAVES_CACHE:
            yield Reason.at(step.site, Privilege.SAVES_CACHE, step.uses)


def setup_cache(job: Job) -> Iterator[Reason]:
    for step in job.steps:
        if step.kind is Kind.SETUP and cache_inputs_to_turn_off(step):
            yield Reason.at(step.site, Privilege.SETUP_CACHE, step.uses)


def unread_action(job: Job) -> Iterator[Reason]:
    for step in job.steps:
        if step.kind in (Kind.UNREAD, Kind.LABELER, Kind.BROKEN):
            yield Reason.at(step.site, Privilege.UNREAD_ACTION, step.uses)


def action_after_download(job: Job) -> Iterator[Reason]:
    downloaded = False
    for step in job.steps:
        if downloaded and step.kind is Kind.COMPOSITE:
            yield Reason.at(step.site, Privilege.ACTION_AFTER_DOWNLOAD, step.uses)
        downloaded = downloaded or step.kind is Kind.DOWNLOAD


def untrusted_checkout(job: Job, facts: Facts, *, on_default_branch: bool) -> Iterator[Reason]:
    for step in job.steps:
        if what := doubtful_code(step, facts, on_default_branch=on_default_branch):
            yield Reason.at(step.site, Privilege.UNTRUSTED_CHECKOUT, what)


ACCESS_RULES = (
    reads_secret,
    passes_secrets,
    default_token,
    write_token,
    own_runner,
    foreign_workflow,
    broken_call,
)
CACHE_RULES = (saves_cache, setup_cache, unread_action, action_after_download)


def permissions_of(job: Job) -> Site:
    """A job's own block replaces the workflow's."""
    return (job if "permissions" in job.table else job.workflow).site("permissions")


def writing_scopes(permissions: Table) -> list[str]:
    return [name for name, level in permissions.items() if level not in ("read", "none")]


def cache_inputs_to_turn_off(step: Step) -> list[str]:
    """The inputs through which a setup action caches. A ref that is no version is the latest."""
    asked = any(value not in (None, "") and not _is_false(value) for value in step.inputs("cache"))
    names = ["cache"] if asked else []
    if step.action in CACHES_UNASKED:
        since, switch = CACHES_UNASKED[step.action]
        version = _VERSION.fullmatch(step.ref)
        is_off = all(map(_is_false, step.inputs(switch) or [True]))
        if not is_off and not (version and int(version[1]) < since):
            names.append(switch)
    return list(dict.fromkeys(names))


def doubtful_code(step: Step, facts: Facts, *, on_default_branch: bool) -> str | None:
    """For a checkout of code that a pull request may control, the input that makes it so."""
    if step.kind is not Kind.CHECKOUT:
        return None
    for name in ("repository", "github-server-url"):
        for value in step.inputs(name):
            return f"{name}: {value}"
    for ref in step.inputs("ref") or [None]:
        if ref in (None, ""):
            if not on_default_branch:
                return "no ref"
        elif not _is_trusted_ref(str(ref), facts):
            return f"ref: {ref}"
    return None


def _is_trusted_ref(ref: str, facts: Facts) -> bool:
    return ref.removeprefix("refs/heads/") in facts.trusted_branches or bool(_COMMIT.fullmatch(ref))


def _is_false(value: object) -> bool:
    return str(value).lower() == "false"


def _texts_about_secrets(site: Site, value: object) -> Iterator[tuple[Site, str]]:
    if isinstance(value, str):
        if "secrets" in value.lower():
            yield site, value
    elif isinstance(value, list):
        for item in value:
            yield from _texts_about_secrets(site, item)
    elif isinstance(value, Table):
        for key, item in value.items():
            # Most values are short plain text, and are passed over here for speed.
            if "$" in key or not isinstance(item, str) or "secrets" in item.lower():
                yield from _texts_about_secrets(Site(site.source, value, key), [key, item])


@lru_cache(maxsize=1024)
def _secrets_in(text: str, *, is_condition: bool) -> tuple[str, ...]:
    """Each use of the secrets context, as it is spelled. Text that doesn't parse may be one."""
    try:
        sources = embedded(text) or ([text] if is_condition else [])
        nodes = [
            n for source in sources if "secrets" in source.lower() for n in walk(parse(source))
        ]
    except BadExpression as error:
        return (f"an expression that does not parse, as {error}",)
    return tuple(n.spelling for n in nodes if isinstance(n, Context) and n.path[0] == "secrets")
