"""The log of a workflow's job, which GitHub keeps on another host."""

import re
from urllib.parse import urlsplit

from darner.forges.github.api import Api
from darner.records.checks import ACTIONS, Check

# A job's id is its check run's, and ends the address of its page.
_JOB = re.compile(r"/(?:job|runs)/(\d{1,20})$", re.ASCII)


def read_job_log(api: Api, check: Check) -> bytes | None:
    if check.reporter != ACTIONS or check.app_id is None or not (job := _JOB.search(check.url)):
        return None
    there = api.location(f"/actions/jobs/{job[1]}/logs")
    if urlsplit(there).scheme != "https" and not there.startswith(f"{api.transport.url}/"):
        return None
    # The address is signed, and gets no token.
    answer = api.transport.send("GET", there)
    return answer.content if answer.status == 200 else None
