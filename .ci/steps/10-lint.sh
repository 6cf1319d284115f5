#!/usr/bin/env bash
source "$(dirname "$0")/../lib.sh"
unformatted=$(gofmt -l cmd editors/terminal policy rpc watch workspace)
[ -z "$unformatted" ] || { echo "run gofmt -w on: $unformatted"; exit 1; }
go vet ./...
"$(conda golangci-lint=2.12.2)/golangci-lint" run
