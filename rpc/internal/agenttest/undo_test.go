package agenttest_test

import (
	"os"
	"strings"
	"testing"
)

func (b *bench) holds(name, want string) {
	b.Helper()
	if data, err := os.ReadFile(b.w.Path(name)); string(data) != want {
		b.Errorf("%s holds %q (%v), want %q", name, data, err, want)
	}
}

func TestUndoBringsDestroyedWorkBack(t *testing.T) {
	eachAgent(t, `{"defaultPermission": "full"}`, func(b *bench) {
		b.w.Write("app.txt", "committed\n")
		b.w.Git("add", "app.txt")
		b.w.Git("commit", "-qm", "Start")
		b.w.Write("app.txt", "a day's work\n")
		b.w.Write("notes/ideas.txt", "never added\n")
		b.w.Write("draft.txt", "unsent\n")
		b.start(
			b.Shell("git show HEAD:app.txt > app.txt"), b.Shell("git clean -fdq notes"),
			b.Shell(`perl -e 'unlink "draft.txt"; exit 3'`),
		)()
		b.holds("app.txt", "committed\n")
		b.files("!notes", "!draft.txt")

		// Every call has ended, the failed one too, so this is nobody's but the user's.
		b.w.Write("later.txt", "mine\n")
		if timeline := b.gatepost("changes"); strings.Contains(timeline, "end not reported") || strings.Contains(timeline, "later.txt") {
			b.Errorf("a call's end was missed:\n%s", timeline)
		}
		b.gatepost("undo", "--turn", "--yes")
		b.holds("app.txt", "a day's work\n")
		b.holds("notes/ideas.txt", "never added\n")
		b.holds("draft.txt", "unsent\n")
		b.holds("later.txt", "mine\n")
	})
}
