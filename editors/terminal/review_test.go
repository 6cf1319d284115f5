//go:build unix

package terminal

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"gatepost/workspace/fixture"
)

// report sends one of Claude Code's events, for session s unless the fields name another.
func (p *pane) report(event string, fields map[string]any) {
	p.t.Helper()
	fields["hook_event_name"], fields["cwd"] = event, p.Root
	if fields["session_id"] == nil {
		fields["session_id"] = "s"
	}
	payload, err := json.Marshal(fields)
	must(p.t, err)
	if r := p.Run(string(payload), "hook", "claude"); r.Code != 0 {
		p.t.Fatalf("%s: %+v", event, r)
	}
}

// write has the agent write a file, from its first hook to its last.
func (p *pane) write(name, text string) {
	p.t.Helper()
	input := map[string]any{"file_path": p.Path(name), "content": text}
	p.hook("s", "Write", input)("allow")
	p.Write(name, text)
	p.report("PostToolUse", map[string]any{"tool_name": "Write", "tool_input": input, "tool_use_id": fmt.Sprint("call-", p.calls), "tool_response": ""})
}

func (p *pane) fileHolds(name, want string) {
	p.t.Helper()
	if got, _ := os.ReadFile(p.Path(name)); string(got) != want {
		p.t.Fatalf("%s holds %q, want %q", name, got, want)
	}
}

// switchToAsk makes edits ask.
func (p *pane) switchToAsk() {
	p.Write(p.Dirs.Settings(), `{"defaultPermission": "ask"}`)
	p.see("ask · 0 waiting")
}

func numberedLines(count int) string {
	var text strings.Builder
	for line := range count {
		fmt.Fprintln(&text, "line", line+1)
	}
	return text.String()
}

func TestOneInboxForEveryProject(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	shop, api := w.Root, w.Path("../api")
	w.Run("", "trust", shop)
	w.Git("init", "-q", api)
	cmd := w.Command(fixture.Binary(t), "inbox")
	cmd.Dir = w.Dirs.Home
	p := startCommand(t, w, cmd)
	p.see("Gatepost · all projects")

	first := p.bash("one", "git push origin shop")
	p.see("1 waiting", "│ git push origin shop")
	p.choose("Allow once")
	first("allow")
	p.write("notes.txt", "from the agent\n")

	// Each project has its own trust, and is outside the others.
	p.Root = api
	edit := p.hook("two", "Write", map[string]any{"file_path": p.Path("a.txt"), "content": "a"})
	p.see("2 waiting")
	if !strings.Contains(p.frame(), "Do you trust api?") {
		p.press("j")
	}
	p.choose("Trust this folder")
	edit("allow")
	p.see("0 waiting")
	time.Sleep(replacementTime)
	stray := p.hook("one", "Write", map[string]any{"file_path": p.Path("b.txt"), "content": "b"})
	p.see("outside")
	p.choose("Reject  ")
	stray("deny")

	p.press("c")
	p.see("notes.txt")

	// An inbox on one project takes that project's calls.
	own := startCommand(t, w, w.Command(fixture.Binary(t), "inbox"))
	own.see("Gatepost · api")
	second := own.bash("two", "git push origin api")
	own.choose("Answer in the agent")
	second("ask")
}

func TestAKeyNeverAnswersTheCallThatTookAnothersPlace(t *testing.T) {
	t.Parallel()
	p := trusted(t)
	p.report("UserPromptSubmit", map[string]any{"session_id": "one", "prompt": "Fix the cart"})
	p.report("UserPromptSubmit", map[string]any{"session_id": "two", "prompt": "Tidy up"})
	read := p.bash("one", "git push origin read")
	p.see("1 waiting", "Fix the cart")
	unseen := p.bash("two", "npm install && git push --force origin main")
	p.see("2 waiting", "Tidy up")
	p.Write(p.Dirs.Settings(), `{"defaultPermission": "smart", "permission": {"bash": {"git push origin read": "allow"}}}`)
	read("allow")
	p.see("The call that you were reading is over")
	time.Sleep(2 * settleTime)
	p.press("a")
	time.Sleep(2 * holdTime)
	p.press("\r")
	p.see("1 waiting", "and 1 more")

	// Nor does a doubled key reach the next call.
	last := p.bash("two", "git push origin last")
	p.see("2 waiting")
	p.choose("Reject  ")
	unseen("deny")
	p.press("r")
	p.see("1 waiting", "│ git push origin last")
	p.choose("Allow once")
	last("allow")
}

