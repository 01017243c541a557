"""A revision's fix goes onto its pull request's branch."""

from dataclasses import replace

from darner.delivery.handover.trouble import through
from darner.delivery.pulls.rows import opened_of, pull_of, record_revision, with_commit
from darner.git.commits import commits_since
from darner.publishing.destination import Destination
from darner.publishing.handover import Handover, Terms
from darner.publishing.revision import push_revision
from darner.records.holds import HoldCode
from darner.records.run import Result
from darner.records.skips import SkipCode
from darner.runs.claim import Wait
from darner.runs.endings import Ending
from darner.runs.site import Site

_CHECK_SECONDS = 1


def check_revision(site: Site, result: Result, pull_id: str) -> None:
    """Ends one that changes nothing, or that would cost the pull request its proof."""
    assert result.fix and result.verdict
    if result.fix.patch == site.brief.earlier:
        raise Ending.skipping(SkipCode.NO_PATCH, "The revision leaves the fix as it was.")
    with site.claim.instance.database.read() as connection:
        pull = pull_of(connection, pull_id)
    assert pull
    was_proven = all(one.code is not HoldCode.UNPROVEN for one in opened_of(pull).holds)
    if was_proven and not result.verdict.proof.proven:
        raise Ending.skipping(SkipCode.REVISION_UNPROVEN)
    # A check that is under way may be starting CI. Later ones see this run, and leave the branch.
    if (pull.leased_until or 0) > site.claim.instance.now():
        raise Wait(None, _CHECK_SECONDS)


def revise(site: Site, to: Destination, handover: Handover, terms: Terms, pull_id: str) -> None:
    claim, brief = site.claim, site.brief
    with claim.instance.database.read() as connection:
        pull = pull_of(connection, pull_id)
    assert pull and site.repository and brief.base and brief.revises
    opened = opened_of(pull)
    # The patch was read from these, so it holds their changes. A commit since then stops the push.
    read = commits_since(site.repository, brief.base, brief.revises)
    covering = replace(opened, commits=tuple(dict.fromkeys((*read, *opened.commits))))
    revised = through(claim, lambda: push_revision(to, covering, handover, terms))
    own = with_commit(replace(revised, commits=opened.commits), revised.commits[-1])
    with claim.instance.database.write() as connection:
        record_revision(connection, claim.run.id, pull_id, own, claim.instance.now())
