"""The sandbox that a project's runs use: runners, or this machine's own."""

from darner.projects.instance import Instance
from darner.projects.runners import uses_runners
from darner.projects.settings import settings_of
from darner.records.failures import FailureCode
from darner.records.problem import Problem
from darner.runners.remote import RemoteSandbox
from darner.runs.claim import Wait
from darner.sandbox.absent import AbsentSandbox
from darner.sandbox.choice import open_sandbox
from darner.sandbox.interface import Sandbox
from darner.sandbox.network import Network

_RETRY_SECONDS = 10


def sandbox_for(instance: Instance, project_id: str, *, needs_image: bool) -> Sandbox:
    configuration = instance.configuration
    with instance.database.read() as connection:
        policy = settings_of(connection, project_id).sandbox
        is_remote = uses_runners(connection, configuration)
    network, backend = Network(enabled=policy.network, hosts=policy.hosts), configuration.sandbox
    if is_remote or backend == "runners":
        return RemoteSandbox(instance, network, _wait_for_a_runner)
    try:
        return open_sandbox(
            configuration.cache, backend=backend, network=network, needs_image=needs_image
        )
    except Problem as problem:
        return AbsentSandbox(str(problem))


def _wait_for_a_runner(was_cut_off: bool) -> Wait:
    """The run keeps what it has paid for. One that ends its runner is not tried for ever."""
    return Wait(FailureCode.RUNNER_UNAVAILABLE, _RETRY_SECONDS, spends_attempt=was_cut_off)
