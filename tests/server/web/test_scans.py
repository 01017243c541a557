from tests.kit.browser import surfer
from tests.kit.quality import THE_BUG, quality_in


def test_the_pages_show_scans_their_findings_and_why_one_waits(instance, tmp_path, model):
    quality = quality_in(instance, tmp_path / "repo", model)
    viewer, path = surfer(instance, quality.project, "viewer"), f"/projects/{quality.project.id}"
    assert "No scans yet" in viewer.get(f"{path}/scans").text
    quality.set(findings_per_month=1)
    quality.finds(THE_BUG | {"title": "<script>alert(1)</script>"})
    scan = quality.scanned()
    quality.scanned()
    listed, shown = (viewer.get(one).text for one in (f"{path}/scans", f"/scans/{scan['id']}"))
    assert f"/scans/{scan['id']}" in listed and "1 of 1 finding this month" in listed
    assert "all the findings that it may have this month" in listed
    assert f"/issues/{scan['findings'][0]['issue_id']}" in shown
    assert "<script>alert" not in listed + shown
    quality.set(enabled=False)
    assert "--code-quality true" in viewer.get(f"{path}/scans").text
