#!/usr/bin/env bash
# Lints the VS Code extension, then drives its package in code-server and Chromium.
# With the argument `latency`, measures the time from a hook call to its prompt instead.
# GATEPOST_SCREENSHOTS=DIR saves pictures; GATEPOST_TEST_THEME and GATEPOST_TEST_WIDTH change the window.
source "$(dirname "$0")/../lib.sh"
# The downloads do not depend on each other.
debian bubblewrap chromium procps &
installing=$!
# code-server runs the first node on PATH, and needs its own.
PATH=$(conda code-server=4.114.0):$PATH
go mod download
cd editors/vscode
npm ci --no-audit --no-fund --ignore-scripts
wait "$installing"
# VS Code and Chromium call home, so they get a network with loopback alone.
offline=(bwrap --dev-bind / / --unshare-net node)
if [ "${1:-}" = latency ]; then
  exec "${offline[@]}" test/latency.mjs
fi
npm run --silent lint
"${offline[@]}" --test-reporter=spec test/extension.test.mjs
