#!/bin/sh
# Installs what is missing, and says what that is: system packages, then darner in .venv.
# `run` installs what darner needs, and `dev` adds what its tests need.
set -eu
cd "$(dirname "$0")/.."
purpose=$1

say() { echo "darner: $*" >&2; }
has() { command -v "$1" >/dev/null 2>&1; }

# A distribution builds its Python with optimisations that pyenv and asdf leave out.
python= system=/usr/bin/python3
[ "$(uname)" = Linux ] && "$system" -c 'import ensurepip' 2>/dev/null || system=
for name in .venv/bin/python $system python3 python3.14 python3.13 python3.12 python3.11; do
    if has "$name" && "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        python=$name
        break
    fi
done
if [ -z "$python" ]; then
    say "Python 3.11 or later is needed. Install it and run make again."
    exit 1
fi

manager=
for name in apt-get dnf pacman; do
    if has "$name"; then
        manager=$name
        break
    fi
done

missing=
# need TEST APT DNF PACMAN: note that manager's packages unless the test passes.
need() {
    if ! eval "$1" >/dev/null 2>&1; then
        case $manager in
        dnf) missing="$missing $3" ;;
        pacman) missing="$missing $4" ;;
        *) missing="$missing $2" ;;
        esac
    fi
}

release=$("$python" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
need "$python -c 'import ensurepip'" "python$release-venv" python3-pip python-pip
if [ "$(uname)" = Linux ]; then
    need 'has bwrap' bubblewrap bubblewrap bubblewrap
    need 'has setpriv && has prlimit' util-linux util-linux util-linux
fi
if [ "$purpose" = dev ]; then
    need 'has node && has npm' 'nodejs npm' 'nodejs npm' 'nodejs npm'
    need 'has chromium || has chromium-browser' chromium chromium chromium
    need 'has go' golang-go golang go
    need 'has podman' podman podman podman
    need 'has perl' perl perl perl
    need 'has runc' runc runc runc
    need 'has newuidmap' uidmap shadow-utils shadow
    need 'has busybox && ! ldd "$(command -v busybox)"' busybox-static busybox busybox
    need 'has initdb || ls /usr/lib/postgresql/*/bin/initdb' postgresql postgresql-server postgresql
    # Debian packages neither. With micromamba, the tests install conda-forge's Gitea themselves.
    if ! has gitea && ! has micromamba; then
        say "the forge tests will fail until gitea or micromamba is on PATH"
    fi
fi

if [ -n "$missing" ]; then
    as_root=
    [ "$(id -u)" = 0 ] || as_root=sudo
    if [ -z "$manager" ] || { [ -n "$as_root" ] && ! has sudo; }; then
        say "Install these system packages (Debian's names) and run make again:$missing"
        exit 1
    fi
    say "installing system packages with $manager:$missing"
    # shellcheck disable=SC2086
    case $manager in
    apt-get)
        $as_root apt-get update -qq
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
        ;;
    dnf) $as_root dnf install -y $missing ;;
    pacman) $as_root pacman -S --needed --noconfirm $missing ;;
    esac
fi

stamp=.venv/installed-$purpose
wanted="$PWD $(cat pyproject.toml constraints.txt | cksum)"
if [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
    target=.
    [ "$purpose" = run ] || target='.[dev]'
    say "installing $target and its Python dependencies in .venv"
    "$python" -m venv .venv
    .venv/bin/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e "$target"
    echo "$wanted" >"$stamp"
fi

# Where Python is told to write no bytecode, each command would compile darner anew.
.venv/bin/python -m compileall -q -x cli/demo/sample src
