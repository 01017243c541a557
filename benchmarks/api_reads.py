"""Times every read of the API over HTTP, on one busy project.

    python benchmarks/api_reads.py [--postgres] [--times 1] [--keep DIR] [--calls 25] [--only RE]

`filling.py` has the project's sizes. It exits with 1 if any call's 95th percentile is over 50 ms.
"""

import sys
from functools import partial

from filled import Table, options, served

TARGET_MS = 50


def plain_calls(http, ids):
    """Each GET that the API describes, with as many rows as it gives."""
    for path, methods in http.get("/openapi.json").json()["paths"].items():
        if "get" in methods:
            taken = {one["name"] for one in methods["get"].get("parameters", ())}
            given = ("limit=100" * ("limit" in taken), "{own}" * ("project_id" in taken))
            yield f"{path}?{'&'.join(given)}".format(own=f"project_id={ids['project_id']}", **ids)


def narrowed_calls(ids):
    """Each filter and order of the lists, with how many pages to go down first."""
    resource, issue, run = ids["resource_id"], ids["issue_with_runs"], ids["run_id"]
    by_events = "order=issue_events.desc"
    run_filters = (
        *("", "status=completed", "status=cancelled", "status=queued", "category=bug"),
        *("category=uncategorized", "pull_request_state=open", "days=7", "days=90"),
        *(f"resource_id={resource}", f"involved_resource_id={resource}", f"issue_id={issue}"),
        *(f"id_prefix={run[:8]}", "status=failed&category=bug&days=30"),
    )
    for chosen in run_filters:
        for more in ("", "include=counts", by_events, f"{by_events}&include=counts"):
            yield f"runs?limit=100&{chosen}&{more}", 0
    for order in ("created_at.desc", "created_at.asc", "issue_events.desc"):
        yield f"runs?limit=100&order={order}", 95
    issue_filters = (
        *("", "status=open", "status=ignored", "source=build", "source=report"),
        *("environment=preview", f"resource_id={resource}", f"id_prefix={issue[:8]}"),
        *("search=keyerror", "search=abc1", "search=nowhere", "search=nowhere&status=open"),
    )
    for column in ("last_seen_at", "first_seen_at", "event_count"):
        for chosen in issue_filters:
            yield f"issues?limit=100&order={column}.desc&{chosen}", 0
        yield f"issues?limit=100&order={column}.asc", 0
        yield f"issues?limit=100&order={column}.desc", 300
    for path in ("stats", "resources"):
        for chosen in ("days=217", "days=217&category=bug", "days=217&category=uncategorized"):
            yield f"{path}?{chosen}", 0
    for path, filters in {
        "deployments": (f"resource_id={resource}", "environment=preview", "status=rolling_out"),
        "scans": (f"id_prefix={ids['scan_id'][:8]}",),
        "reviews": ("number=1",),
        "audit": ("action=token", "actor=nobody", f"target_id={run}", "days=1&action=token"),
    }.items():
        for chosen in filters:
            yield f"{path}?limit=100&{chosen}", 0


def calls(http, ids):
    yield from ((url, 0) for url in plain_calls(http, ids))
    for path, pages in narrowed_calls(ids):
        yield f"/v1/{path}&project_id={ids['project_id']}", pages


def go_down(http, url, pages):
    """The address of the page after that many, or of the last one, and its number."""
    address, number = url, 1
    while number <= pages and (cursor := http.get(address).json()["next_cursor"]):
        address, number = f"{url}&cursor={cursor}", number + 1
    return address, number


def content_of(http, url):
    return http.get(url).raise_for_status().content


def main():
    asked = options(__doc__, calls=25)
    with served(asked) as filled:
        http, table = filled.service.http, Table(filled, asked)
        for url, pages in calls(http, filled.ids):
            name = url.partition("project_id=")[0].replace("&&", "&").replace("?&", "?").strip("&?")
            if table.wants(name):
                address, number = go_down(http, url, pages)
                name += f" (page {number})" * bool(pages)
                table.time(name, partial(content_of, http, address))
        return table.exit_code(TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
