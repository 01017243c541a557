#!/bin/sh
# Records NAME/event.json: deploys NAME/repo to a private /srv/app and crashes it under the
# Sentry SDK. Needs bubblewrap, pip, npm and PostgreSQL. Usage: sh record.sh NAME
set -eu
name=$1
samples=$(cd "$(dirname "$0")" && pwd)
srv=$(mktemp -d)
trap 'rm -rf "$srv"' EXIT
cp "$samples/$name"/crash.* "$samples/sentry_file.py" "$srv"

pip_install() {
  /usr/bin/python3 -m venv --without-pip "$srv/venv"
  pip --python "$srv/venv/bin/python" install --quiet --no-compile sentry-sdk==3.1.0 "$@"
}

case $name in
library)
  cp -r "$samples/library/repo" "$srv/app"
  pip_install -r "$srv/app/requirements.txt"
  run='PATH="$PATH:$(ls -d /usr/lib/postgresql/*/bin | tail -1)"
    initdb -D /srv/postgres -U library -A trust -E UTF8 >/dev/null
    pg_ctl -D /srv/postgres -o "-k /srv" -l /srv/postgres.log start
    createdb -h localhost -U library library
    PYTHONPATH=/srv/app /srv/venv/bin/python /srv/crash.py /srv/event.json'
  ;;
parcels)
  cp -r "$samples/parcels/repo/services/quotes/src" "$srv/app"
  pip_install fastapi==0.170.9 uvicorn==0.58.0
  run='PYTHONPATH=/srv/app /srv/venv/bin/python /srv/crash.py /srv/event.json'
  ;;
rooms)
  cp -r "$samples/rooms/repo" "$srv/app"
  (cd "$srv/app" && npm install --silent --omit=dev @sentry/node@11.27.0)
  run='NODE_ENV=production NODE_PATH=/srv/app/node_modules node /srv/crash.js /srv/event.json'
  ;;
esac

bwrap --unshare-all --uid 65534 --gid 65534 --die-with-parent --ro-bind / / --dev /dev --proc /proc \
  --bind "$srv" /srv --chdir /srv/app --clearenv --setenv PATH /usr/bin:/bin sh -ec "$run"
cp "$srv/event.json" "$samples/$name/event.json"
