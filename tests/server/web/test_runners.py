import re

from tests.kit.browser import surfer
from tests.kit.instances import make_project


def test_the_owner_adds_a_runner_sees_its_token_once_and_removes_it(instance):
    project, owner = make_project(instance), surfer(instance)
    page = f"/projects/{project.id}/settings/runners"
    assert "server&#39;s own sandbox" in owner.get(page).text
    assert owner.submit(page, {"name": "\n?"}, page).status_code == 400
    [token] = re.findall(r"darner_[0-9a-f]{48}", owner.submit(page, {"name": "one"}, page).text)
    shown = owner.get(page).text
    assert token not in shown
    assert "No sandbox runner is available" in shown
    [remove] = re.findall(r'action="([^"]+/remove)"', shown)
    assert f"{page}/off" in owner.submit(remove, page=page).text
    assert "No sandbox runner is available" not in owner.submit(f"{page}/off", page=page).text
    assert surfer(instance, project).get(page).status_code == 403
