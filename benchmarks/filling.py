"""Fills an instance with 90 days of one busy project, for the benchmarks of reads."""

import random
import time
import uuid
from dataclasses import replace
from itertools import starmap
from pathlib import Path

from sqlalchemy import insert, select, text, update

from darner.errors.arrivals import read_store
from darner.issues.events.samples import MAX_SAMPLES, keep_sample
from darner.issues.milestones import Mark, mark_run
from darner.projects.projects import create_project
from darner.projects.resources import ensure_resource
from darner.projects.secrets import set_secrets
from darner.publishing.outcomes import Opened
from darner.records.diagnosis import Category
from darner.records.finding import Finding
from darner.records.pulls import Person, PullRequest, PullState
from darner.records.review import Severity
from darner.records.storing import to_document
from darner.records.times import DAY
from darner.runs.daily_costs import add_up_days
from darner.sources.scanners.sarif.uploading import UPLOADS_KEPT
from darner.store.schema import all_tables
from tests.kit import till
from tests.kit.handovers import handover

# At `--times 1`.
SIZES = {
    "events": 1_000_000,
    "issues": 50_000,
    "runs": 10_000,
    "deployments": 10_000,
    "scans": 2_000,
    "reviews": 2_000,
    "audit_entries": 50_000,
}
# At any size. Of the runs with a result, the first wait for approval.
RESOURCES, SECRETS, RESULTS, WAITING, CALLS_A_RUN = 20, 20, 50, 30, 12
EVENT = Path(__file__).parent.parent / "tests" / "samples" / "rooms" / "event.json"
TYPES = ("TypeError", "KeyError", "ValueError", "ConnectionResetError", "IntegrityError")
WORDS = (
    *("cart", "total", "user", "order", "price", "missing"),
    *("invalid", "timeout", "reading", "undefined", "column"),
)
ACTIONS = ("issue.resolve", "issue.ignore", "run.start", "run.approve", "token.create")
FORGE = "https://forge.example/shop/shop"
TABLES = all_tables().tables

# These two are too many to send from Python. An issue's events are spread over its life.
_EVENTS = """
    INSERT INTO events (project_id, id, issue_id, time, received_at, environment)
    WITH RECURSIVE ranks (id, n) AS (
        SELECT id, event_count FROM issues UNION ALL SELECT id, n - 1 FROM ranks WHERE n > 1
    )
    SELECT project_id, substr(id, 1, 23) || (100000000 + n), id,
        first_seen_at + (last_seen_at - first_seen_at) * n / event_count, last_seen_at, environment
    FROM ranks JOIN issues USING (id) ORDER BY id, n
"""
_SPENDING = f"""
    INSERT INTO spending (id, run_id, project_id, public, time, answered,
        input_tokens, cached_input_tokens, output_tokens, cost_usd)
    WITH RECURSIVE calls (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM calls WHERE n < {CALLS_A_RUN})
    SELECT substr(id, 1, 34) || (10 + n), id, project_id, false, time, true, 1000, 1000, 1000, 0.02
    FROM calls, (
        SELECT id, project_id, created_at AS time FROM runs
        UNION ALL SELECT id, project_id, requested_at FROM scans
        UNION ALL SELECT id, project_id, created_at FROM reviews
    ) AS spenders ORDER BY time, n
"""

chance = random.Random(1)


def fill(instance, times):
    """Gives the id of one thing of each kind, under its name in the API's paths."""
    with instance.database.write() as connection:
        if instance.database.is_sqlite:
            connection.exec_driver_sql(f"PRAGMA cache_size = {-(2**20)}")
        else:  # Checking each foreign key would be most of the time.
            connection.exec_driver_sql("SET LOCAL session_replication_role = replica")
        ids = Filling(connection, times).all()
    set_secrets(instance, ids["project_id"], {f"KEY_{n}": new_id() for n in range(SECRETS)})
    add_up_days(instance)  # As the worker does each hour.
    return ids


def new_id():
    return str(uuid.UUID(int=chance.getrandbits(128), version=4))


def new_hash():
    return f"{chance.getrandbits(160):040x}"


def sentence():
    return " ".join(chance.choices(WORDS, k=9)) + f" {chance.getrandbits(24):x}"


