"""What a package.json declares, and the package manager and workspace around it."""

import re
import shlex
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from darner.policy.files.documents import Unreadable, load_documents
from darner.proof.commands.folder import Folder, string, strings, table
from darner.proof.commands.workspaces import is_member

LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
_PACKAGE_MANAGER = re.compile(r"(npm|pnpm|yarn)@(\d+\.\d+\.\d+(?:-[\w.]+)?)")
_PNPM_BY_LOCK = {"5": "7", "6": "8"}
_YARN_BY_LOCK = {"4": "2", "5": "3", "6": "3"}


@dataclass(frozen=True)
class Manager:
    name: str
    version: str = ""

    @property
    def is_berry(self) -> bool:
        """Yarn 2 and later."""
        return self.name == "yarn" and self.version.split(".")[0] not in ("0", "1")


@dataclass(frozen=True)
class NodeProject:
    folder: Folder

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return self.folder.json("package.json")

    @cached_property
    def scripts(self) -> dict[str, str]:
        scripts = table(self.manifest, "scripts")
        return {name: script for name, script in scripts.items() if isinstance(script, str)}

    @property
    def dependencies(self) -> dict[str, Any]:
        kinds = ("dependencies", "devDependencies", "optionalDependencies")
        return {name: wish for kind in kinds for name, wish in table(self.manifest, kind).items()}

    @cached_property
    def pnpm_workspace(self) -> dict[str, Any]:
        try:
            documents = load_documents(self.folder.text("pnpm-workspace.yaml").encode())
        except Unreadable:
            return {}
        return table(documents[0]) if documents else {}

    @property
    def member_globs(self) -> list[str]:
        return (
            strings(self.pnpm_workspace, "packages")
            or strings(self.manifest, "workspaces")
            or strings(self.manifest, "workspaces", "packages")
        )

    @cached_property
    def top(self) -> "NodeProject":
        """The top of the workspace that this package belongs to, or else itself."""
        for above in map(NodeProject, list(self.folder.upwards())[1:]):
            if is_member(above.folder.way_to(self.folder), above.member_globs):
                return above
        return self

    @cached_property
    def manager(self) -> Manager:
        top = self.top
        if pinned := _PACKAGE_MANAGER.match(string(top.manifest, "packageManager")):
            return Manager(pinned[1], pinned[2])
        names = [LOCK_FILES[name] for name in top.folder.present(LOCK_FILES)]
        names += ["pnpm"] if top.folder.has("pnpm-workspace.yaml") else []
        names += re.findall(r"(?:^|&& )(pnpm|yarn) ", "\n".join(self.scripts.values()), re.M)
        match names:
            case ["pnpm", *_]:
                return Manager("pnpm", top._pnpm_version())
            case ["yarn", *_]:
                return Manager("yarn", top._yarn_version())
        return Manager("npm")

    def _pnpm_version(self) -> str:
        lock = re.search(r"lockfileVersion: ['\"]?(\d+)", self.folder.text("pnpm-lock.yaml"))
        # 9 and 10 write the same lock file, but only 10 reads settings from the workspace file.
        has_settings = self.pnpm_workspace.keys() - {"packages", "catalog", "catalogs"}
        return _PNPM_BY_LOCK.get(lock[1] if lock else "", "10" if has_settings else "9")

    def _yarn_version(self) -> str:
        if lock := re.search(
            r"^__metadata:\n +version: (\d+)", self.folder.text("yarn.lock"), re.M
        ):
            return _YARN_BY_LOCK.get(lock[1], "4")
        return "4" if self.folder.has(".yarnrc.yml") else "1"

    def outside_script(self, step: str) -> str:
        """A script's step as a command of its own, still finding the package's programs."""
        if self.manager.is_berry and not step.startswith("yarn "):
            return f"yarn exec {shlex.quote(step)}"
        return f"npm exec -c {shlex.quote(step)}" if "npm_package_" in step else step
