import pytest
from sqlalchemy import select

from darner.store.tables.audit import audit_entries
from darner.store.tables.projects import credentials
from tests.kit.instances import api, make_project, personal_token
from tests.kit.slack_desk import CHANNELS, WORKSPACES, Desk
from tests.kit.slack_workspace import APP_TOKEN, BOT_TOKEN, BUGS, ELSEWHERE, SIGNING_SECRET


def rows(desk, table):
    with desk.instance.database.read() as connection:
        return connection.execute(select(table)).all()


def test_what_slack_would_not_take_is_not_saved(new_desk):
    desk = new_desk(None)
    for mode, fields, why in [
        ("events", {"bot_token": BOT_TOKEN + "x"}, "invalid_auth"),
        ("socket", {"app_token": APP_TOKEN + "x"}, "apps.connections.open with invalid_auth"),
        ("socket", {"bot_token": APP_TOKEN}, "starts with `xoxb-`"),
        ("socket", {"app_token": BOT_TOKEN}, "starts with `xapp-`"),
        ("events", {"signing_secret": APP_TOKEN}, "letters and digits"),
        ("events", {"signing_secret": None}, "either"),
        ("events", {"app_token": APP_TOKEN}, "either"),
        ("events", {"url": "slack"}, "not an http or https URL"),
    ]:
        refused = desk.connect(mode, **fields)
        assert (refused.status_code, why in refused.text) == (400, True), refused.text
    desk.slack.scopes = desk.slack.scopes.replace("users:read,", "")
    assert desk.connect().json()["message"] == "The bot token lacks users:read."
    assert (desk.http.get(WORKSPACES).json()["data"], rows(desk, credentials)) == ([], [])


def test_every_change_is_audited_and_no_secret_is_shown_or_left(any_instance, new_desk):
    desk = new_desk(on=any_instance)
    desk.mention("the till crashes")
    again = desk.connect("socket").json()
    assert desk.bind(BUGS, reports_per_person=1).json()["reports_per_day"] == 20
    assert sorted(one.name.rpartition("/")[2] for one in rows(desk, credentials)) == [
        "app_token",
        "bot_token",
    ]
    assert desk.http.delete(f"{WORKSPACES}/{again['id']}").status_code == 204
    assert (desk.channels(), rows(desk, credentials), len(desk.runs())) == ([], [], 1)
    entries = rows(desk, audit_entries)
    verbs = ["connect", "bind", "report", "connect", "bind", "disconnect", "unbind"]
    assert [one.action for one in entries] == [f"slack.{verb}" for verb in verbs]
    assert not any(one in f"{entries}{again}" for one in (BOT_TOKEN, APP_TOKEN, SIGNING_SECRET))


def test_a_channel_belongs_to_one_project_and_is_removed_while_darner_is_off(
    any_instance, new_desk
):
    off = new_desk(on=any_instance, project=make_project(any_instance, "off"))
    other = Desk(any_instance, off.slack, make_project(any_instance, "other"), off.http)
    assert (other.bind().status_code, other.bind("nowhere").status_code) == (409, 404)
    for desk, status in ((other, 404), (off, 204)):
        removed = desk.http.delete(f"{CHANNELS}/{BUGS}", params={"project_id": desk.project.id})
        assert removed.status_code == status
    assert other.bind("Bugs").status_code == 201
    assert ([one["name"] for one in other.channels()], off.channels()) == (["bugs"], [])


@pytest.mark.parametrize(("role", "binds"), [("owner", 201), ("maintainer", 403)])
def test_only_the_instances_owner_connects_and_only_a_projects_binds(desk, role, binds):
    workspace_id, calls = desk.workspace()["id"], len(desk.slack.requests)
    desk.http = api(desk.instance, personal_token(desk.instance, desk.project, role))
    asked = (
        desk.connect(),
        desk.http.get(WORKSPACES),
        desk.http.delete(f"{WORKSPACES}/{workspace_id}"),
    )
    assert ({one.status_code for one in asked}, len(desk.slack.requests)) == ({403}, calls)
    assert (desk.bind("random").status_code, bool(desk.channels())) == (binds, True)


def test_only_the_instances_owner_binds_a_private_channel_or_learns_of_it(desk):
    desk.slack.private.add(ELSEWHERE)
    token = personal_token(desk.instance, desk.project, "owner")
    owner = Desk(desk.instance, desk.slack, desk.project, api(desk.instance, token))
    for name in ("random", ELSEWHERE):
        refused, missing = owner.bind(name), owner.bind("nowhere")
        assert (refused.status_code, refused.text) == (404, missing.text.replace("nowhere", name))
    assert desk.bind("random").status_code == 201
    assert owner.bind("random", reports_per_day=2).json()["reports_per_day"] == 2
    owner.http.delete(f"{CHANNELS}/{ELSEWHERE}", params={"project_id": desk.project.id})
    assert owner.bind("random").status_code == 404
