from darner.runs.considering import consider_issues
from tests.kit.browser import surfer
from tests.kit.deploys import make_shop, runs_of

LOG = "web/app.js:1:1: error: <b>total</b> is not defined\n"


def test_a_failed_deploy_leads_to_its_issue_and_its_run(any_instance, tmp_path):
    shop, client = make_shop(any_instance, tmp_path / "shop"), surfer(any_instance)
    shop.report()
    failed = shop.report(status="failed", log=LOG)
    consider_issues(any_instance)
    [run], here = runs_of(any_instance), f"/projects/{shop.project.id}/deployments"
    assert f"/issues/{failed.issue_id}" in client.get(here).text
    assert f"/issues/{failed.issue_id}" not in client.get(f"{here}?status=live").text
    page = client.get(f"{here}/failed-builds").text
    assert all(part in page for part in (failed.issue_id, f"/runs/{run.id}", "&lt;b&gt;total"))
