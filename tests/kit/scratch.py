"""Keeps the tests' temporary files in memory where there is room. They write gigabytes."""

import os
import shutil
import tempfile
from pathlib import Path

_IN_MEMORY = Path("/dev/shm")
_ROOM_BYTES = 4 * 2**30


def pytest_configure():
    if "TMPDIR" in os.environ or not _IN_MEMORY.is_dir():
        return
    can_run_programs = not os.statvfs(_IN_MEMORY).f_flag & os.ST_NOEXEC
    if can_run_programs and shutil.disk_usage(_IN_MEMORY).free > _ROOM_BYTES:
        os.environ["TMPDIR"] = tempfile.tempdir = str(_IN_MEMORY)
