#!/usr/bin/env bash
# Runs the concurrent packages under the race detector, and with them every gatepost that they start.
source "$(dirname "$0")/../lib.sh"
debian gcc libc6-dev
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CGO_ENABLED=1 GATEPOST_TEST_BINARY=$work/gatepost
go build -race -o "$GATEPOST_TEST_BINARY" ./cmd/gatepost

# Reports go to files, because tests kill servers and ignore what hooks print.
status=0
GORACE="log_path=$work/race atexit_sleep_ms=0" go test -race -vet=off -count=1 -skip PastALimit "$@" \
  ./rpc/{gate,server,socket,internal/trials} ./watch ./workspace || status=$?
if compgen -G "$work/race.*" >/dev/null; then
  cat "$work"/race.* >&2
  exit 1
fi
exit "$status"
