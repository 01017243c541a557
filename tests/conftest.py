import gc
import os
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.kit.command import forking

pytest_plugins = [
    "tests.kit.scratch",
    "tests.kit.sharing",
    "tests.kit.instances",
    "tests.kit.working",
    "tests.kit.browser",
]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")

# Kept between runs, so environments and secret rules are built once.
CACHE = Path(__file__).parent.parent / ".cache" / "tests"

# As `darner` itself does. The default searches for garbage after every 700 new objects.
gc.set_threshold(100_000)


def pytest_collection_finish():
    gc.freeze()


def _folder_with_own_python():
    """So sandboxes get the Python that `scripts/install.sh` chose."""
    python = Path(sys.executable).resolve()
    folder = CACHE / "pythons" / python.relative_to("/")
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (folder / "python3").symlink_to(python)
    return folder


@pytest.fixture(autouse=True, scope="session")
def _no_personal_settings(tmp_path_factory):
    """No test may find the developer's own model keys or darner settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(
                (
                    "DARNER_",
                    "SENTRY_",
                    "ANTHROPIC_",
                    "OPENAI_",
                    "GEMINI_",
                    "GOOGLE_",
                    "GITHUB_",
                    "GH_",
                    "GITEA_",
                    "AIKIDO_",
                    "SLACK_",
                )
            ):
                patch.delenv(name)
        patch.setenv("PATH", str(_folder_with_own_python()), prepend=os.pathsep)
        patch.setenv("DARNER_CACHE", str(CACHE))
        patch.setenv("DARNER_HOME", str(tmp_path_factory.mktemp("home")))
        with forking():
            yield


@pytest.fixture(scope="session")
def cache():
    return CACHE
