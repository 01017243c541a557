import subprocess
import tarfile
import threading

import pytest
from sqlalchemy import func, select

from darner.projects.configuration import Configuration
from darner.projects.secrets import known_secrets, set_secrets
from darner.projects.upkeep import backups
from darner.projects.upkeep.backups import back_up
from darner.records.problem import Problem
from darner.store.tables.projects import intake_keys, projects, resources
from tests.kit.instances import api, make_project, opened, personal_token
from tests.kit.service import eventually


def test_a_backup_taken_under_writes_serves_whole(any_instance, tmp_path, cache, request):
    instance, file, home = any_instance, tmp_path / "backup.tar", tmp_path / "restored"
    token, shop, made, done = (
        personal_token(instance),
        make_project(instance),
        [],
        threading.Event(),
    )
    set_secrets(instance, shop.id, {"WORDS": "open sesame"})

    def write():
        while not done.is_set():
            made.append(make_project(instance, f"project-{len(made)}").id)

    writer = threading.Thread(target=write)
    writer.start()
    try:
        eventually(lambda: len(made) > 5)
        committed = set(made)
        names = back_up(instance.configuration, file)
    finally:
        done.set()
        writer.join()
    assert file.stat().st_mode & 0o777 == 0o600 and len(made) > len(committed)

    home.mkdir()
    subprocess.run(["tar", "-xf", file, "-C", home], check=True)
    assert {part.name: part.stat().st_mode & 0o777 for part in home.iterdir()} == dict.fromkeys(
        names, 0o600
    )
    url = (
        None if instance.database.is_sqlite else request.getfixturevalue("postgres").new_database()
    )
    if url:
        subprocess.run(["pg_restore", "--no-owner", "-d", url, home / "darner.dump"], check=True)
    with opened(home, cache, database_url=url) as restored:
        client = api(restored, token)
        assert committed <= {one["id"] for one in client.get("/v1/projects").json()["data"]}
        assert "open sesame" in known_secrets(restored, shop.id)
        assert client.post("/v1/projects", json={"name": "after"}).status_code == 201
        # A project, its resource and its key are written in one transaction.
        with restored.database.read() as connection:
            counts = (
                select(func.count()).select_from(t) for t in (projects, resources, intake_keys)
            )
            assert len({connection.scalar(count) for count in counts}) == 1


def test_a_backup_replaces_nothing_even_a_file_that_appears_meanwhile(
    instance, tmp_path, monkeypatch
):
    file, snapshot = tmp_path / "backup.tar", backups.snapshot
    monkeypatch.setattr(backups, "snapshot", lambda *a: (snapshot(*a), file.write_text("theirs")))
    for cause in ("File exists", "exists already"):
        with pytest.raises(Problem, match=cause):
            back_up(instance.configuration, file)
        assert file.read_text() == "theirs"


def test_a_backup_that_fails_leaves_nothing(instance, tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    (folder := tmp_path / "backups").mkdir()
    monkeypatch.setattr(tarfile.TarFile, "add", full)
    with pytest.raises(Problem, match="No space left"):
        back_up(instance.configuration, folder / "backup.tar")
    assert not list(folder.iterdir())


def test_a_folder_with_no_database_is_not_backed_up_as_an_empty_one(tmp_path, cache):
    with pytest.raises(Problem, match="no database"):
        back_up(Configuration(home=tmp_path, cache=cache), tmp_path / "backup.tar")
    assert not list(tmp_path.iterdir())
