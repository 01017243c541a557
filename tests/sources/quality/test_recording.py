from darner.issues.state import set_status
from darner.records.statuses import IssueStatus
from darner.records.times import DAY
from tests.kit import till
from tests.kit.deploys import end_runs
from tests.kit.quality import CART, THE_BUG, counts_of, quality_in


def mark(quality, scan, status):
    end_runs(quality.instance, title="Diagnosed")
    with quality.instance.database.write() as connection:
        set_status(connection, scan["findings"][0]["issue_id"], status, quality.instance.now())


def test_the_counts_say_what_became_of_each_finding(quality):
    quality.set(findings_per_month=1)
    quality.finds(
        THE_BUG | {"rule": "slow-path", "severity": "minor"},
        THE_BUG | {"rule": "injection", "severity": "nit"},
        THE_BUG | {"title": "False"},
        THE_BUG | {"title": "Said twice", "severity": "minor"},
        THE_BUG,
        rejected=["False"],
    )
    scan = quality.scanned()
    fates = ("created", "duplicate", "suppressed", "capped", "rejected")
    assert scan["counts"] == {"found": 5, **dict.fromkeys(fates, 1)}
    [issue] = quality.listed("issues")
    assert (issue["title"], issue["source"]) == (THE_BUG["title"], "code_quality")
    assert (issue["culprit"], issue["event_count"]) == (f"quantity_of ({CART})", 1)
    assert quality.scanned()["waiting_reason"] == "findings_limit"
    assert quality.tick(31 * DAY)["status"] == "completed"


def test_a_finding_that_moved_under_another_rule_is_a_duplicate(quality):
    quality.scanned({CART: till.CART})
    quality.finds(THE_BUG | {"line": 3, "rule": "wrong-result", "title": "Other words"})
    scan = quality.scanned({CART: "\n" + till.CART.replace("    return item", "  return item")})
    assert counts_of(scan) == {"found": 1, "duplicate": 1}
    assert [(one["event_count"], one["run_count"]) for one in quality.listed("issues")] == [(2, 1)]


def test_a_finding_that_comes_back_bills_under_the_scan_that_found_it_again(
    any_instance, tmp_path, model
):
    quality = quality_in(any_instance, tmp_path / "repo", model)
    mark(quality, quality.scanned(), IssueStatus.RESOLVED)
    quality.instance.now.advance(DAY)
    again = quality.scanned()
    assert counts_of(again) == {"found": 1, "created": 1}
    [issue] = quality.listed("issues")
    assert (issue["status"], issue["run_count"]) == ("open", 2)
    mark(quality, again, IssueStatus.OPEN)
    billed = [one for scan in quality.listed("scans") for one in scan["billed"]]
    assert [one["billable_events"]["issue_diagnosed"] for one in billed] == [1, 1]


def test_a_finding_that_once_had_security_impact_keeps_it(quality):
    quality.finds(THE_BUG | {"security": True})
    quality.scanned()
    quality.finds(THE_BUG)
    assert quality.scanned()["findings"][0]["security_impact"]


def test_a_security_finding_that_is_filed_again_as_a_plain_bug_still_has_security_impact(quality):
    quality.finds(THE_BUG | {"rule": "injection"})
    quality.scanned()
    quality.finds(THE_BUG)
    assert quality.scanned()["findings"][0]["security_impact"]
