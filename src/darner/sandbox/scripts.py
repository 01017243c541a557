"""The shell text that darner runs inside a box. It keeps to POSIX, for any image's `sh`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from shlex import join, quote

from darner.sandbox.engine import BUILD_CACHE, ENV, HOME, OWN, Box
from darner.sandbox.interface import REPORTS_VARIABLE, WORK, Environment, SandboxError
from darner.sandbox.output import MAX_REPORT_BYTES
from darner.sandbox.snapshot import Changes

VENV = f"{ENV}/venv"
CHANGES = f"{OWN}/changes"
PROXY_VARIABLES = tuple(
    spell(f"{scheme}_proxy")
    for scheme in ("http", "https", "ftp", "all", "no")
    for spell in (str.lower, str.upper)
)

# Process 1 reaps orphans. Stdin closes when darner dies, however it dies, and that ends the box.
INIT = "[ $$ = 1 ] && { cat; kill -9 -1; } | { /bin/sh; kill -9 -1; }"

_STATE = f"{HOME}/.darner"
_PATHS_PER_COMMAND = 200

_VARIABLES = {
    "CI": "true",
    "NO_COLOR": "1",
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "HOME": HOME,
    "USER": "darner",
    "LOGNAME": "darner",
    # Tools that would otherwise keep what jobs need in HOME, which is thrown away.
    "NPM_CONFIG_PREFIX": ENV,
    "COREPACK_HOME": f"{ENV}/corepack",
    "PNPM_HOME": f"{ENV}/pnpm",
    "YARN_GLOBAL_FOLDER": f"{ENV}/yarn",
    "PLAYWRIGHT_BROWSERS_PATH": f"{ENV}/playwright",
    "UV_PYTHON_INSTALL_DIR": f"{ENV}/python",
    "GOPATH": f"{ENV}/go",
    "GOBIN": f"{ENV}/bin",
    "GOCACHE": f"{BUILD_CACHE}/go",
    "NPM_CONFIG_UPDATE_NOTIFIER": "false",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    # Jobs cannot write bytecode into the environment.
    "UV_COMPILE_BYTECODE": "1",
    "UV_LINK_MODE": "copy",
}

OFFLINE = {"UV_NO_SYNC": "1", "UV_OFFLINE": "1", "GOPROXY": "off", "PIP_RETRIES": "0"}
"""So that tools in a job neither wait for a network nor try to update the environment."""


def opening(box: Box, environment: Environment, variables: Mapping[str, str]) -> str:
    """Sets the limits and variables that commands inherit."""
    folder = PurePosixPath(WORK, environment.root)
    has_python = any(runtime.name == "python" for runtime in environment.runtimes)
    path = [
        *([f"{VENV}/bin"] if has_python else []),
        *(f"{above}/node_modules/.bin" for above in (folder, *folder.parents[:-1])),
        f"{ENV}/bin",
        *box.tools.path,
    ]
    python = dict.fromkeys(("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"), VENV) if has_python else {}
    # Outside a user namespace, the kernel would count the user's processes on the whole host.
    return f"""
umask 022
ulimit -c 0
read _ _ _mapped </proc/self/uid_map
[ "$_mapped" = 4294967295 ] || ulimit -u {box.process_cap} || ulimit -p {box.process_cap}
echo 1000 >/proc/self/oom_score_adj
printf '[safe]\\ndirectory = {WORK}\\n' >{HOME}/.gitconfig
_shell=$(command -v bash || echo /bin/sh) _detach=$(command -v setsid) _system=$PATH
for _bin in /usr/lib/postgresql/*/bin; do [ -d "$_bin" ] && PATH=$_bin:$PATH; done
export PATH={quote(":".join(path))}:$PATH
unset {" ".join(PROXY_VARIABLES)}
{exports({**_VARIABLES, **python, **variables})}
"""


def exports(variables: Mapping[str, str]) -> str:
    for name, value in variables.items():
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) or "\0" in value:
            raise SandboxError(f"{name!r} cannot be set as an environment variable.")
    return "\n".join(f"export {name}={quote(value)}" for name, value in variables.items())


def chores(lines: Iterable[str]) -> str:
    """darner's own steps: they stop at a failure, and no program of the repository's stands in."""
    return "\n".join(["(", "set -e; PATH=$_system", *lines, ")"])


def command(text: str, root: str, number: int) -> str:
    reports = f"{_STATE}/reports/{number}"
    return f"""(
PATH=$_system mkdir -p {reports} && cd {quote(f"{WORK}/{root}")} &&
{REPORTS_VARIABLE}={reports} exec $_detach "$_shell" -c "$_restore"{quote(text)}
)"""


def reports(number: int) -> str:
    """Prints a command's reports as tar archives, and removes them."""
    return f"""(
PATH=$_system; cd {_STATE}/reports/{number} && set -- * .[!.]* || exit
[ $# = 2 ] && [ ! -e "$1" ] && [ ! -e "$2" ] && exit
find . -type f -size -{MAX_REPORT_BYTES + 1}c -exec tar -cf - {{}} +
rm -rf -- "$@"
)"""


def services(text: str, root: str, number: int) -> str:
    """Daemons get a file for their output, and the variables that `text` exports are kept."""
    log, state = f"{_STATE}.services.log", f"{_STATE}.services.sh"
    save = f"unset PWD OLDPWD {REPORTS_VARIABLE}; export -p >{state}"
    return f"""{command(f"trap {quote(save)} EXIT; {text}", root, number)} >{log} 2>&1
_status=$?
PATH=$_system cat {log}
[ -f {state} ] && _restore=". {state}; "
(exit $_status)"""


def copying(source: str, target: str) -> str:
    """`cp -a source/. target` would also set the times of `target`, which may be root's."""
    return (
        f"find {source} -mindepth 1 -maxdepth 1 "
        f"""-exec /bin/sh -c 'cp -a "$@" {target}' copy {{}} +"""
    )


def applying(changes: Changes) -> list[str]:
    """Clears the way for each change, so that none goes through a link, then copies them in."""
    paths = [PurePosixPath(WORK, path) for path in changes]
    folders = sorted({folder for path in paths for folder in path.parents[:-2]})
    # Python trusts bytecode whose source has the same size and time, to the second.
    bytecode = [
        f"{quote(f'{path.parent}/__pycache__/{path.stem}')}.*.pyc"
        for path in paths
        if path.suffix == ".py"
    ]
    deleted = [PurePosixPath(WORK, path) for path, content in changes.items() if content is None]
    emptied = sorted({folder for path in deleted for folder in path.parents[:-2]}, reverse=True)
    empty = [quote(f"{folder}{inner}") for folder in emptied for inner in ("/__pycache__", "")]
    return [
        f"for _folder in {join(map(str, folders))}; do",
        'if [ -L "$_folder" ] || [ -f "$_folder" ]; then rm -f "$_folder"; fi; done',
        *_in_batches("rm -rf {}", [*(quote(str(path)) for path in paths), *bytecode]),
        *_in_batches("rmdir {} 2>/dev/null || :", empty),
        *([f"cp -RP {CHANGES}/. {WORK}"] if len(deleted) < len(paths) else []),
    ]


def _in_batches(template: str, words: Sequence[str]) -> list[str]:
    starts = range(0, len(words), _PATHS_PER_COMMAND)
    return [template.format(" ".join(words[n : n + _PATHS_PER_COMMAND])) for n in starts]
