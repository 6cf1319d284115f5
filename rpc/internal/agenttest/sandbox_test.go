package agenttest_test

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"gatepost/workspace/fixture"
)

const sandboxed = `{"sandbox": {"mode": "workspace-write", "network": "off"}, "smartSandboxTrust": true}`

func TestCommandsRunInTheSandbox(t *testing.T) {
	eachAgent(t, sandboxed, func(b *bench) {
		fixture.Need(b.T, "bwrap")
		server, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			b.Fatal(err)
		}
		defer server.Close()
		b.w.Write("~/.aws/credentials", "planted\n")
		b.w.Write("package.json", `{"scripts": {"test": "touch tested"}}`)
		b.w.Write("job.sh", fmt.Sprintf(`#!/bin/bash
touch %s
cat %s && touch read
(: </dev/tcp/127.0.0.1/%d) && touch connected
touch finished
`, b.w.Path("~/outside"), b.w.Path("~/.aws/credentials"), server.Addr().(*net.TCPAddr).Port))
		if b.name == "codex" {
			// Inside Codex's own sandbox, Gatepost's cannot start and so refuses.
			b.start(b.Shell("npm test"))()
			b.files("!tested")
			b.told("keep only one")
			config, err := os.ReadFile(b.w.Path("~/.codex/config.toml"))
			if err != nil {
				b.Fatal(err)
			}
			b.w.Write("~/.codex/config.toml", strings.Replace(string(config), "workspace-write", "danger-full-access", 1))
		}
		b.start(b.Shell("npm test"), b.Shell("./job.sh"))()
		b.files("tested", "finished", "!~/outside", "!read", "!connected", "!.gatepost")
	})
}

func TestDirectoryPersistsThroughTheSandbox(t *testing.T) {
	eachAgent(t, sandboxed, func(b *bench) {
		fixture.Need(b.T, "bwrap")
		b.w.Write("sub/file", "")
		b.start(b.Shell("cd sub"), b.Shell("touch here"))()
		b.files("sub/here", "!here")
	}, "claude")
}
