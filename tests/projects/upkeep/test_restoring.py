import bz2
import gzip
import io
import lzma
import random
import tarfile

import pytest
from pydantic import SecretStr
from sqlalchemy import inspect

from darner.issues.milestone_feed import has_unread
from darner.projects.configuration import Configuration
from darner.projects.instance import DATABASE_FILE, KEY_FILE, alone_in, database_of
from darner.projects.secrets import known_secrets, set_secrets
from darner.projects.upkeep import restoring
from darner.projects.upkeep.backups import back_up
from darner.projects.upkeep.restoring import restore
from darner.projects.vault import new_key
from darner.records.problem import Problem
from darner.store import backup
from tests.kit.delivering import new_shop, on_github  # noqa: F401
from tests.kit.filling import every_row, fill_every_table
from tests.kit.forges import new_scene  # noqa: F401
from tests.kit.instances import api, make_project, make_run, opened, personal_token
from tests.kit.linked import runs_of
from tests.kit.working import row_of, set_controls, work


@pytest.fixture
def backed_up(tmp_path, cache, request):
    """Gives an archive of an instance, and a new place of the same kind."""

    def make(instance):
        back_up(instance.configuration, file := tmp_path / "backup.tar")
        on_sqlite = instance.database.is_sqlite
        url = None if on_sqlite else request.getfixturevalue("postgres").new_database()
        return file, Configuration(home=tmp_path / "new", cache=cache, database_url=url)

    return make


def served(place):
    return opened(place.home, place.cache, database_url=place.database_url)


def left_in(place):
    files = {file.name for file in place.home.iterdir()} - {"serve.lock"}
    if not place.database_url:
        return files
    database = database_of(place)
    with database.read() as connection:
        tables = inspect(connection).get_table_names()
    database.close()
    return files | set(tables)


def repacked(file, **changes):
    """With no checksums, as tar would leave it. None leaves a part out."""
    with tarfile.open(file) as old:
        parts = {one.name: old.extractfile(one).read() for one in old}
    with tarfile.open(file, "w") as new:
        for name, content in (parts | changes).items():
            content = content(parts[name]) if callable(content) else content
            if content is not None:
                member = tarfile.TarInfo(name)
                member.size = len(content)
                new.addfile(member, io.BytesIO(content))


def test_it_serves_whole_and_paused_and_is_never_overwritten(any_instance, backed_up):
    token, shop = personal_token(any_instance), make_project(any_instance)
    set_secrets(any_instance, shop.id, {"WORDS": "open sesame"})
    run_id = make_run(any_instance, shop)
    file, place = backed_up(any_instance)
    said = restore(place, file)
    assert (said.projects, said.unfinished_runs) == (1, 1)
    kept = [one for one in place.home.iterdir() if one.name != "serve.lock"]
    assert {one.stat().st_mode & 0o777 for one in kept} == {0o600}
    with pytest.raises(Problem, match=r"holds a database already|is not empty"):
        restore(place, file)
    with served(place) as restored:
        assert api(restored, token).get("/v1/controls").json()["paused"]
        assert "open sesame" in known_secrets(restored, shop.id)
        work(restored)
        assert row_of(restored, run_id).failure_code == "feature_paused"
        assert make_project(restored, "after").number == shop.number + 1


def test_no_message_is_sent_again_and_the_rest_is_kept(any_instance, backed_up):
    fill_every_table(any_instance)
    before = every_row(any_instance)
    file, place = backed_up(any_instance)
    restore(place, file)
    with served(place) as restored, restored.database.read() as connection:
        after = every_row(restored)
        assert not has_unread(connection, before["milestone_readers"][0].name)
    assert {name for name, rows in after.items() if not rows} == {
        *("notification_outbox", "forge_polls", "sign_in_links", "app_setups", "workers")
    }
    assert after["notification_destinations"][0].message is None
    assert after["slack_replies"][0].due_at is after["slack_mentions"][0].due_at is None
    assert after["events"] == before["events"] and after["runs"] == before["runs"]


@on_github
def test_a_request_on_the_forge_is_not_served_twice_and_a_merge_is_learnt(
    new_shop,  # noqa: F811
    instance,
    backed_up,
):
    shop = new_shop()
    run = shop.opened()
    shop.hear()
    file, place = backed_up(instance)
    shop.scene.comment(shop.scene.open_issue("Totals are wrong"), "@darner fix")
    shop.scene.merge(1)
    shop.hear()
    assert len(runs_of(instance, shop.project)) == 1
    shop.scene.hub.advance(3600)
    restore(place, file)
    with served(place) as shop.instance:
        shop.instance.now.advance(10**7)
        set_controls(shop.instance, paused=False)
        shop.hear()
        shop.hear()
        assert runs_of(shop.instance, shop.project) == []
        assert shop.run(run["id"])["pull_request"]["state"] == "merged"


