#!/usr/bin/env bash
source "$(dirname "$0")/../lib.sh"
debian bubblewrap strace zsh
GOFLAGS="$(go env GOFLAGS) -count=1" go test ./...
