#!/bin/bash
# Runs the programs in this folder and saves what they print beside them, as /srv/app.
# Needs go with Debian's golang-github-gin-gonic-gin-dev, gcc,
# java, ruby, php, rustc, js102 (SpiderMonkey), jsc (JavaScriptCore), pyenv's Pythons, and:
#   NODE_PATH  a node_modules with typescript, esbuild, vite, rollup, webpack, webpack-cli, pino,
#              winston, @sentry/node and the OpenTelemetry packages that otlp/send.js names
#   PYTHON     a Python with pip, setuptools and what python/structured.py and otlp/send.py import
set -u
samples=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$samples/." "$work"
PATH=$NODE_PATH/.bin:$PATH
venv=$(dirname "$(dirname "$PYTHON")")

record() {
  local folder=$1 name=$2
  shift 2
  (cd "$work/$folder" && timeout 300 "$@" 2>&1 </dev/null) | sed -E "
    s#$work/$folder#/srv/app#g
    s#(\.\./)*${NODE_PATH#/}#srv/app/node_modules#g
    s#$venv#/opt/venv#g
    s#$(pyenv root)/versions/[0-9.]+#/usr/local#g" > "$samples/$folder/$name"
}

for version in 3.6 3.8 3.11 3.13; do
  record python "chain-$version.log" env PYENV_VERSION=$version pyenv exec python chain.py
done
for way in structlog json-logger loguru loguru-json; do
  record python "$way.log" "$PYTHON" structured.py $way
done
for way in crash cause console pino winston aggregate missing stackless warning; do
  record node "$way.log" node --trace-warnings shop.js $way
done
record node sentry.envelope node sentry.js
record browser spidermonkey.log js102 "$work/browser/cart.js"
record browser javascriptcore.log jsc "$work/browser/cart.js"
for way in crash library recovered overflow server; do record go "$way.log" go run . $way; done
record go trimmed.log go run -trimpath . library
record go test.log go test
for mode in debug release; do
  record gin "$mode.log" env GIN_MODE=$mode GO111MODULE=off GOPATH=/usr/share/gocode go run .
done
record java shop.log sh -c 'javac -d . Shop.java && java com.example.Shop'
for way in crash cause logger; do record ruby "$way.log" ruby shop.rb $way; done
for way in crash argument cause memory; do
  record php "$way.log" php -d display_errors=1 -d log_errors=1 shop.php $way
done
for level in 0 1 full; do
  record rust "backtrace-$level.log" sh -c "rustc -g main.rs && RUST_BACKTRACE=$level ./main"
done

record builds/typescript tsc.log tsc --noEmit price.ts
record builds/typescript tsc-pretty.log tsc --noEmit --pretty price.ts
for folder in builds/unresolved builds/unexported; do
  record $folder esbuild.log esbuild main.js --bundle
  record $folder vite.log vite build --ssr main.js
  record $folder webpack.log webpack --mode production ./main.js
  record $folder rollup.log rollup main.js
done
record builds/go go.log go build
record builds/rust rustc.log rustc main.rs
record builds/c gcc.log gcc -Wall -c main.c
record builds/java javac.log javac Shop.java
unset PIP_FIND_LINKS
export PIP_CONFIG_FILE=/dev/null
record builds/pip setup.log "$PYTHON" -m pip install --no-index --no-build-isolation .
record builds/pip version.log "$PYTHON" -m pip install --no-index shop==9.9

record otlp traces.json node send.js
# Protobuf cannot be edited as text, so the program is compiled under the neutral name.
(cd "$samples/otlp" && "$PYTHON" -c '
import sys, traceback
format = traceback.format_exception
traceback.format_exception = lambda *a, **k: [
    line.replace(sys.prefix, "/opt/venv") for line in format(*a, **k)
]
exec(compile(open("send.py").read(), "/srv/app/send.py", "exec"))')

(cd "$work/sourcemap" && esbuild cart.ts --bundle --minify --sourcemap --outdir=dist)
cp "$work/sourcemap/dist/cart.js" "$samples/sourcemap/cart.js"
cp "$work/sourcemap/dist/cart.js.map" "$samples/sourcemap/cart.js.map"
record sourcemap crash.log node dist/cart.js
