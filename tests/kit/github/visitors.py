"""What a person meets on the fake GitHub: signing in, installing an App, and listings.

Whoever `login` names is signed in there, and agrees to everything.
"""

import base64
import hashlib
import json
import secrets
from urllib.parse import parse_qsl, urlencode

from tests.kit.github import access, views
from tests.kit.github.messages import Answer, Refusal
from tests.kit.github.openapi import Mismatch
from tests.kit.github.state import Grant


class Visitors:
    def __init__(self, hub, *to_install):
        self.hub, self.login, self._to_install = hub, None, to_install
        # By client id: the secret, and the manifest. By code: what was asked, and by whom.
        self._clients, self._codes, self._manifests = {}, {}, []
        hub.intercept = self.answer

    def add_client(self, callback):
        client = {"client_id": secrets.token_hex(10), "client_secret": secrets.token_hex(20)}
        self._clients[client["client_id"]] = client["client_secret"], [callback]
        return client

    def answer(self, request):
        if request.path.endswith("/settings/apps/new"):
            self._manifests.append(json.loads(dict(parse_qsl(request.body.decode()))["manifest"]))
        if request.path.endswith("/installations/new"):
            return self._install()
        routes = {
            "/login/oauth/authorize": self._authorize,
            "/login/oauth/access_token": self._exchange,
            "/api/v3/user": self._user,
            "/api/v3/user/repos": self._own_repositories,
            "/api/v3/app/installations": self._installations,
            "/api/v3/installation/repositories": self._installed_repositories,
        }
        return routes[request.path](request) if request.path in routes else None

    def _install(self):
        self.hub.install([*self.hub.apps.values()][-1], *self._to_install)
        made = next(a.body for r, a in self.hub.exchanges if r.path.endswith("/conversions"))
        manifest = self._manifests[-1]
        self._clients[made["client_id"]] = made["client_secret"], manifest["callback_urls"]
        return Answer(302, headers={"Location": f"{manifest['setup_url']}?installation_id=1"})

    def _authorize(self, request):
        asked = dict(parse_qsl(request.query))
        if asked["redirect_uri"] not in self._clients[asked["client_id"]][1]:
            raise Mismatch(f"{asked['redirect_uri']} is not the client's callback")
        if asked["code_challenge_method"] != "S256":
            raise Mismatch("GitHub takes only S256")
        self._codes[code := secrets.token_hex(10)] = asked, self.hub.account(self.login)
        back = urlencode({"code": code, "state": asked["state"]})
        return Answer(302, headers={"Location": f"{asked['redirect_uri']}?{back}"})

    def _exchange(self, request):
        if "application/json" not in request.headers["Accept"]:
            raise Mismatch("GitHub would answer with a form")
        sent = dict(parse_qsl(request.body.decode()))
        if sent["client_secret"] != self._clients[sent["client_id"]][0]:
            return Answer(200, {"error": "incorrect_client_credentials"})
        asked, account = self._codes.pop(sent["code"], ({}, None))
        hashed = hashlib.sha256(sent["code_verifier"].encode()).digest()
        if asked.get("code_challenge") != base64.urlsafe_b64encode(hashed).decode().rstrip("="):
            return Answer(200, {"error": "bad_verification_code"})
        self.hub.grants[token := "_".join(["ghu", secrets.token_hex(18)])] = Grant(account, {})
        return Answer(200, {"access_token": token, "token_type": "bearer", "expires_in": 28800})

    def _user(self, request):
        account = access.calling_grant(self.hub, request).account
        return self._described(request, views.account(account))

    def _own_repositories(self, request):
        login = access.calling_grant(self.hub, request).account.login
        return self._described(request, [_listed(r) for r in self.hub.repos if r.role(login)])

    def _installations(self, request):
        app = access.calling_app(self.hub, request)
        own = [one for one in self.hub.installations if one.app is app]
        return self._described(request, [{"id": one.id, "suspended_at": None} for one in own])

    def _installed_repositories(self, request):
        if not (grant := access.calling_grant(self.hub, request)).installation:
            raise Refusal(403, "You must authenticate with an installation access token")
        listed = {"total_count": len(grant.repos), "repositories": [*map(_listed, grant.repos)]}
        return self._described(request, listed)

    def _described(self, request, facts):
        description = self.hub.description
        operation = description.operation("GET", request.path.removeprefix("/api/v3"))
        description.check_request(operation, dict(parse_qsl(request.query)), None)
        return Answer(200, description.reply(operation, 200, facts))


def _listed(repo):
    return {"full_name": repo.full_name, "private": repo.visibility != "public", "archived": False}
