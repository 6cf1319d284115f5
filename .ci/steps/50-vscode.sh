#!/usr/bin/env bash
# Lints the VS Code extension, then drives its package in code-server and Chromium.
# With the argument `latency`, measures the time from a hook call to its prompt instead.
source "$(dirname "$0")/../lib.sh"
debian chromium procps
# code-server runs the first node on PATH, and needs its own.
PATH=$(conda code-server=4.114.0):$PATH
cd editors/vscode
npm ci --no-audit --no-fund --ignore-scripts
if [ "${1:-}" = latency ]; then
  exec node test/latency.mjs
fi
npm run --silent lint
node --test-reporter=spec test/extension.test.mjs
