"""The files that tell programs in a box who and where they are."""

from pathlib import Path

from darner.records.tree import Mode
from darner.sandbox.engine import HOME, HOSTNAME, Mount, sandbox_user
from darner.sandbox.files import write_folder


def identity_mounts(scratch: Path) -> list[Mount]:
    uid, gid = sandbox_user()
    files = {
        "passwd": f"darner:x:{uid}:{gid}::{HOME}:/bin/sh\nroot:x:0:0::/root:/bin/sh\n",
        "group": f"darner:x:{gid}:\nroot:x:0:\n",
        "hosts": f"127.0.0.1 localhost {HOSTNAME}\n::1 localhost\n",
        "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
    }
    entries = [(name, text.encode(), Mode.FILE) for name, text in files.items()]
    folder = write_folder(scratch / "etc", entries)
    return [Mount(folder / name, f"/etc/{name}") for name in files]
