"""A project with something behind every read that an agent is offered."""

from sqlalchemy import insert

from darner.records.conversation import Usage
from darner.records.finding import Finding
from darner.records.storing import to_document
from darner.sources.slack.channels import LIMITS
from darner.store.columns import new_id
from darner.store.tables.builds import build_failures
from darner.store.tables.pull_requests import handovers
from darner.store.tables.reviews import review_findings, reviews
from darner.store.tables.scanners import aikido_connections
from darner.store.tables.scans import scan_findings, scans
from darner.store.tables.sentry import sentry_connections
from darner.store.tables.slack import slack_channels, slack_workspaces
from darner.store.tables.transcripts import transcripts
from tests.kit.instances import api, make_issue
from tests.kit.merges import mergeable
from tests.kit.notifying import Notifier
from tests.kit.results import finished_run
from tests.kit.sarif import sarif

HOOK_PATH = "/hooks/not-for-agents"
SENTRY_TOKEN = "not-for-agents-either"
PULL = mergeable().forge.standing.pull
FINDING = Finding("unchecked-null", "The cart may be empty", "Nothing checks it.", "api/app.py", 1)

# What each tool shows of the seed. A new tool needs a line, and its data below.
SHOWN = {
    "list_issues": "grand_total",
    "get_issue": "shop/cart.py",
    "list_samples": "read_grand_total",
    "get_backlog": "never run",
    "list_runs": "awaiting_approval",
    "get_run": "Default the quantity to 1",
    "get_timeline": '"kind":"queued"',
    "get_transcript": "The quantity is missing.",
    "list_approvals": "till/cart.py",
    "list_scans": FINDING.title,
    "get_scan": FINDING.title,
    "list_reviews": '"minor":1',
    "get_review": FINDING.title,
    "list_deployments": "1.4.2",
    "get_deployment": "1.4.2",
    "list_builds": "compile the cart",
    "list_sarif_uploads": '"tools":["lint"]',
    "get_stats": '"issues_opened":1',
    "list_resources": '"name":"shop"',
    "get_settings": '"enabled":true',
    "get_git_connection": '"production_branch":"main"',
    "list_notification_destinations": "on-call",
    "list_sentry_connections": '"sentry_project":"storefront"',
    "list_aikido_connections": '"repository_name":"shop-in-aikido"',
    "list_slack_channels": '"name":"bugs"',
    "list_capabilities": '"name":"model"',
    "list_merge_obstacles": "no_trusted_deploys",
}


def seed(shop, url):
    """The ids, by the name of the argument that takes each. `url` is a server of the test's."""
    instance, project, now = shop.instance, shop.project, shop.instance.now()
    issue_id, scan_id, review_id = shop.crash(name="grand_total"), new_id(), new_id()
    waiting = {"status": "awaiting_approval", "pull_request_skipped": None}
    run_id = finished_run(instance, project, issue_id=issue_id, **waiting)
    make_issue(instance, project, title="ValueError: never run")
    Notifier(instance, project).add(url + HOOK_PATH, name="on-call")
    said = {"speaker": "fixer", "sent": "Why?", "reply": "The quantity is missing."}
    found = {"position": 0, "finding": to_document(FINDING)}
    rows = (
        insert(handovers).values(run_id=run_id, branch="darner/total"),
        insert(transcripts).values(
            run_id=run_id, id=new_id(), time=now, exchange=said | {"usage": vars(Usage())}
        ),
        insert(scans).values(
            id=scan_id,
            project_id=project.id,
            link_id=new_id(),
            status="completed",
            outcome="scanned",
            roots=[""],
            requested_at=now,
        ),
        insert(scan_findings).values(
            scan_id=scan_id, path=FINDING.path, key=FINDING.fingerprint, fate="capped", **found
        ),
        insert(reviews).values(
            id=review_id,
            project_id=project.id,
            repository="shop",
            number=PULL.number,
            head_sha=PULL.head_commit,
            pull=to_document(PULL),
            private=True,
            status="published",
            trigger="person",
            started_by="owner",
            created_at=now,
        ),
        insert(review_findings).values(id=new_id(), review_id=review_id, severity="minor", **found),
        insert(build_failures).values(
            id=new_id(),
            project_id=project.id,
            issue_id=issue_id,
            name="compile the cart",
            log="",
            failed_at=now,
        ),
        *_connections(instance, project, url),
    )
    with instance.database.write() as connection:
        for row in rows:
            connection.execute(row)
    upload = {"project_id": project.id, "commit": shop.head}
    api(instance).post("/v1/sarif-uploads", params=upload, content=sarif()).raise_for_status()
    return {
        "deployment_id": shop.report(release="1.4.2").id,
        "issue_id": issue_id,
        "run_id": run_id,
        "scan_id": scan_id,
        "review_id": review_id,
    }


def _connections(instance, project, url):
    now, workspace_id = instance.now(), new_id()
    polled = {"project_id": project.id, "server": url, "poll_at": now, "not_before": now}
    yield insert(sentry_connections).values(
        id=new_id(),
        resource_id=project.resource_id,
        product="sentry",
        organization="acme",
        sentry_project="storefront",
        sentry_project_id="1",
        sealed_token=instance.vault.seal(SENTRY_TOKEN),
        server_side=True,
        can_write=True,
        connected_at=now,
        followed_since={},
        bookmark={},
        failures=0,
        **polled,
    )
    yield insert(aikido_connections).values(
        id=new_id(),
        repository_id=1,
        repository_name="shop-in-aikido",
        link_url=url,
        has_webhook=True,
        bound_at=now,
        heard=[],
        failures=0,
        **polled,
    )
    yield insert(slack_workspaces).values(
        id=workspace_id,
        team_id="T1",
        name="Acme",
        mode="events",
        api_url=url,
        site_url=url,
        bot_user_id="U1",
        bot_name="darner",
        connected_at=now,
    )
    yield insert(slack_channels).values(
        id="C1",
        workspace_id=workspace_id,
        project_id=project.id,
        name="bugs",
        bound_at=now,
        **LIMITS,
    )
