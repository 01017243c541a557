"""Names a folder's files by git's id for them, in a commit and on a disk."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from darner.git.program import git
from darner.git.repository import Repository
from darner.git.staging import borrowing


def folder_id(repository: Repository, commit: str, root: str) -> str | None:
    """`root` is "" for the top."""
    found = ["rev-parse", "--quiet", "--verify", "--end-of-options", f"{commit}:{root}"]
    return git(repository.folder, *found, ok=(0, 1, 128)).decode().strip() or None


def deployed_folder_id(repository: Repository, commit: str, files: Path, root: str) -> str:
    """The id that `root` would have if `files` were committed over `commit`.

    So ignored files, line endings and file modes are no difference. The repository is not changed.
    """
    asked = ["rev-parse", "--path-format=absolute", "--git-dir", "--git-path", "objects"]
    git_dir, objects = os.fsdecode(git(repository.folder, *asked)).splitlines()
    with TemporaryDirectory() as scratch:
        settings = {"core.fileMode": "false", "core.splitIndex": "false"}
        env = {
            "GIT_DIR": git_dir,
            "GIT_WORK_TREE": str(files.absolute()),
            "GIT_INDEX_FILE": f"{scratch}/index",
            **borrowing(scratch, os.fsencode(objects)),
            "GIT_LITERAL_PATHSPECS": "1",
            "GIT_CONFIG_PARAMETERS": " ".join(f"'{k}={v}'" for k, v in settings.items()),
        }
        git(files, "read-tree", "--no-sparse-checkout", commit, env=env)
        git(files, "add", "--all", "--sparse", "--", root or ".", env=env)
        prefix = [f"--prefix={root}/"] if root else []
        return git(files, "write-tree", *prefix, env=env).decode().strip()
