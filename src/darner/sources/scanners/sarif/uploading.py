"""Takes an upload: makes issues of its worst new findings, and says what became of the rest."""

import hashlib
import logging
import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import Connection, delete, select

from darner.projects.access import Caller, Right, authorise
from darner.projects.audit import audit
from darner.projects.instance import Instance
from darner.projects.projects import lock_project
from darner.records.refusals import Conflict
from darner.records.resource import clean_root
from darner.sources.scanners.fates import TAKEN, Fate
from darner.sources.scanners.placing import check_out, required_link
from darner.sources.scanners.sarif.allowance import PER_DAY, allowance_of
from darner.sources.scanners.sarif.choosing import Choice, known_findings, placed_results
from darner.sources.scanners.sarif.reading import Result, read_sarif
from darner.sources.scanners.sarif.sorting import commit_scanned, sorted_results
from darner.sources.scanners.sarif.views import Upload, UploadedFinding, UploadOptions, saved_upload
from darner.sources.scanners.taking import Outcome
from darner.store.database import upsert
from darner.store.tables.scanners import sarif_uploads

UPLOADS_KEPT = 200
_MOST_SHOWN = 50

_log = logging.getLogger(__name__)


def upload_sarif(
    instance: Instance, caller: Caller, options: UploadOptions, content: bytes
) -> Upload:
    """Sending it again makes no more issues, and gets the same answer."""
    project_id = options.project_id
    with instance.database.read() as connection:
        right = Right.DECIDE if options.limit > PER_DAY else Right.REPORT
        authorise(connection, caller, project_id, right)
        link, known = required_link(connection, project_id), known_findings(connection, project_id)
    runs, root = read_sarif(content), clean_root(options.root)
    try:
        checkout = check_out(instance, link, commit_scanned(runs, link.url, options.commit))
    except Conflict as refusal:
        _log.warning("A SARIF upload for project %s started nothing: %s", project_id, refusal.cause)
        raise
    paths, least = checkout.tree.paths, options.min_severity
    results = sorted_results(runs, link.url, paths, least, root, options.checkout)
    tools = sorted({run.tool for run in runs})
    upload_id = _upload_id(project_id, checkout.commit, tools, results)
    results = placed_results(results, checkout, known, options.limit)
    database, now = instance.database, instance.now()
    with database.read() if options.dry_run else database.write() as connection:
        if not options.dry_run:
            lock_project(connection, project_id)
        earlier = saved_upload(connection, upload_id)
        made = _made_by(earlier)
        allowance = allowance_of(connection, project_id, options.limit, len(made), now)
        choice = Choice(
            connection, project_id, upload_id, checkout, allowance.room, options.dry_run, now
        )
        outcomes = [made.get(one.issue_id, one) for one in choice.outcomes(results)]
        counts = Counter(one.fate for one in outcomes)
        upload = Upload(
            id=upload_id,
            uploaded_at=now,
            uploaded_by=caller.name,
            commit=checkout.commit,
            tools=tools,
            private=checkout.private,
            dry_run=options.dry_run,
            repeated=earlier is not None,
            min_severity=least,
            result_count=len(results),
            counts={fate: counts[fate] for fate in Fate if counts[fate]},
            findings=_shown(results, outcomes),
            notes=[allowance.why] if counts[Fate.LEFT] else [],
        )
        if lost := next((one for one in results if one.fate is Fate.NOT_IN_REPOSITORY), None):
            place = checkout.redactor.text(lost.finding.place)[:200] or "a result with no file"
            upload.notes.append(f"Not found at this commit: {place}. Check --commit and --root.")
        if not options.dry_run:
            _save(connection, caller, project_id, upload)
    return upload


def _upload_id(project_id: str, commit: str, tools: list[str], results: Sequence[Result]) -> str:
    """A scan that is run again writes other times into its file, and the same results."""
    found = [(one.finding.rule, one.finding.place) for one in results]
    digest = hashlib.sha256(ascii((project_id, commit, tools, sorted(found))).encode()).hexdigest()
    return str(uuid.uuid5(uuid.NAMESPACE_OID, digest))


def _made_by(upload: Upload | None) -> dict[str | None, Outcome]:
    return {
        one.issue_id: Outcome(one.fate, one.issue_id, one.run_id, one.no_run)
        for one in (upload.findings if upload else ())
        if one.fate in TAKEN
    }


def _shown(results: Sequence[Result], outcomes: Sequence[Outcome]) -> list[UploadedFinding]:
    pairs = zip(results, outcomes, strict=True)
    issued = [pair for pair in pairs if pair[1].issue_id or pair[1].fate in TAKEN]
    new_first = sorted(issued, key=lambda pair: pair[1].fate not in TAKEN)[:_MOST_SHOWN]
    return [UploadedFinding(**asdict(one.finding), **asdict(outcome)) for one, outcome in new_first]


def _save(connection: Connection, caller: Caller, project_id: str, upload: Upload) -> None:
    row = {"uploaded_at": upload.uploaded_at, "report": upload.model_dump()}
    new = upsert(connection, sarif_uploads).values(id=upload.id, project_id=project_id, **row)
    connection.execute(new.on_conflict_do_update(index_elements=["id"], set_=row))
    own = select(sarif_uploads.c.id).filter_by(project_id=project_id)
    oldest = own.order_by(sarif_uploads.c.uploaded_at.desc()).offset(UPLOADS_KEPT)
    connection.execute(delete(sarif_uploads).where(sarif_uploads.c.id.in_(oldest)))
    audit(
        connection,
        caller,
        "sarif.upload",
        upload.uploaded_at,
        project_id=project_id,
        target=", ".join(upload.tools),
        target_id=upload.id,
        after={"commit": upload.commit, **{str(fate): n for fate, n in upload.counts.items()}},
    )
    told = "; ".join(f"{count} {fate.message}" for fate, count in upload.counts.items())
    _log.info("SARIF upload %s: %s.", upload.id, told or "no results")
