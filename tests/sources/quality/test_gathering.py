from darner.sources.quality.gathering import GATHER_SECONDS
from darner.sources.quality.spans import Rollouts, first_span
from tests.kit.quality import quality_in


def span_of(scan):
    return scan["base_sha"], scan["head_sha"]


def test_deploys_gather_in_one_waiting_scan_that_covers_them_all(any_instance, tmp_path, model):
    quality = quality_in(any_instance, tmp_path / "repo", model)
    quality.deploy()
    waiting = quality.tick(0)
    assert (waiting["id"], waiting["status"], waiting["waiting_reason"]) == (None, "waiting", None)
    last = quality.deploy({"till/tax.py": "RATE = 2\n"})
    assert quality.tick(GATHER_SECONDS - 2)["head_sha"] == last
    assert not model.requests
    scan = quality.tick(1)
    assert (scan["outcome"], span_of(scan)) == ("scanned", (quality.first, last))
    assert scan["usage"]["calls"] == 2
    assert quality.tick() == scan
    assert len(quality.listed("scans")) == len(quality.listed("runs")) == 1


def test_only_a_verified_live_production_deploy_asks_for_a_scan(quality):
    quality.deploy(environment="staging")
    quality.deploy(status="failed")
    quality.deploy(status="rolling_out")
    quality.deploy(dirty=True)
    quality.report("a" * 40)
    assert quality.tick() is None
    assert quality.scanned()["base_sha"] == quality.first


def test_what_shipped_while_it_was_off_is_never_read(quality):
    quality.deploy({"till/waiting.py": "x = 1\n"})
    assert quality.tick(0)["status"] == "waiting"
    quality.set(enabled=False)
    last = quality.deploy({"till/off.py": "x = 2\n"})
    quality.set(enabled=True)
    assert quality.tick() is None
    assert quality.scanned()["base_sha"] == last


def test_a_first_deploy_is_where_the_next_scan_starts(instance, tmp_path, model):
    quality = quality_in(instance, tmp_path / "repo", model, has_shipped=False)
    first = quality.scanned()
    assert (first["outcome"], model.requests) == ("first_deploy", [])
    assert quality.scanned()["base_sha"] == first["head_sha"]


def test_a_rollback_costs_nothing_and_is_not_read_again_after(quality):
    read = quality.scanned()
    quality.report(quality.first)
    rollback = quality.tick()
    assert (rollback["outcome"], rollback["usage"]["calls"]) == ("no_changes", 0)
    assert quality.scanned()["base_sha"] == read["head_sha"]


def test_each_resource_is_read_in_its_own_folder_up_to_its_own_commit(quality):
    quality.finds()
    api, web = ({"resource": name, "root": name} for name in ("api", "web"))
    start = quality.deploy({"api/a.py": "a = 0\n", "web/w.js": "w = 0\n"}, **api)
    quality.report(start, **web, resource_type="frontend")
    assert len(quality.tick()["resources"]) == 2
    early = quality.deploy({"api/a.py": "a = 1\n", "web/w.js": "w = 1\n"}, **api)
    late = quality.deploy({"api/later.py": "later = 1\n"}, **web)
    assert [span_of(quality.tick()), span_of(quality.tick(0))] == [(start, early), (start, late)]
    of_api, of_web = (request["messages"][1]["content"] for request in quality.model.requests)
    assert ("a = 1" in of_api, "w = 1" in of_api) == (True, False)
    assert ("w = 1" in of_web, "later" in of_web) == (True, False)


def test_the_base_is_the_latest_settled_commit_that_the_deploy_comes_after():
    def base(commits, settled):
        """Commits are numbers on one line of history, or `x`, which was rewritten away."""
        gathered = [Rollouts("", ["id"], commits[0], commits[-1], settled)]
        return first_span(gathered, lambda a, b: "x" not in (a, b) and a >= b).base

    assert base("5", "132") == "3"
    assert base("5", "x2") == "2"
    assert base("2", "3") == "2"
    assert base("45", "x") == "4"
    assert base("5", "x") is None


def test_scans_page_with_the_waiting_one_first(quality):
    done = quality.scanned()
    quality.deploy()
    quality.tick(0)
    query = {"project_id": quality.project.id, "limit": 1}
    page = quality.http.get("/v1/scans", params=query).json()
    assert [scan["status"] for scan in page["data"]] == ["waiting"]
    page = quality.http.get("/v1/scans", params=query | {"cursor": page["next_cursor"]}).json()
    assert (page["data"], page["has_more"]) == ([done], False)
