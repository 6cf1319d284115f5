package agenttest_test

import (
	"strings"
	"testing"
)

// Whether an agent loads them by itself or Gatepost delivers them, its model
// reads .claude/CLAUDE.md and a file that a sentence names once.
func TestClaudeStyleInstructionsArriveOnce(t *testing.T) {
	eachAgent(t, "{}", func(b *bench) {
		b.w.Write("CLAUDE.md", "root-marker\nAlso follow @docs/flow.md at all times.\n")
		b.w.Write("docs/flow.md", "inline-marker\n")
		b.w.Write(".claude/CLAUDE.md", "folder-marker\n")
		b.start(b.Shell("ls"))()
		requests := b.Model.Requests()
		if len(requests) == 0 {
			b.Fatal("the model was never asked")
		}
		for _, marker := range []string{"root-marker", "inline-marker", "folder-marker"} {
			if n := strings.Count(requests[len(requests)-1], marker); n != 1 {
				b.Errorf("the model read %s %d times", marker, n)
			}
		}
	})
}
