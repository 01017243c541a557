import signal
import tarfile
from importlib.metadata import version

import pytest
from cryptography.fernet import Fernet

from darner.cli.processes.serving import exposure_note
from darner.projects.configuration import Configuration
from tests.kit.command import darner
from tests.kit.service import serving


def test_a_server_starts_stops_cleanly_and_keeps_its_owner(tmp_path):
    with serving(tmp_path / "home") as service:
        link, sign_in = service.announced["sign_in_link"], (service.home / "owner.json").read_text()
        assert service.darner("backup", tmp_path / "backup.tar").code == 0
        service.stop()
        assert service.process.returncode == 0

        service.start()
        assert service.announced["sign_in_link"] is None
        assert (service.home / "owner.json").read_text() == sign_in
        assert len(service.http.get("/v1/tokens").json()["data"]) == 1
        elsewhere = {"DARNER_HOME": str(tmp_path / "laptop")}
        assert darner("login", link, "--json", env=elsewhere).json["instance_owner"]
        service.process.send_signal(signal.SIGINT)
        assert service.process.wait(30) == 0
    assert "Traceback" not in service.log
    with tarfile.open(tmp_path / "backup.tar") as archive:
        assert archive.getnames() == ["darner.db", "secret.key"]
    wrong = {"DARNER_SECRET_KEY": Fernet.generate_key().decode()}
    refused = service.darner("serve", "--port", "0", env=wrong)
    assert refused.code == 2 and "secret key" in refused.err and refused.err.count("\n") == 1


@pytest.mark.parametrize(
    ("host", "public_url", "noted"),
    [
        ("127.0.0.1", "", False),
        ("::1", "", False),
        ("0.0.0.0", "", True),
        ("192.0.2.1", "", True),
        ("::", "https://darner.example", False),
    ],
)
def test_a_server_that_others_reach_asks_for_its_public_address(tmp_path, host, public_url, noted):
    configuration = Configuration(home=tmp_path, cache=tmp_path, public_url=public_url)
    note = exposure_note(host, configuration, "http://127.0.0.1:8740")
    assert ("DARNER_PUBLIC_URL" in (note or "")) == noted


def test_the_shell_completes_commands_and_values():
    def complete(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return darner(env={"_DARNER_COMPLETE": "complete_bash", **words}).out.split()

    assert complete("darner who") == ["whoami"]
    assert complete("darner settings set --autonomy d") == ["diagnose_only"]


def test_the_version_is_printed():
    assert darner("--version").out == f"darner {version('darner')}\n"
