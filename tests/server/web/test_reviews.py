import re

from sqlalchemy import select

from darner.projects.forge.logins import record_login
from darner.sources.review.working import work_reviews
from darner.store.tables.projects import people
from tests.kit.browser import surfer
from tests.kit.delivering import on_github
from tests.kit.forges import OWNER, new_scene  # noqa: F401
from tests.kit.reviewing import CRASH, new_desk  # noqa: F401


@on_github
def test_a_review_says_why_it_cannot_be_fixed_until_it_can(new_desk):  # noqa: F811
    desk = new_desk(review_fixes={"enabled": True})
    desk.finds(CRASH | {"title": "<script>crash</script>"})
    browser, listing = surfer(desk.instance), f"/projects/{desk.project.id}/reviews"
    assert "No reviews yet" in browser.get(listing).text
    assert (
        "no pull request with that number" in browser.submit(listing, {"number": 9}, listing).text
    )

    waiting = browser.submit(listing, {"number": desk.number}, listing)
    assert "is reviewing" in waiting.text
    work_reviews(desk.instance)
    path = waiting.url.path
    page = browser.get(path).text
    assert "&lt;script&gt;crash" in page and 'class="marked"' in page
    assert "Record the sign-off" in page and "Apply fixes" not in page
    assert "1 major" in browser.get(listing).text

    desk.sign_off()
    assert "Attach your forge account" in browser.get(path).text
    assert "Only a maintainer" in surfer(desk.instance, desk.project, "viewer").get(path).text
    with desk.instance.database.write() as connection:
        for name in connection.scalars(select(people.c.name)).all():
            record_login(connection, name, desk.scene.connection.url, OWNER)
    page = browser.get(path).text
    assert "allows no commits" in page

    form = {"delivery": "stacked", "findings": re.search(r'value="(.{36})">Apply fixes', page)[1]}
    refused = browser.submit(f"{path}/fixes", form | {"delivery": "commit"}, path)
    assert (refused.url.path, desk.listed("runs")) == (path, [])
    landed = {browser.submit(f"{path}/fixes", form, path).url.path for _ in range(2)}
    (run,) = desk.listed("runs")
    assert landed == {f"/runs/{run['id']}"}
    page = browser.get(path).text
    assert f"/runs/{run['id']}" in page and ">Fix<" not in page
