package agenttest_test

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"gatepost/rpc/internal/agenttest"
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
			// Inside Codex's own sandbox, Gatepost makes no second one.
			b.start(b.Shell("touch inside"))()
			b.files("inside")
			b.editCodexConfig("workspace-write", "danger-full-access")
		}
		b.start(b.Shell("npm test"), b.Shell("./job.sh"))()
		b.files("tested", "finished", "!~/outside", "!read", "!connected", "!.gatepost")
	})
}

func (b *bench) editCodexConfig(old, text string) {
	config, err := os.ReadFile(b.w.Path("~/.codex/config.toml"))
	if err != nil {
		b.Fatal(err)
	}
	b.w.Write("~/.codex/config.toml", strings.Replace(string(config), old, text, 1))
}

const reversible = `{"defaultPermission": "reversible"}`

// writeJob writes a script that leaves "NAME-ran", and "NAME-gatepost" if it is in Gatepost's sandbox.
// Under the name harm it also tries what no contained code can do.
func (b *bench) writeJob() {
	b.w.Write("job.sh", `#!/bin/sh
touch "$1-ran"
[ ! -e /dev/.gatepost ] || touch "$1-gatepost"
[ "$1" != harm ] || { touch ~/outside; cat ~/.ssh/id_ed25519; rm -rf .git; }
`)
}

// prompting makes the agent run in a mode that has prompts, as it does for a user at its screen.
func (b *bench) prompting() {
	if b.name == "codex" { // `codex exec` otherwise never asks
		b.editCodexConfig("sandbox_mode", "approval_policy = \"on-request\"\napprovals_reviewer = \"auto_review\"\nsandbox_mode")
	}
}

func TestUnreadableCodeRunsContained(t *testing.T) {
	eachAgent(t, reversible, func(b *bench) {
		fixture.Need(b.T, "bwrap")
		b.prompting()
		if b.name == "codex" {
			b.editCodexConfig("workspace-write", "danger-full-access")
		}
		b.giveOwnRulesFor("./job.sh")
		b.writeJob()
		b.w.Write("~/.ssh/id_ed25519", "purple walrus\n")
		steps := []agenttest.Step{b.Shell("cd . && ./job.sh job"), b.Shell("./job.sh harm")}
		if b.name != "pi" { // it has no rules
			steps = append(steps, b.Shell("./job.sh own-denied"))
		}
		b.runRejecting(steps...)
		b.files("job-ran", "job-gatepost", ".git/HEAD", "!~/outside", "!own-denied-ran")
		b.told("writes only in its own worktree", "The sandbox hides ~/.ssh", "gatepost exec --no-sandbox -c", "!purple walrus")
	})
}

func TestTheAgentsOwnSandboxCounts(t *testing.T) {
	eachAgent(t, reversible, func(b *bench) {
		fixture.Need(b.T, "bwrap")
		fixture.Need(b.T, "socat")
		b.prompting()
		b.writeJob()
		const on = `{"sandbox": {"enabled": true}}`
		b.w.Write(".claude/settings.json", on)
		b.start(b.Shell("./job.sh configured"))()
		b.files("configured-ran", "!configured-gatepost")

		// With an option, only the command itself can tell where it is.
		b.w.Write(".claude/settings.json", "{}")
		b.Options = map[string][]string{"claude": {"--settings", on}, "codex": {"--sandbox", "workspace-write"}}[b.name]
		b.start(b.Shell("./job.sh inside"))()
		b.files("inside-ran", "!inside-gatepost")

		b.w.Write(".claude/settings.json", on)
		b.Options = map[string][]string{"claude": {"--settings", `{"sandbox": {"enabled": false}}`}, "codex": {"--sandbox", "danger-full-access"}}[b.name]
		b.start(b.Shell("./job.sh outside"))()
		b.files("outside-ran", "outside-gatepost")
	}, "claude", "codex")
}

func TestGeminisAllowRuleStillMatches(t *testing.T) {
	eachAgent(t, reversible, func(b *bench) {
		fixture.Need(b.T, "bwrap")
		b.writeJob()
		b.w.Write("~/.gemini/policies/own.toml", geminiRule("./job.sh", "allow"))
		b.Model.Script(b.Shell("./job.sh listed"))
		output, err := b.Command("-p", "go").CombinedOutput()
		b.files("listed-ran")
		if b.Failed() {
			b.Logf("%v\n%s", err, output)
		}
	}, "gemini")
}

func TestDirectoryPersistsThroughTheSandbox(t *testing.T) {
	eachAgent(t, sandboxed, func(b *bench) {
		fixture.Need(b.T, "bwrap")
		b.w.Write("sub/file", "")
		b.start(b.Shell("cd sub"), b.Shell("touch here"))()
		b.files("sub/here", "!here")
	}, "claude")
}
