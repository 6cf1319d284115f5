#!/usr/bin/env bash
# Drives the real agent CLIs through the ACP proxy, against a mock model.
GATEPOST_TEST_PACKAGE=./rpc/acp exec "$(dirname "$0")/40-agents.sh" -run RealAgents "$@"
