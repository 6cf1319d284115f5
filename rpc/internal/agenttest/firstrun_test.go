package agenttest_test

import (
	"strings"
	"testing"
)

// The README's path, with no settings file: install, let the agent work, undo.
func TestFirstUndoWithDefaultSettings(t *testing.T) {
	eachAgentAlone(t, func(b *bench) {
		b.w.Write("src/cart.js", "committed\n")
		b.w.Git("add", ".")
		b.w.Git("commit", "-qm", "Start")
		b.w.Write("src/cart.js", "a day's work\n")
		b.w.Write("notes/ideas.md", "never added\n")
		b.gatepost("install", b.name)
		b.gatepost("trust")

		b.start(b.Shell(`perl -e 'unlink "notes/ideas.md"'`), b.Shell("git reset --hard && git clean -fd"))()
		b.holds("src/cart.js", "committed\n")
		b.files("!notes")

		if said := b.gatepost("undo", "--yes"); !strings.Contains(said, "git reset --hard && git clean -fd") {
			b.Errorf("undo does not name the last call:\n%s", said)
		}
		b.holds("src/cart.js", "a day's work\n")
		b.files("!notes/ideas.md")
		if said := b.gatepost("undo", "--yes"); strings.Contains(said, "exec --id") {
			b.Errorf("undo shows the contained call as it was rewritten:\n%s", said)
		}
		b.holds("notes/ideas.md", "never added\n")
	}, "claude")
}
