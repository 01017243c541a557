import pytest

from darner.projects.binding import blocker_of
from darner.projects.links import link_of
from darner.projects.people.tokens import identify
from darner.projects.quality_starts import quality_since
from darner.projects.repositories import connect_repository, disconnect_repository
from darner.projects.saving import changed, last_save, save_settings
from darner.projects.settings import Settings, settings_of
from darner.projects.widening import widens
from darner.records.refusals import Forbidden, Refusal
from tests.kit.instances import make_project, personal_token
from tests.kit.linked import change_project
from tests.kit.repos import make_repo

WIDER = [
    ({"merge_schedule": {"frozen": True}}, {"merge_schedule": {"frozen": False}}),
    ({}, {"allow_ungated_workflows": True}),
    ({}, {"environments": ["production", "prod", "staging"]}),
    ({}, {"patch_policy": {"max_files": 21}}),
    ({}, {"patch_policy": {"max_lines": 501}}),
    ({}, {"patch_policy": {"allow_lock_files": True}}),
    ({"patch_policy": {"allowed_paths": ["a"]}}, {"patch_policy": {"allowed_paths": []}}),
    ({"patch_policy": {"allowed_paths": ["a"]}}, {"patch_policy": {"allowed_paths": ["a", "b"]}}),
    ({"patch_policy": {"denied_paths": ["a"]}}, {"patch_policy": {"denied_paths": []}}),
    ({"merge_policy": {"human_review_paths": ["a"]}}, {"merge_policy": {"human_review_paths": []}}),
    ({"sandbox": {"network": False}}, {"sandbox": {"network": True}}),
    ({"sandbox": {"hosts": ["a"]}}, {"sandbox": {"hosts": ["a", "b"]}}),
    ({}, {"autonomy": "merge"}),
    ({"autonomy": "merge"}, {"enabled": True}),
    ({}, {"code_quality": {"enabled": True}}),
    ({}, {"code_quality": {"min_severity": "nit"}}),
    ({}, {"code_quality": {"findings_per_month": 21}}),
    ({}, {"code_quality": {"max_open_pull_requests": 4}}),
    ({}, {"code_quality": {"daily_cost_usd": 5.5}}),
    ({"reviews": {"allow_command": False}}, {"reviews": {"allow_command": True}}),
    ({}, {"reviews": {"daily_per_repository": 11}}),
    ({}, {"review_fixes": {"enabled": True}}),
    ({}, {"review_fixes": {"allow_commit": True}}),
]


@pytest.mark.parametrize(("start", "change"), WIDER)
def test_a_change_that_widens_is_told_from_its_undoing_and_from_a_resend(start, change):
    before = changed(Settings(), start)
    after = changed(before, change)
    assert widens(before, after)
    assert not widens(after, before) and not widens(after, after)


def test_naming_the_first_sandbox_host_widens_and_so_does_clearing_the_last():
    named = changed(Settings(), {"sandbox": {"hosts": ["index.internal"]}})
    assert widens(Settings(), named) and widens(named, Settings())


def test_under_merge_any_change_of_the_merge_policy_takes_a_person():
    merging = Settings(autonomy="merge")
    assert widens(merging, changed(merging, {"merge_policy": {"human_review_paths": ["a"]}}))


class Shop:
    def __init__(self, instance, folder):
        self.instance, self.folder, self.id = instance, folder, make_project(instance).id
        self.token = personal_token(instance)

    def save(self, **change):
        with self.instance.database.write() as connection:
            caller = identify(connection, self.token, self.instance.now())
            link = link_of(connection, self.id)
            save_settings(
                connection, caller, self.id, change, self.instance.now(), link and link.identity
            )

    def connect(self, name):
        if not (self.folder / name).exists():
            make_repo(self.folder / name, {"app.py": ""})
        connect_repository(self.instance, self.id, str(self.folder / name))

    def read(self, what):
        with self.instance.database.read() as connection:
            return what(connection, self.id)

    @property
    def blocker(self):
        found = self.read(blocker_of)
        return found and (found.code, found.stops_runs)


@pytest.fixture
def shop(any_instance, tmp_path):
    return Shop(any_instance, tmp_path)


def test_darner_works_only_in_the_repository_that_it_was_turned_on_for(shop):
    assert shop.blocker is None
    shop.save(enabled=True)
    assert shop.blocker == ("repository_required", False)
    shop.connect("first")
    assert shop.blocker is None
    shop.connect("second")
    assert shop.blocker == ("repository_changed", True)
    shop.save(autonomy="diagnose_only")
    assert shop.blocker == ("repository_changed", True)
    disconnect_repository(shop.instance, shop.id)
    assert shop.blocker == ("repository_required", True)
    shop.connect("first")
    assert shop.blocker is None
    shop.connect("second")
    shop.save(enabled=True)
    assert shop.blocker is None


def test_what_is_granted_for_one_repository_ends_with_its_link(shop):
    grants = {"allow_ungated_workflows": True, "review_fixes": {"allow_commit": True}}
    with pytest.raises(Forbidden) as refusal:
        shop.save(**grants)
    assert refusal.value.code == "person_required"
    shop.connect("first")
    with pytest.raises(Refusal, match="through a forge"):
        shop.save(autonomy="merge")
    with pytest.raises(Refusal, match="sign-off"):
        shop.save(review_fixes={"enabled": True})
    shop.save(**(grants := grants | {"code_quality": {"enabled": True}}))
    change_project(shop.instance, shop, settings=(grants := grants | {"autonomy": "merge"}))
    shop.connect("first")
    assert shop.read(settings_of) == Settings(**grants)
    shop.connect("second")
    shop.connect("first")
    assert shop.read(settings_of) == Settings()


def test_a_save_keeps_what_it_leaves_out_and_a_resend_changes_nothing(shop):
    shop.save(patch_policy={"max_files": 3})
    shop.save(patch_policy={"max_lines": 40})
    saved = shop.read(last_save)
    shop.instance.now.advance(60)
    shop.save(patch_policy={"max_files": 3})
    assert shop.read(last_save) == saved
    assert shop.read(settings_of) == Settings(patch_policy={"max_files": 3, "max_lines": 40})


def test_code_quality_counts_from_when_it_and_darner_were_last_both_on(shop):
    shop.connect("first")
    shop.save(code_quality={"enabled": True})
    assert shop.read(quality_since) is None
    shop.save(enabled=True)
    since = shop.instance.now()
    shop.instance.now.advance(60)
    shop.save(approval_days=3)
    assert shop.read(quality_since) == since
    shop.connect("second")
    assert shop.read(quality_since) is None
