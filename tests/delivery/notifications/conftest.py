import pytest

from tests.kit.instances import make_project
from tests.kit.notifying import Notifier, hook, slack  # noqa: F401


@pytest.fixture
def notifier(instance):
    return Notifier(instance, make_project(instance))


@pytest.fixture
def any_notifier(any_instance):
    return Notifier(any_instance, make_project(any_instance))
