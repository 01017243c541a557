from darner.projects.secrets import known_secrets, set_secrets
from darner.projects.upkeep.backups import back_up
from tests.kit.command import darner
from tests.kit.instances import make_project, opened


def test_a_secret_outlasts_a_restore_a_move_and_a_new_key(instance, postgres, tmp_path, cache):
    project, home, url = make_project(instance), tmp_path / "new", postgres.new_database()
    set_secrets(instance, project.id, {"WORDS": "open sesame"})
    back_up(instance.configuration, file := tmp_path / "backup.tar")
    env = {"DARNER_HOME": str(home)}
    assert "darner is paused" in darner("restore", file, env=env).out
    env["DARNER_DATABASE_URL"] = url
    assert darner("move", "--json", env=env).json["rows"]["secrets"] == 1
    forgetful = darner("rotate-key", env={"DARNER_HOME": str(home)})
    assert (forgetful.code, "DARNER_DATABASE_URL is not set" in forgetful.err) == (2, True)
    rotated = darner("rotate-key", "--json", env=env).json
    assert rotated == {"values": 1, "file": str(home / "secret.key")}
    with opened(home, cache, database_url=url) as moved:
        assert "open sesame" in known_secrets(moved, project.id)
