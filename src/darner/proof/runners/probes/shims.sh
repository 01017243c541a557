# Sourced before a test command. Scripts often replace PYTHONPATH or NODE_OPTIONS, which would
# drop the probes, so the programs that they go on to start get stand-ins that put them back.

darner_shim() {
  darner_body=$1
  shift
  for darner_name; do
    darner_real=$(command -v "$darner_name") || continue
    # Task runners such as Turborepo drop the variables that they don't know.
    printf '#!/bin/sh\nreal="%s" probes="%s"\nexport DARNER_REPORTS="%s"\n%s\nexec "$real" "$@"\n' \
      "$darner_real" "$DARNER_PROBES" "$DARNER_REPORTS" "$darner_body" >"$darner_shims/$darner_name"
  done
}

if darner_shims=$(mktemp -d); then
  darner_shim '
    case $PYTHONPATH: in
      "$probes/python:"*) ;;
      *) export PYTHONPATH="$probes/python${PYTHONPATH:+:$PYTHONPATH}" ;;
    esac' python python3 pytest py.test coverage django-admin uv poetry pipenv pdm hatch

  darner_shim '
    case $NODE_OPTIONS in
      *"$probes/node/preload.cjs"*) ;;
      *) export NODE_OPTIONS="--require \"$probes/node/preload.cjs\" $NODE_OPTIONS" ;;
    esac' node

  # GOFLAGS=-json would also reach `go list` and `go vet`, and change what they print and return.
  darner_shim '
    if [ "$1" = test ] && [ -z "$DARNER_TEST$DARNER_RUNNER" ]; then
      shift
      if [ "$1" = -C ]; then cd "$2" && shift 2; fi
      for word; do
        shift
        [ "$word" = -failfast ] || set -- "$@" "$word"
      done
      # The events also go to a report, since long output is cut.
      status=$(mktemp)
      { DARNER_RUNNER=go "$real" test -json "$@"; echo $? >"$status"; } |
        tee -a "$DARNER_REPORTS/go-test.jsonl"
      exit "$(cat "$status")"
    fi' go

  chmod -R u+x "$darner_shims"
  PATH=$darner_shims:$PATH
fi
