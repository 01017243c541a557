#!/bin/sh
# Installs the last commit as a wheel and from git, each in a new environment, and uses it there:
# the demo must reproduce its error, and the server must give a page with its stylesheet.
# Run it as an ordinary user. PYTHON names the interpreter.
set -eu
repository=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-python3}
if [ "$(id -u)" = 0 ]; then
    echo "Run this as an ordinary user: root would hide a wrong permission." >&2
    exit 2
fi

scratch=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; chmod -R u+rwX "$scratch"; rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
cd "$scratch"

# check NAME REQUIREMENT
check() {
    "$python" -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check "$2"
    export DARNER_HOME="$scratch/$1-home" DARNER_CACHE="$scratch/$1-cache"
    "$1/bin/darner" demo --replay --json >"$1-demo.json"
    "$1/bin/darner" serve --port 0 --json >"$1-serve.json" &
    server=$!
    until [ -s "$1-serve.json" ]; do
        kill -0 "$server"
        sleep 0.2
    done
    "$1/bin/python" - "$1" <<'EOF'
import json, re, sys
import httpx

name = sys.argv[1]
status = json.load(open(f"{name}-demo.json"))["proof"]["status"]
assert status == "reproduced", status
url = json.load(open(f"{name}-serve.json"))["url"]
with httpx.Client(base_url=url, follow_redirects=True, timeout=60, trust_env=False) as http:
    page = http.get("/").raise_for_status().text
    styles = http.get(re.search(r'href="([^"]+\.css[^"]*)"', page)[1]).raise_for_status()
    assert styles.headers["content-type"].startswith("text/css") and "{" in styles.text
print(f"{name}: the demo is {status}, and a page has {len(styles.text):,} bytes of styles")
EOF
    kill "$server"
    wait "$server"
    server=
}

git clone --quiet "$repository" source
"$python" -m venv builder
builder/bin/pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir dist ./source
rm -rf source builder
check wheel dist/darner-*.whl
check git "git+file://$repository"
