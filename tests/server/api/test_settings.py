import json

import pytest

from darner.store.columns import new_id
from tests.kit.instances import api, make_project, opened, personal_token, project_token

MONDAY = {"days": ["mon"], "start": 9, "end": 16}
OFF = {"code_quality": {"enabled": False}}


@pytest.fixture(scope="module")
def server(tmp_path_factory, cache):
    with opened(tmp_path_factory.mktemp("home"), cache) as instance:
        yield instance, api(instance)


@pytest.fixture
def shop(server):
    return make_project(server[0], new_id())


def signed(instance, project, who):
    token = {
        "owner": lambda: personal_token(instance, project),
        "owner's script": lambda: personal_token(instance, project, expires=False),
        "maintainer": lambda: personal_token(instance, project, "maintainer"),
        "viewer": lambda: personal_token(instance, project, "viewer"),
        "full token": lambda: project_token(instance, project),
        "read-only token": lambda: project_token(instance, project, read_only=True),
        "operator": lambda: personal_token(instance),
        "operator's script": lambda: personal_token(instance, expires=False),
    }[who]()
    return {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("who", "change", "status", "code"),
    [
        ("owner", {}, 400, None),
        ("owner", {"project_id": "shop", "enabled": True}, 400, None),
        ("owner", {"colour": "red"}, 400, None),
        ("owner", {"autonomy": "everything"}, 400, None),
        ("owner", {"enabled": "yes"}, 400, None),
        ("owner", {"enabled": None}, 400, None),
        ("owner", {"environments": []}, 400, None),
        ("owner", {"environments": ["\ud800"]}, 400, None),
        ("owner", {"merge_policy": {"human_review_paths": [""]}}, 400, None),
        ("owner", {"merge_policy": {"human_review_paths": ["a" * 201]}}, 400, None),
        ("owner", {"merge_policy": {"human_review_paths": ["a"] * 51}}, 400, None),
        ("owner", {"merge_policy": {"human_review_paths": ["!a"]}}, 400, None),
        ("owner", {"sandbox": {"hosts": ["https://a/b"]}}, 400, None),
        ("owner", {"autonomy": "merge"}, 403, "person_required"),
        ("owner", {"merge_schedule": {"time_zone": "Mars/Olympus"}}, 400, None),
        ("owner", {"merge_schedule": {"windows": [MONDAY | {"end": 9}]}}, 400, None),
        ("owner", {"merge_schedule": {"frozen_until": "2030-01-01T00:00"}}, 400, None),
        ("owner's script", {"merge_schedule": {"windows": [MONDAY], "frozen": True}}, 200, None),
        ("owner", {"code_quality": {"enabled": True}}, 400, "feature_unavailable"),
        ("owner", {"code_quality": {"daily_cost_usd": float("nan")}}, 400, None),
        ("owner", {"code_quality": {"daily_cost_usd": 9}}, 200, None),
        ("owner's script", {"code_quality": {"daily_cost_usd": 9}}, 403, "person_required"),
        ("owner", {"review_fixes": {"enabled": True}}, 400, "feature_unavailable"),
        ("owner", {"allow_ungated_workflows": True}, 403, "person_required"),
        ("owner", {"sandbox": {"hosts": ["index.internal:8443"]}}, 200, None),
        ("owner", {"merge_policy": {"human_review_paths": ["db/**"]}}, 200, None),
        ("owner's script", {"enabled": True}, 200, None),
        ("owner's script", {"allow_ungated_workflows": False}, 200, None),
        ("owner's script", {"patch_policy": {"max_files": 5}}, 200, None),
        ("owner's script", {"patch_policy": {"max_files": 50}}, 403, "person_required"),
        ("maintainer", {"enabled": True}, 403, None),
        ("maintainer", {"allow_ungated_workflows": True}, 403, "person_required"),
        ("viewer", OFF, 403, None),
        ("viewer", {"allow_ungated_workflows": True}, 403, "person_required"),
        ("full token", {"enabled": False}, 403, "person_required"),
        ("full token", OFF | {"enabled": True}, 403, "person_required"),
        ("full token", OFF, 200, None),
        ("read-only token", OFF, 403, None),
    ],
)
def test_a_save_is_answered_by_who_asks_for_what(server, shop, who, change, status, code):
    instance, client = server
    body = json.dumps({"project_id": shop.id, **change})
    answer = client.patch("/v1/settings", content=body, headers=signed(instance, shop, who))
    assert (answer.status_code, answer.json().get("code")) == (status, code)
    saved = client.get("/v1/settings", params={"project_id": shop.id}).json()
    assert (saved["updated_at"] is not None) == (status == 200)
    assert (saved["updated_by"] is not None) == (status == 200 and who != "full token")


