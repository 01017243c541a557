from tests.kit.browser import NARROW, link_for, surfer
from tests.kit.instances import make_project
from tests.kit.slack_desk import desk, new_desk, workspace  # noqa: F401
from tests.kit.slack_workspace import APP_TOKEN, BOT_TOKEN, BUGS


def test_the_owner_connects_a_workspace_and_binds_a_channel(served, tab, workspace):  # noqa: F811
    project, page = make_project(served), tab.page
    tab.sign_in(link_for(served))
    page.goto(f"{served.url}/projects/{project.id}/settings/slack")
    page.get_by_text("Show the manifest").click()
    page.get_by_text("Another address").click()
    tab.check()
    page.get_by_label("Bot token").fill(BOT_TOKEN)
    page.get_by_label("App token").fill(APP_TOKEN)
    page.get_by_label("Address", exact=True).fill(workspace.url)
    page.get_by_role("button", name="Connect", exact=True).click()
    page.get_by_label("Channel", exact=True).fill("#bugs")
    page.get_by_label("Reports a day").fill("7")
    page.get_by_role("button", name="Bind channel").click()
    page.get_by_text("0 of 7 reports").wait_for()
    page.set_viewport_size(NARROW)
    tab.check()


def test_a_refusal_names_its_cause_and_repeats_no_secret(desk):  # noqa: F811
    owner, path = surfer(desk.instance), f"/projects/{desk.project.id}/settings/slack"
    typed = {"url": desk.slack.url, "bot_token": BOT_TOKEN, "app_token": APP_TOKEN + "x"}
    refused = owner.submit(f"{path}/workspaces", typed)
    assert (refused.status_code, "invalid_auth" in refused.text) == (400, True)
    assert BOT_TOKEN not in refused.text and APP_TOKEN not in refused.text
    assert "no channel named sales" in owner.submit(f"{path}/channels", {"channel": "sales"}).text
    assert "No channel is bound" in owner.submit(f"{path}/channels/{BUGS}/remove").text
    gone = owner.submit(f"{path}/workspaces/{desk.workspace()['id']}/disconnect")
    assert "Connect a workspace" in gone.text


def test_a_viewer_sees_the_channels_and_changes_nothing(desk):  # noqa: F811
    viewer = surfer(desk.instance, desk.project, "viewer")
    shown = viewer.get(path := f"/projects/{desk.project.id}/settings/slack?mode=socket").text
    assert "#bugs" in shown
    assert not any(one in shown for one in ("Bind channel", "Disconnect", "Bot token"))
    viewer.submit(f"{path.partition('?')[0]}/channels/{BUGS}/remove")
    assert len(desk.channels()) == 1
