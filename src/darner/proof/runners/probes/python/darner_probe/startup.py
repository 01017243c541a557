"""Sets the probes in a new process, at the cost of no import until a runner appears."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_FOLDER = os.path.dirname(os.path.dirname(__file__))


def start() -> None:
    if "DARNER_REPORTS" in os.environ:
        if os.path.exists(f"{_FOLDER}/../watch.json"):
            from . import witness

            witness.start()
            sys.meta_path.insert(0, _AfterImport({"subprocess": _follow_children}))
        if "DARNER_TEST" not in os.environ and "DARNER_RUNNER" not in os.environ:
            hooks = {"_pytest.config": _probe_pytest, "unittest": _probe_unittest}
            sys.meta_path.insert(0, _AfterImport(hooks))
    _run_hidden_sitecustomize()


def _run_hidden_sitecustomize() -> None:
    ours = sys.modules.pop("sitecustomize")
    # Off the path, this folder hides nothing, and code that counts on `sys.path[1]` is right.
    sys.path[:] = [entry for entry in sys.path if entry != _FOLDER]
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


def _follow_children(subprocess: Any) -> None:
    """A test that starts the app with a PYTHONPATH of its own would leave the witness behind."""
    start_child = subprocess.Popen.__init__

    def start_watched(child: Any, *arguments: Any, **options: Any) -> None:
        env = options.get("env")
        if env and ("DARNER_REPORTS" in env or "python" in str([arguments, options.get("args")])):
            ours = {name: os.environ[name] for name in os.environ if name.startswith("DARNER_")}
            path = [_FOLDER, *filter(None, [str(env.get("PYTHONPATH", ""))])]
            options["env"] = {**ours, **env, "PYTHONPATH": ":".join(path)}
        start_child(child, *arguments, **options)

    subprocess.Popen.__init__ = start_watched


def _probe_unittest(unittest: Any) -> None:
    from .unittest_probe import attach

    attach(unittest)


def _probe_pytest(module: Any) -> None:
    # PYTEST_PLUGINS would stop any pytest that inherited it without this folder on its path.
    get_config = module.get_config

    def get_probed_config(*arguments: Any, **options: Any) -> Any:
        from .pytest_probe import attach

        config = get_config(*arguments, **options)
        attach(config)
        return config

    module.get_config = get_probed_config


class _AfterImport:
    """An import finder that hands each named module to its hook, once the module has run."""

    def __init__(self, hooks: dict[str, Callable[[Any], None]]) -> None:
        self._hooks = hooks
        self._finding: set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self._hooks or name in self._finding:
            return None
        from importlib.util import find_spec

        self._finding.add(name)
        try:
            spec: Any = find_spec(name)
        finally:
            self._finding.discard(name)
        if spec and type(spec.loader).__name__ == "SourceFileLoader":
            run = spec.loader.exec_module

            def run_and_hook(module: Any) -> None:
                run(module)
                self._hooks[name](module)

            spec.loader.exec_module = run_and_hook
        return spec
