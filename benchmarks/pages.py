"""Times each page of the web app over HTTP, on one busy project.

    python benchmarks/pages.py [--postgres] [--times 1] [--keep DIR] [--calls 20] [--only RE]

`filling.py` has the project's sizes. It exits with 1 if any page's 95th percentile is over 100 ms.
"""

import html
import re
import sys
from functools import partial

import httpx
from api_reads import content_of
from filled import Table, options, served

TARGET_MS = 100


def signed_in(service):
    http = httpx.Client(base_url=service.url, trust_env=False, timeout=60)
    link = service.http.post("/v1/sign-in-links", json={}).raise_for_status().json()["url"]
    csrf = re.search(r'name="csrf" value="(\w+)"', http.get(link).text)[1]
    http.post("/login", data={"csrf": csrf, "code": link.partition("code=")[2]})
    return http


def paths(http, ids):
    """Whatever the menus link to, one thing of each kind, and the heaviest forms of the lists."""
    here, run, issue = f"/projects/{ids['project_id']}", ids["run_id"], ids["issue_id"]
    menus = "".join(re.findall(r"<nav.*?</nav>", http.get(f"{here}/settings").text, re.S))
    yield from dict.fromkeys(map(html.unescape, re.findall(rf'href="({here}[^"]*)"', menus)))
    yield from (f"{here}?days=90", f"{here}/deployments/failed-builds")
    yield from (f"/runs/{run}", f"/runs/{run}/transcript", f"/runs/{run}/fix.diff")
    yield from (f"/issues/{issue}", f"/issues/{issue}/events.svg")
    yield from (f"/scans/{ids['scan_id']}", f"/reviews/{ids['review_id']}")
    yield from (f"{here}/settings/audit?{chosen}" for chosen in ("scope=all", "actor=nobody"))
    for chosen in ("status=all&order=event_count.desc", "search=keyerror", "search=nowhere"):
        yield f"{here}/issues?{chosen}"
    for chosen in (
        *("status=completed", "category=bug&days=30", "order=issue_events.desc"),
        f"involved_resource_id={ids['resource_id']}&order=issue_events.desc",
    ):
        yield f"{here}/runs?{chosen}"


def main():
    asked = options(__doc__, calls=20)
    with served(asked) as filled:
        http, table = signed_in(filled.service), Table(filled, asked)
        for path in filter(table.wants, paths(http, filled.ids)):
            table.time(path, partial(content_of, http, path))
        return table.exit_code(TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
