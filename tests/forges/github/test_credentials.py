import base64
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from darner.forges.connections import GitHubToken
from darner.forges.github import credentials
from darner.forges.github.permissions import NEEDED
from darner.forges.interface import AccessLost, PermissionMissing
from darner.git.mirror import Mirror, NoAccess, PushRefused
from darner.git.transport import Remote
from darner.records.problem import Problem
from darner.redaction.redactor import Redactor
from tests.kit.forges import FILES, OWNER
from tests.kit.github.access import private_key


def token_of(forge):
    return base64.b64decode(forge.remote().authorization.split()[1]).decode().split(":")[1]


def test_the_token_opens_one_repository_with_no_more_than_darner_needs(scene, hub, forge, tmp_path):
    other = hub.add_repo(scene.repo.owner, "payroll", FILES)
    scene.installation.repos.append(other)
    scene.installation.permissions |= {"workflows": "write", "checks": "write"}
    assert forge.repository().installation_id == str(scene.installation.id)
    [grant] = hub.grants.values()
    assert (grant.repos, grant.permissions) == ([scene.repo], NEEDED)

    elsewhere = Remote(f"{hub.url}/{other.full_name}.git", forge.remote().authorization)
    with pytest.raises(NoAccess):
        Mirror(tmp_path).fetch(elsewhere)

    commit = scene.push("ci", {".github/workflows/ci.yml": "on: push\n"})
    Mirror(tmp_path).fetch(forge.remote())
    scene.repo.git.git("branch", "-D", "ci")
    with pytest.raises(PushRefused, match="workflow"):
        Mirror(tmp_path).push(forge.remote(), commit, "darner/fix", None)


def test_a_token_is_renewed_while_it_can_still_outlast_a_fetch(forge, monkeypatch):
    first, start = token_of(forge), time.time()
    monkeypatch.setattr(credentials, "time", SimpleNamespace(time=lambda: start + 44 * 60))
    assert token_of(forge) == first
    monkeypatch.setattr(credentials, "time", SimpleNamespace(time=lambda: start + 46 * 60))
    assert token_of(forge) != first


def test_a_token_that_expired_unseen_is_replaced_and_the_write_made_once(scene, hub, forge):
    number, first = scene.open_issue("Totals are wrong"), token_of(forge)

    def expire_before_the_write(request):
        if request.method == "POST" and first in request.headers["Authorization"]:
            hub.advance(3600)

    hub.intercept = expire_before_the_write
    forge.ensure_comment(number, "status", "Working")
    assert len(scene.comments(number)) == 1
    assert token_of(forge) != first


def test_a_missing_permission_is_named_and_works_once_it_is_accepted(scene, forge):
    number = scene.open_issue("Totals are wrong")
    scene.installation.permissions["issues"] = "read"
    del scene.installation.permissions["checks"]
    missing = forge.repository().missing_permissions
    assert [each.name for each in missing] == ["issues", "checks"]
    assert f"/settings/installations/{scene.installation.id}" in missing[0].remedy
    with pytest.raises(PermissionMissing, match="issues: write"):
        forge.ensure_comment(number, "status", "Working")

    scene.installation.permissions["issues"] = "write"
    forge.ensure_comment(number, "status", "Working")
    assert len(scene.comments(number)) == 1


def test_a_persons_repository_needs_no_members_permission(scene, hub, connect):
    hub.install(scene.app, repo := hub.add_repo(hub.account("solo"), "blog", FILES))
    forge = connect(scene.connection, repo.full_name)
    assert forge.repository().missing_permissions == ()
    assert forge.collaborator_roles() == {"solo": "admin"}


def test_a_reinstalled_app_carries_on_under_its_new_installation(scene, hub, forge):
    forge.repository()
    hub.installations.clear()
    with pytest.raises(AccessLost, match="install the App"):
        forge.role(OWNER)
    again = hub.install(scene.app, scene.repo)
    assert forge.role(OWNER).can_write
    assert forge.repository().installation_id == str(again.id)


def test_a_suspended_app_has_lost_access(scene, forge):
    forge.repository()
    scene.installation.suspended = True
    with pytest.raises(AccessLost, match="suspended"):
        forge.role(OWNER)


def test_an_app_taken_off_a_public_repository_has_lost_access(scene, forge):
    scene.repo.visibility = "public"
    number = scene.open_issue("Totals are wrong")
    forge.repository()
    scene.revoke()
    with pytest.raises(AccessLost):
        forge.ensure_comment(number, "status", "Working")


def test_a_wrong_key_or_id_is_told_apart_from_a_broken_key(scene, connect):
    for wrong, named in [
        ({"private_key": private_key("another")}, "id and key"),
        ({"private_key": "not a key"}, "can't be read"),
        ({"app_id": "7"}, "App's id"),
    ]:
        with pytest.raises(AccessLost, match=named):
            connect(replace(scene.connection, **wrong)).repository()


def test_a_key_saved_on_windows_works(scene, connect):
    saved = "\ufeff" + scene.connection.private_key.replace("\n", "\r\n") + "\r\n"
    assert connect(replace(scene.connection, private_key=saved)).own_login() == scene.darner


def test_a_personal_token_writes_as_its_owner(scene, connect, tmp_path):
    forge = connect(scene.token_of(OWNER))
    facts = forge.repository()
    assert (facts.installation_id, facts.missing_permissions) == (None, ())
    number = scene.open_issue("Totals are wrong")
    forge.ensure_comment(number, "status", "Working")
    forge.ensure_comment(number, "status", "Done")
    assert [comment.author for comment in scene.comments(number)] == [OWNER]

    Mirror(tmp_path).fetch(forge.remote())
    Mirror(tmp_path).push(forge.remote(), scene.branches()["main"], "darner/fix", None)
    assert "darner/fix" in scene.branches()


def test_a_readers_token_is_found_out_before_any_write(scene, connect):
    scene.add_collaborator("reader", "read")
    forge = connect(scene.token_of("reader"))
    assert [each.name for each in forge.repository().missing_permissions] == ["contents"]
    assert forge.collaborator_roles() is None


def test_a_workflows_token_is_not_taken_for_a_readers(hub, forge, connect):
    as_token = connect(GitHubToken(hub.url, token_of(forge)))
    assert as_token.repository().missing_permissions == ()
    assert as_token.own_login() == forge.own_login()


def test_a_bad_token_is_refused_without_being_shown(hub, connect):
    with pytest.raises(AccessLost, match="Bad credentials"):
        connect(GitHubToken(hub.url, "unknown")).repository()
    for token in ("", "two words", "line\nbreak"):
        with pytest.raises(Problem, match="stray character"):
            connect(GitHubToken(hub.url, token))


@pytest.mark.parametrize("is_short", [True, False], ids=["old", "new"])
def test_redaction_hides_an_installation_token_whole(hub, forge, cache, is_short):
    hub.quirks.short_installation_tokens = is_short
    token, redactor = token_of(forge), Redactor(cache=cache)
    assert redactor.holds_secret(f'send("{token}")')
    assert redactor.text(f"could not use {token} today") == "could not use [redacted] today"
    assert redactor.source(f'send("{token}")') == 'send("[redacted]")'
