package bench

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"gatepost/workspace/agent"
)

// BenchmarkPeers times other gates beside Gatepost's hook, on one simple
// command: Codex's checker takes the words of a command, not a shell line.
// TestMain takes the network away whenever these programs are in reach.
func BenchmarkPeers(b *testing.B) {
	codex, node, safetyNet := peer(b, "codex"), peer(b, "node"), peer(b, "cc-safety-net")
	w := project(b, 0)
	log, _ := shellEvents(b, agent.Claude, "git log --oneline -n #")
	gatepost := floor{"Gatepost's hook", allows(w, log)}

	rules := w.Write("~/bench.rules", `prefix_rule(pattern = ["git", "log"], decision = "allow")`)
	compare(b, "codex execpolicy check with one rule", noAim, gatepost,
		prints(w, `"decision":"allow"`, codex, "execpolicy", "check", "--rules", rules, "git", "log", "--oneline", "-n", "5"))

	askSafetyNet := func(p payload, want string) trial {
		return func(b *testing.B) time.Duration {
			output, took := run(b, w.Command(node, safetyNet, "hook", "--coding-cli"), p.next(w))
			expect(b, output, want)
			return took
		}
	}
	reset, _ := shellEvents(b, agent.Claude, "git reset --hard")
	askSafetyNet(reset, `"deny"`)(b) // so its silence is a verdict
	compare(b, "cc-safety-net hook", noAim, gatepost, askSafetyNet(log, ""))
}

// peer returns the path of a program that .ci/bench installs.
func peer(b *testing.B, name string) string {
	for _, dir := range filepath.SplitList(os.Getenv("GATEPOST_TEST_AGENTS")) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	b.Skipf("%s is not installed: run .ci/bench", name)
	return ""
}
