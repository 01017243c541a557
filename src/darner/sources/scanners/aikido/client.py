"""Calls Aikido's public API."""

from dataclasses import dataclass
from typing import Any

from darner.errors.formats.values import Record, as_number, as_record, as_records
from darner.sources.json_api import Failure, JsonApi
from darner.sources.scanners.aikido.answers import (
    AikidoIssue,
    AikidoRepository,
    issue_of,
    repository_of,
    text_of,
)

MAX_PAGES = 8
_ISSUES_A_PAGE = 1000
_REPOSITORIES_A_PAGE = 200
_WRONG_CLIENT = "Check the client's ID, secret and region, and connect again."
_REMEDIES = {
    400: _WRONG_CLIENT,
    401: _WRONG_CLIENT,
    403: "Give the client the scopes issues:read and repositories:read.",
    404: "Check the region, and that Aikido still has the repository.",
    429: "Aikido takes few calls a minute. Wait for one.",
}


@dataclass(frozen=True)
class Advice:
    """What Aikido says of a group of like issues."""

    description: str = ""
    how_to_fix: str = ""


class Aikido(JsonApi):
    """`calls` counts what has been asked of it, since its rate limit is low."""

    calls = 0

    def sign_in(self, client_id: str, secret: str) -> None:
        grant = {"auth": (client_id, secret), "data": {"grant_type": "client_credentials"}}
        token = text_of(as_record(self._ask("POST", "oauth/token", **grant)), "access_token")
        if not (token and token.isascii() and token.isprintable()):
            raise self.unreadable("it holds no access token")
        self.use_token(token)

    def repositories(self) -> list[AikidoRepository]:
        listed = self._listed("repositories/code", per_page=_REPOSITORIES_A_PAGE)
        return [repository_of(number, one) for number, one in listed.items()]

    def issues(self, repository_id: int, status: str, **filters: str) -> dict[int, AikidoIssue]:
        query = {"filter_code_repo_id": repository_id, "filter_status": status, **filters}
        listed = self._listed("issues/export", format="json", per_page=_ISSUES_A_PAGE, **query)
        return {number: issue_of(number, one) for number, one in listed.items()}

    def advice(self, group_id: int | None) -> Advice:
        try:
            group = as_record(group_id and self._ask("GET", f"public/v1/issues/groups/{group_id}"))
        except Failure as failure:
            if failure.status != 404:
                raise
            return Advice()
        return Advice(text_of(group, "description"), text_of(group, "how_to_fix"))

    def _listed(self, path: str, **query: Any) -> dict[int, Record]:
        """By id. It reads on until nothing is new, whether Aikido shortens pages or has none."""
        found: dict[int, Record] = {}
        for page in range(MAX_PAGES):
            answer = self._ask("GET", f"public/v1/{path}", params={**query, "page": page})
            listed = {as_number(one.get("id")) or 0: one for one in as_records(answer)}
            if answer != as_records(answer) or not all(0 < number < 2**63 for number in listed):
                raise self.unreadable("it is not a list of things with ids")
            if listed.keys() <= found.keys():
                return found
            found |= listed
        raise Failure(
            f"Aikido's list at {path} has more than {MAX_PAGES - 1} pages.",
            "darner reads no more than that. Close or ignore old issues there.",
        )

    def _ask(self, method: str, path: str, **request: Any) -> Any:
        self.calls += 1
        return self._call(method, path, _REMEDIES, **request)[0]