def new_finding():
    about, path = ". ".join(sentence() for _ in range(4)), f"src/{chance.choice(WORDS)}/views.py"
    finding = Finding("unchecked-input", sentence(), about, path, 7, 9, chance.choice([*Severity]))
    return to_document(finding)


class Filling:
    def __init__(self, connection, times):
        self.connection, self.now = connection, time.time()
        self.sizes = {name: max(1, round(size * times)) for name, size in SIZES.items()}
        self.sizes["sarif_uploads"] = UPLOADS_KEPT
        self.project_id = create_project(connection, "shop", self.now).id
        self.parts = [
            ensure_resource(connection, self.project_id, f"part-{n}") for n in range(RESOURCES)
        ]

    def all(self):
        issues = self.add("issues", map(self.issue, self.event_counts()))
        runs = self.add("runs", map(self.run, chance.choices(issues[::2], k=self.sizes["runs"])))
        self.add_roles(runs)
        self.add_pull_requests([run for run in runs if run["pull_request_state"] != "none"])
        deployments = self.add_deployments(issues)
        scans = self.add_scans(deployments, runs)
        reviews = self.add_reviews()
        self.add("sarif_uploads", map(self.upload, self.moments("sarif_uploads")))
        self.add("audit_entries", map(self.audit_entry, self.moments("audit_entries")))
        for statement in (_EVENTS, _SPENDING):
            self.connection.execute(text(statement))
        busiest = max(issues, key=lambda issue: issue["event_count"])["id"]
        self.add_samples(busiest)
        return {
            "project_id": self.project_id,
            "resource_id": self.parts[0],
            "issue_id": busiest,
            "issue_with_runs": runs[0]["issue_id"],
            "run_id": self.add_results(),
            "deployment_id": deployments[0]["id"],
            "scan_id": scans[0]["id"],
            "review_id": reviews[0]["id"],
        }

    def add(self, name, rows):
        """Each row gets the project's id, if the table has a place for it."""
        own = {"project_id": self.project_id} if "project_id" in TABLES[name].c else {}
        if rows := [own | row for row in rows]:
            self.connection.execute(insert(TABLES[name]), rows)
        return rows

    def moments(self, name):
        return sorted(self.now - chance.uniform(0, 89 * DAY) for _ in range(self.sizes[name]))

    def event_counts(self):
        """By Zipf's law."""
        size = self.sizes["issues"]
        counts, weights = [1] * size, [1 / rank for rank in range(1, size + 1)]
        for place in chance.choices(range(size), weights, k=self.sizes["events"] - size):
            counts[place] += 1
        chance.shuffle(counts)
        return counts

    def issue(self, event_count):
        first = self.now - chance.uniform(0, 89 * DAY)
        return {
            "id": new_id(),
            "resource_id": chance.choice(self.parts),
            "environment": chance.choices(("production", "staging", "preview"), (900, 99, 1))[0],
            "source": chance.choices(("runtime", "build"), (999, 1))[0],
            "channel": "sdk",
            "exception": True,
            "public": False,
            "title": f"{chance.choice(TYPES)}: {sentence()}",
            "culprit": f"handle_{chance.choice(WORDS)} (src/{chance.choice(WORDS)}/views.py)",
            "status": chance.choices(("open", "resolved", "ignored"), (800, 199, 1))[0],
            "event_count": event_count,
            "first_seen_at": first,
            "last_seen_at": chance.uniform(first, self.now),
            "last_release": new_hash(),
        }

    def run(self, issue):
        created = chance.uniform(issue["first_seen_at"], self.now)
        [status] = chance.choices(
            ("completed", "pr_open", "failed", "cancelled"), (700, 99, 200, 1)
        )
        states = {"pr_open": "open", "completed": chance.choice(("merged", "closed", "none"))}
        state = states.get(status, "none")
        return {
            "id": new_id(),
            "issue_id": issue["id"],
            "resource_id": issue["resource_id"],
            "status": status,
            "trigger": "event",
            "autonomy": "open_pr",
            "public": False,
            **dict.fromkeys(("created_at", "not_before", "started_at", "finished_at"), created),
            **{name: sentence() for name in ("title", "fix_summary", "activity")},
            "category": chance.choice([*Category, None]),
            "failure_code": {"failed": "timed_out", "cancelled": "cancelled"}.get(status),
            "pull_request_state": state,
            "pull_request_opened_at": None if state == "none" else created,
        }

    def add_roles(self, runs):
        roles = (
            {
                "run_id": run["id"],
                "resource_id": part,
                "roles": ["issue"] * (part == run["resource_id"]) + ["cause"],
            }
            for run in runs
            for part in sorted({run["resource_id"], chance.choice(self.parts)})
        )
        self.add("run_resources", roles)

    def add_pull_requests(self, runs):
        """Every merged fix has gone live. Nothing is due, so the worker leaves them alone."""
        pulls, watches, facts = [], [], []
        for number, run in enumerate(runs, 1):
            state, at, head = run["pull_request_state"], run["created_at"], new_hash()
            branch, url = f"darner/{run['id'][:8]}", f"{FORGE}/pull/{number}"
            pulls.append(
                {
                    "run_id": run["id"],
                    # An issue may have only one open, and some here have two.
                    "issue_id": new_id(),
                    "repository": FORGE,
                    "number": number,
                    "opened": to_document(
                        Opened(number, url, branch, "main", (head,), False, None)
                    ),
                    "state": state,
                    "draft": False,
                    "head": head,
                    "opened_at": at,
                    "merge_status": "held",
                    "hold_reasons": [],
                    "ci": "passed",
                    "ci_since": at,
                }
            )
            if state == "merged":
                live = {"merged_at": at, "deployed_at": at, "outcome": "effective"}
                watches.append({"run_id": run["id"], "resource_id": run["resource_id"], **live})
            more = {"merged": ("merged", "live", "resolved"), "closed": ("closed",)}.get(state, ())
            fact = {"subject": run["id"], "category": run["category"], "amount": chance.random()}
            facts += [{"kind": kind, "time": at, **fact} for kind in ("opened", *more)]
        branches = ({"run_id": one["run_id"], "branch": one["opened"]["branch"]} for one in pulls)
        self.add("handovers", branches)
        self.add("pull_requests", pulls)
        self.add("watches", watches)
        self.add("outcomes", facts)

    def add_deployments(self, issues):
        """One in 20 failed."""
        rows = [
            {
                "id": new_id(),
                "resource_id": chance.choice(self.parts),
                "environment": chance.choices(("production", "staging", "preview"), (700, 299, 1))[
                    0
                ],
                "status": "live" if number % 20 else "failed",
                "issue_id": None if number % 20 else chance.choice(issues)["id"],
                "reported_by": "pipeline",
                "started_at": at,
                "finished_at": at,
                **dict.fromkeys(("commit_sha", "release"), new_hash()),
                "dirty": False,
                "trusted": False,
                "verification": "repository",
            }
            for number, at in enumerate(self.moments("deployments"))
        ]
        self.add("deployments", rows)
        failures = (
            {
                "id": new_id(),
                "deployment_id": one["id"],
                "issue_id": one["issue_id"],
                "name": "deploy",
                "commit_sha": one["commit_sha"],
                "log": sentence() * 60,
                "failed_at": one["finished_at"],
            }
            for one in rows[::20]
        )
        self.add("build_failures", failures)
        return rows

    def add_scans(self, deployments, runs):
        """Each covers a deploy and has three findings, of which one made an issue with runs."""
        covered = chance.sample(deployments, self.sizes["scans"])
        rows = [
            {
                "id": new_id(),
                "link_id": self.project_id,
                "roots": [""],
                "status": "completed",
                "outcome": "scanned",
                "base_sha": new_hash(),
                "head_sha": one["commit_sha"],
                **dict.fromkeys(("requested_at", "started_at", "completed_at"), one["finished_at"]),
            }
            for one in covered
        ]
        self.add("scans", rows)
        pairs = zip(rows, covered, strict=True)
        self.add("scan_deploys", ({"scan_id": s["id"], "deployment_id": d["id"]} for s, d in pairs))
        by_age = sorted(runs, key=lambda run: run["created_at"], reverse=True)
        newest_first = sorted(rows, key=lambda scan: scan["completed_at"], reverse=True)
        findings = (
            {
                "scan_id": scan["id"],
                "position": position,
                "key": new_hash(),
                "fate": fate,
                "finding": new_finding(),
                "path": "src/views.py",
                "issue_id": run["issue_id"],
            }
            for scan, run in zip(newest_first, by_age, strict=False)
            for position, fate in enumerate(("created", "duplicate", "duplicate"))
        )
        self.add("scan_findings", findings)
        return rows

    def add_reviews(self):
        """Each has three findings."""
        rows = self.add("reviews", starmap(self.review, enumerate(self.moments("reviews"), 1)))
        findings = (
            {
                "id": new_id(),
                "review_id": review["id"],
                "position": position,
                "finding": (finding := new_finding()),
                "severity": finding["severity"],
                "excerpt": {"first_line": 4, "lines": [sentence() for _ in range(9)]},
            }
            for review in rows
            for position in range(3)
        )
        self.add("review_findings", findings)
        return rows

    def review(self, number, at):
        url, head, by = f"{FORGE}/pull/{number}", new_hash(), Person("developer")
        listed = (number, url, sentence(), sentence() * 10, by, f"work-{number}", True)
        pull = PullRequest(
            *listed, PullState.OPEN, False, head, "main", head, (), False, None, None
        )
        return {
            "id": new_id(),
            "repository": FORGE,
            "number": number,
            "head_sha": head,
            "pull": to_document(pull),
            "private": True,
            "status": "published",
            "trigger": "mention",
            "started_by": by.login,
            "created_at": at,
            "finished_at": at,
        }

    def upload(self, at):
        taken = {"fate": "known", "issue_id": new_id(), "run_id": None, "no_run": None}
        report = {
            "id": new_id(),
            "uploaded_at": at,
            "uploaded_by": "pipeline",
            "commit": new_hash(),
            "tools": ["Semgrep"],
            "private": True,
            "notes": [],
            "dry_run": False,
            "repeated": False,
            "min_severity": "major",
            "result_count": 10,
            "counts": {"known": 10},
            "findings": [new_finding() | taken | {"explanation": ""} for _ in range(10)],
        }
        return {"id": report["id"], "uploaded_at": at, "report": report}

    def audit_entry(self, at):
        return {
            "at": at,
            "project_name": "shop",
            "actor_kind": "person",
            "actor_name": f"person-{chance.randrange(20)}",
            "action": chance.choices(ACTIONS, (500, 200, 200, 99, 1))[0],
            "target": sentence(),
            "target_id": new_id(),
            "before": {"status": "open"},
            "after": {"status": "resolved"},
        }

    def add_samples(self, issue_id):
        [arrival] = read_store(EVENT.read_bytes())
        for number in range(MAX_SAMPLES):
            own = {"id": new_hash()[:32], "time": self.now - number, "release": new_hash()}
            keep_sample(self.connection, issue_id, replace(arrival.event(), **own))

    def add_results(self):
        """Each has a diff of 400 lines. The last, whose id this gives, has its whole history."""
        runs = TABLES["runs"]
        newest = select(runs.c.issue_id, runs.c.id).filter_by(pull_request_state="none")
        found = self.connection.execute(newest.order_by(runs.c.created_at.desc()).limit(RESULTS))
        *others, last = dict(found.all()).values()
        for run_id in (*others, last):
            code = "".join(
                f"def total_{run_id[:8]}_{n}(item):\n    return {n}\n" for n in range(200)
            )
            result = handover(files=till.GOOD_PATCH | {"till/more.py": code}).result
            self.add("run_results", [{"run_id": run_id, "result": to_document(result)}])
        waiting = update(runs).where(runs.c.id.in_(others[:WAITING]))
        self.connection.execute(waiting.values(status="awaiting_approval", failure_code=None))
        pending = {"approval": "pending", "expires_at": self.now + 365 * DAY, "branch": "darner/x"}
        self.add("handovers", ({"run_id": one, **pending} for one in others[:WAITING]))
        for mark in (Mark.STARTED, Mark.DIAGNOSING, Mark.FIXING, Mark.REVIEWING, Mark.COMPLETED):
            mark_run(self.connection, last, mark, self.now)
        for number in range(CALLS_A_RUN):
            sent, reply = ("\n".join(sentence() for _ in range(lines)) for lines in (60, 15))
            said = {"speaker": "fixer", "sent": sent, "reply": reply, "usage": {"calls": 1}}
            row = {"run_id": last, "id": new_id(), "time": self.now + number, "exchange": said}
            self.add("transcripts", [row])
        return last