func TestALongEditShowsItsSizeAndIsAmended(t *testing.T) {
	t.Parallel()
	p := trusted(t)
	p.switchToAsk()
	path := p.Write("long.txt", numberedLines(250))
	proposed := map[string]any{"file_path": path, "content": strings.Replace(numberedLines(49), "line 5\n", "five\n", 1)}
	verdict := p.hook("s", "Write", proposed)
	p.see("+1 −202")
	p.press("  ")
	p.see("↑", "+1 −202")
	p.choose("Amend")
	p.see("[x] long.txt:5", "+five")
	p.press("j ")
	p.see("[ ] long.txt:50", "-line 50")
	p.press("\r")
	if out := verdict("allow"); !strings.Contains(out, `line 4\nfive\n`) || !strings.Contains(out, "line 250") {
		t.Errorf("the agent got %s", out)
	}

	p.Write("~/editor", "#!/bin/sh\nsed s/five/FIVE/ \"$1\" > \"$1.new\" && mv \"$1.new\" \"$1\"\n")
	verdict = p.hook("s", "Write", proposed)
	p.choose("Amend")
	p.see("[x] long.txt:5")
	p.press("e")
	p.see("as you edited it", "+FIVE")
	p.press("\r")
	if out := verdict("allow"); !strings.Contains(out, `line 4\nFIVE\n`) {
		t.Errorf("the agent got %s", out)
	}
}

func TestAmendingACommand(t *testing.T) {
	t.Parallel()
	p := trusted(t)
	verdict := p.bash("s", "git push origin main")
	p.choose("Amend")
	p.see("Amend the command")
	p.press("\x17topic\r") // CTRL-W erases a word
	if out := verdict("allow"); !strings.Contains(out, `"command":"git push origin topic"`) {
		t.Errorf("the agent got %s", out)
	}
}

func TestChangesAreReviewedAndTakenBack(t *testing.T) {
	t.Parallel()
	p := trusted(t)
	before := numberedLines(20)
	after := strings.NewReplacer("line 2\n", "two\n", "line 19\n", "nineteen\n").Replace(before)
	p.Write("notes.txt", before)
	p.report("UserPromptSubmit", map[string]any{"prompt": "Spell the numbers"})
	p.write("notes.txt", after)
	p.press("c")
	p.see("Spell the numbers", "1 file +2 −2", "+two")

	p.press("jjj\r")
	p.see("Hunks", "notes.txt:19")
	p.press("j")
	p.see("+nineteen")
	p.press("u")
	p.confirm("Take back this hunk")
	p.see("Took back")
	p.fileHolds("notes.txt", strings.Replace(before, "line 2\n", "two\n", 1))

	p.press("q")
	p.see("U redo")
	p.press("U")
	p.confirm("Take back")
	p.see("Redid")
	p.fileHolds("notes.txt", after)

	p.press("kku")
	p.confirm("Take back the turn")
	p.see("Took back")
	p.fileHolds("notes.txt", before)
}

func TestTheLogShowsAWholeRecordAndFaultsStayInSight(t *testing.T) {
	t.Parallel()
	p := trusted(t)
	p.bash("s", "echo "+strings.Repeat("filler ", 30)+"the-tail")("allow")
	p.press(":jjjj\r")
	p.see("Log", "the-tail")
	p.press("q")
	p.Write(p.Dirs.Settings(), `{"permission": 7}`)
	p.see(" ! ", "problems: 1")
}
