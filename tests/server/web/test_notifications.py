import re

from tests.kit.browser import surfer
from tests.kit.instances import make_project
from tests.kit.notifying import hook, slack  # noqa: F401


def page_of(project):
    return f"/projects/{project.id}/settings/notifications"


def test_a_destination_is_added_tested_and_removed(instance, hook):  # noqa: F811
    page, owner = page_of(make_project(instance)), surfer(instance)
    form = {"kind": "webhook", "name": "pager", "url": hook.url, "topics": ["held", "regressed"]}
    secret = re.search(r"whsec_\S{44}", owner.submit(page, form).text)[0]
    shown = owner.get(page).text
    assert "Fix held, Issue regressed" in shown
    assert not any(hidden in shown for hidden in (secret, hook.path))

    own = re.search(r'action="([^"]+)/test"', shown)[1]
    hook.answers.append((503,))
    assert "It answered 503." in owner.submit(f"{own}/test").text
    assert "The test was delivered." in owner.submit(f"{own}/test").text
    assert "Nobody is notified yet" in owner.submit(f"{own}/remove").text


def test_a_refused_form_keeps_all_but_the_address(instance, hook):  # noqa: F811
    project = make_project(instance)
    page, owner = page_of(project), surfer(instance, project)
    form = {"kind": "slack", "name": "pager", "url": hook.url, "topics": ["held"]}
    for change, why in (({}, "not https"), ({"topics": []}, "at least one topic")):
        answer = owner.submit(page, form | change)
        assert why in answer.text
        assert ('value="pager"' in answer.text, hook.path in answer.text) == (True, False)


def test_a_maintainer_only_reads(instance, slack):  # noqa: F811
    project = make_project(instance)
    page, form = page_of(project), {"kind": "slack", "url": slack.url, "topics": ["held"]}
    surfer(instance).submit(page, form | {"name": "on-call"})
    maintainer = surfer(instance, project, "maintainer")
    shown = maintainer.get(page).text
    assert ("on-call" in shown, "Send a test" in shown, "Add destination" in shown) == (
        True,
        False,
        False,
    )
    assert maintainer.submit(page, form | {"name": "mine"}).status_code == 403
