"""The commands of a Go module."""

import re

from darner.proof.commands.folder import Folder
from darner.proof.commands.found import Found

_REQUIRED = re.compile(r"^(?:require)?[ \t]*(\S+?)(?:/v\d+)? v\d\S*$", re.M)


def is_project(folder: Folder) -> bool:
    return folder.has("go.mod")


def detect(folder: Folder) -> Found:
    if not is_project(folder):
        return Found()
    manifest = folder.text("go.mod")
    downloads = "require" in manifest and not folder.has("vendor/modules.txt")
    has_tests = any(name.endswith("_test.go") for name in folder.files)
    return Found(
        setup=("go mod download",) if downloads else (),
        test=("go test ./...",) if has_tests else (),
        packages=set(_REQUIRED.findall(manifest)),
        build=("go build ./...",),
    )