@on_github
def test_a_run_that_has_opened_since_the_backup_claims_no_pull_request(
    new_shop,  # noqa: F811
    instance,
    backed_up,
):
    shop = new_shop()
    run_id = shop.fixed()
    file, place = backed_up(instance)
    url = shop.worked(run_id)["pull_request"]["url"]
    restore(place, file)
    with served(place) as shop.instance:
        shop.instance.now.advance(3600)
        set_controls(shop.instance, paused=False)
        run = shop.worked(run_id)
        assert (run["status"], run["pull_request_skipped"]) == ("completed", "pull_request_open")
        assert url in row_of(shop.instance, run_id).failure_detail


def test_an_archive_that_is_cut_or_has_a_wrong_byte_changes_nothing(any_instance, backed_up):
    file, place = backed_up(any_instance)
    whole, middle = file.read_bytes(), file.stat().st_size // 2
    with tarfile.open(file) as archive:
        key_at = archive.getmember(KEY_FILE).offset
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    for content in (b"", b"text", whole[:600], whole[:middle], whole[:key_at], flipped):
        file.write_bytes(content)
        with pytest.raises(Problem, match="is damaged"):
            restore(place, file)
        assert not left_in(place)


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_a_compressed_archive_is_read_unless_it_is_damaged(instance, backed_up, packer):
    make_project(instance)
    file, place = backed_up(instance)
    whole = packer.compress(file.read_bytes())
    middle = len(whole) // 2
    for content in (whole[:middle], whole[:middle] + bytes(20) + whole[middle + 20 :]):
        file.write_bytes(content)
        with pytest.raises(Problem, match="is damaged"):
            restore(place, file)
    file.write_bytes(whole)
    assert restore(place, file).projects == 1


@pytest.mark.parametrize("packing", ["gz", "bz2", "xz"])
def test_damage_far_into_a_compressed_archive_is_named(instance, backed_up, packing):
    file, place = backed_up(instance)
    with tarfile.open(file, f"w:{packing}") as archive:
        (member := tarfile.TarInfo("noise")).size = 1_500_000
        archive.addfile(member, io.BytesIO(random.Random(1).randbytes(member.size)))
    whole = file.read_bytes()
    file.write_bytes(whole[:1_200_000] + bytes(20) + whole[1_200_020:])
    with pytest.raises(Problem, match="is damaged"):
        restore(place, file)


def test_an_archive_with_no_checksums_is_judged_by_its_content(any_instance, backed_up):
    file, place = backed_up(any_instance)
    whole, name = file.read_bytes(), "darner.dump" if place.database_url else DATABASE_FILE
    for changes, cause in (
        ({name: lambda content: content[: len(content) // 2]}, "is damaged|pg_restore"),
        ({name: b""}, "is damaged|pg_restore"),
        ({KEY_FILE: new_key()}, "does not open"),
        ({"../outside": b"text"}, "is damaged"),
    ):
        file.write_bytes(whole)
        repacked(file, **changes)
        with pytest.raises(Problem, match=cause):
            restore(place, file)
        assert not left_in(place)
    file.write_bytes(whole)
    repacked(file)
    assert restore(place, file).projects == 0


@pytest.mark.parametrize("any_instance", ["postgresql"], indirect=True)
def test_a_restore_that_was_killed_cannot_be_served_and_can_be_repeated(
    any_instance, backed_up, monkeypatch
):
    file, place = backed_up(any_instance)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(backup, "_empty_if_unfinished", lambda _: None)
        patch.setattr(restoring, "_quieten", lambda *_: 1 / 0)
        restore(place, file)
    with pytest.raises(Problem, match="has not finished"), served(place):
        pass
    restore(place, file)
    with served(place) as restored:
        assert api(restored).get("/v1/controls").json()["paused"]


def test_it_refuses_a_place_that_does_not_fit(instance, backed_up, postgres):
    file, place = backed_up(instance)
    with alone_in(place.home), pytest.raises(Problem, match="already serves"):
        restore(place, file)
    with pytest.raises(Problem, match="Cannot read"):
        restore(place, file.with_name("missing.tar"))
    for name, value, cause in (
        ("database_url", postgres.new_database(), "is of SQLite"),
        ("secret_key", new_key().decode(), "DARNER_SECRET_KEY is not"),
    ):
        with pytest.raises(Problem, match=cause):
            restore(place.model_copy(update={name: SecretStr(value)}), file)
    (place.home / KEY_FILE).write_bytes(other := new_key())
    with pytest.raises(Problem, match="is not the archive's key"):
        restore(place, file)
    assert left_in(place) == {KEY_FILE} and (place.home / KEY_FILE).read_bytes() == other
