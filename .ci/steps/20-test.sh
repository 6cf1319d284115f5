#!/usr/bin/env bash
source "$(dirname "$0")/../lib.sh"
debian bubblewrap make sqlite3 strace zsh
PATH=$PATH:$(conda just=1.48.1)
GATEPOST_TEST_ALL=1 GOFLAGS="$(go env GOFLAGS) -count=1" go test ./...
