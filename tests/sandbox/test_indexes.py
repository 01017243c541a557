import tomllib
from pathlib import Path

import pytest

from darner.sandbox.engine import shown_at
from darner.sandbox.indexes import read_index_settings
from darner.sandbox.interface import SandboxError
from darner.sandbox.network import Destination
from tests.kit.repos import write_files

FILES = {
    "etc/pip.conf": "[global]\nindex-url = https://old.test/\ntimeout = 9\n",
    "home/.config/pip/pip.conf": (
        "[global]\nindex-url = https://pip.test/simple\nrequire-virtualenv = true\n"
        "extra-index-url =\n  http://a.test:8080/\n  http://b.test/\n[install]\nuser = true\n"
    ),
    "home/.npmrc": (
        "; comment\n@shop:registry = https://npm.test/\n//npm.test/:_authToken=${TOKEN} ; mine\n"
        "prefix=/elsewhere\nhttps-proxy=http://proxy.test:3128\n"
    ),
    "home/.yarnrc": 'registry "https://yarn.test"\n',
    "home/.yarnrc.yml": "npmScopes:\n  shop:\n    npmAuthToken: yarn-secret\nyarnPath: /x\n",
    "home/.config/go/env": "GOPROXY=http://127.0.0.1:3000,direct\nGOFLAGS=-x\n",
    "home/.config/pypoetry/auth.toml": (
        '[http-basic.shop]\nusername = "me"\npassword = "poetry-secret"\n'
        '[pypi-token]\npypi = "for-publishing"\n'
    ),
    "home/.netrc": (
        "machine pip.test login me password netrc-secret\n"
        "machine forge.test login me password for-pushing\n"
    ),
}


def read(folder, files, **variables):
    write_files(folder, files)
    return read_index_settings({"HOME": str(folder / "home"), **variables}, folder)


def test_index_settings_are_passed_on_and_nothing_else_is(tmp_path):
    settings = read(tmp_path, FILES, TOKEN="npm-secret", UV_PUBLISH_TOKEN="x", PIP_TIMEOUT="5")
    assert settings.variables == {
        "PIP_INDEX_URL": "https://pip.test/simple",
        "PIP_EXTRA_INDEX_URL": "http://a.test:8080/ http://b.test/",
        "PIP_TIMEOUT": "5",
        "GOPROXY": "http://localhost.:3000,direct",
    }
    assert set(map(str, settings.indexes)) == {
        *("pip.test:443", "a.test:8080", "b.test:80"),
        *("npm.test:443", "yarn.test:443", "localhost:3000"),
    }
    assert settings.upstreams == {"all": "http://proxy.test:3128"}
    passed = "".join(settings.files.values()).encode()
    assert passed.count(b"-secret") == 4
    assert b"-secret" not in settings.credentials.hide(passed)
    assert [
        word for word in (b"for-p", b"elsewhere", b"proxy.test", b"yarnPath") if word in passed
    ] == []


def test_files_as_windows_saves_them_read_the_same(tmp_path):
    saved = {name: "\ufeff\r\n" + text.replace("\n", "\r\n") for name, text in FILES.items()}
    clean, windows = read(tmp_path / "a", FILES), read(tmp_path / "b", saved)
    assert (windows.variables, windows.files) == (clean.variables, clean.files)


def test_uv_gets_pips_index_only_when_it_has_none(tmp_path):
    def uv(files, **variables):
        return tomllib.loads(read(tmp_path, files, **variables).files[".config/uv/uv.toml"])

    assert uv(FILES)["index-url"] == "https://pip.test/simple"
    assert uv(FILES, UV_DEFAULT_INDEX="https://uv.test") == {}
    own = {"home/.config/uv/uv.toml": 'cache-dir = "/x"\n[[index]]\nurl = "https://uv.test"\n'}
    assert uv(own) == {"index": [{"url": "https://uv.test"}]}
    assert Destination("uv.test", 443) in read(tmp_path, own).indexes


def test_local_paths_are_shown_but_never_the_whole_home(tmp_path):
    write_files(tmp_path, {"home/wheels/a.whl": "", "mirror/simple/index.html": "", "ca.pem": ""})
    settings = read(
        tmp_path,
        {},
        PIP_FIND_LINKS=f"~/wheels {Path.home()} / /not/there",
        PIP_INDEX_URL=f"file://{tmp_path}/mirror/simple",
        SSL_CERT_FILE=f"{tmp_path}/ca.pem",
    )
    shown = [mount.source.relative_to(tmp_path.resolve()) for mount in settings.mounts]
    assert list(map(str, shown)) == ["ca.pem", "home/wheels", "mirror"]
    assert settings.variables["PIP_INDEX_URL"] == f"file://{shown_at(tmp_path)}/mirror/simple"


def test_a_malformed_file_is_named_and_not_quoted(tmp_path):
    with pytest.raises(SandboxError, match=r"pip\.conf is malformed") as raised:
        read(tmp_path, {"etc/pip.conf": "index-url = https://me:hunter2@pip.test/"})
    assert "hunter2" not in str(raised.value)
