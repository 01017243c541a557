"""Finds the modules of a folder, so that a new route or page is one new file."""

import importlib
import pkgutil
from types import ModuleType
from typing import Any


def defined_in(package: ModuleType, name: str) -> list[Any]:
    """What each module calls `name`, subfolders included, in the order of their names."""
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    modules = [importlib.import_module(module.name) for module in found]
    return [getattr(module, name) for module in modules if hasattr(module, name)]