@pytest.mark.parametrize(("who", "can"), [("owner's script", True), ("full token", False)])
def test_the_defaults_are_off_and_say_who_can_change_them(server, shop, who, can):
    instance, client = server
    query = {"project_id": shop.id.upper()}
    found = client.get("/v1/settings", params=query, headers=signed(instance, shop, who)).json()
    expected = {
        "project_id": shop.id,
        "enabled": False,
        "autonomy": "open_pr",
        "merge_policy": {"human_review_paths": []},
        "code_quality": {
            "enabled": False,
            "min_severity": "minor",
            "findings_per_month": 20,
            "max_open_pull_requests": 3,
            "daily_cost_usd": 5,
        },
        "reviews": {"allow_command": True, "daily_per_repository": 10},
        "review_fixes": {"enabled": False, "allow_commit": False},
        "allow_ungated_workflows": False,
        "can_update": can,
        "repository": None,
        "fix_blocker": None,
    }
    assert {name: found[name] for name in expected} == expected


def test_capabilities_give_a_remedy_for_each_missing_part_and_no_key(server, shop, monkeypatch):
    def listed():
        answer = server[1].get("/v1/capabilities", params={"project_id": shop.id})
        return {one["name"]: one for one in answer.json()["data"]}

    missing = {name: one for name, one in listed().items() if one["status"] != "available"}
    parts = {"model", "repository", "forge", "sentry"}
    assert {*parts, "darner.merge", "darner.code_quality", "darner.review_fixes"} == set(missing)
    assert all(one["remedy"] for one in missing.values())
    monkeypatch.setenv("DARNER_MODEL_URL", "http://127.0.0.1:9/v1")
    monkeypatch.setenv("DARNER_MODEL_KEY", "made-up-key-1")
    assert listed()["model"]["host"] == "127.0.0.1:9"
    assert "made-up-key-1" not in str(listed())


@pytest.mark.parametrize(
    ("who", "change", "status"),
    [
        ("owner", {"paused": True}, 403),
        ("operator's script", {"paused": True}, 200),
        ("operator's script", {"paused": False}, 403),
        ("operator's script", {"daily_cost_usd": 900}, 403),
        ("operator", {"daily_cost_usd": float("nan")}, 400),
        ("operator", {"run_cost_usd": 0}, 400),
        ("operator", {"daily_cost_usd": 5}, 200),
    ],
)
def test_only_the_instances_owner_changes_the_controls(server, shop, who, change, status):
    instance, client = server
    before = client.get("/v1/controls").json()
    headers = signed(instance, shop, who)
    answer = client.patch("/v1/controls", content=json.dumps(change), headers=headers)
    assert answer.status_code == status
    assert client.get("/v1/controls").json() == before | (change if status == 200 else {})


@pytest.mark.parametrize("who", ["viewer", "read-only token"])
def test_one_who_only_reads_is_shown_no_dsn(server, shop, who):
    instance, client = server
    headers = signed(instance, shop, who)
    assert client.get(f"/v1/projects/{shop.id}", headers=headers).json()["dsn"] is None
    assert client.get(f"/v1/keys?project_id={shop.id}", headers=headers).status_code == 403
