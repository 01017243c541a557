"""Programs that end with the tests, even when those are interrupted or killed."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

# The kernel sends its signal when the thread that started a program ends, so one thread starts all.
_starter = ThreadPoolExecutor(1)


def tied(command, last_signal="KILL", **options):
    """As `subprocess.Popen`."""
    command = [shutil.which("setpriv"), "--pdeathsig", last_signal, *command]
    return _starter.submit(subprocess.Popen, command, **options).result()
