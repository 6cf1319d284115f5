package server_test

import (
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/uri"

	"gatepost/policy"
	"gatepost/rpc/internal/rpctest"
	"gatepost/rpc/wire"
	"gatepost/workspace/fixture"
)

func TestAPromptNamesItsSessionAndTheWorstReason(t *testing.T) {
	t.Parallel()
	e := asking(t, "")
	for _, prompt := range []string{"Fix the\ncart total", "Now the tests"} {
		e.hook("claude", object{"hook_event_name": "UserPromptSubmit", "prompt": prompt})()
	}
	want := e.authorize(shell("npm install zod && git push --force origin main"))
	a := e.Approval()
	if !strings.Contains(a.Title, "(“Fix the cart total”)") || a.Number != 1 {
		t.Errorf("#%d is titled %q", a.Number, a.Title)
	}
	if !strings.Contains(a.Reason, "git push") || !strings.HasSuffix(a.Reason, "(and 1 more).") {
		t.Errorf("the reason is %q", a.Reason)
	}
	e.Answer(a, wire.Reject)
	want(policy.Deny)

	other := shell("git push --force")
	other.Session = "s2"
	want = e.authorize(other)
	b := e.Approval()
	if b.SessionName == "" || !strings.Contains(b.Title, b.SessionName) || b.Number != 2 {
		t.Errorf("#%d, of a session without a request, is titled %q", b.Number, b.Title)
	}
	e.Answer(b, wire.Reject)
	want(policy.Deny)
}

func TestTheUnsavedWarningFollowsTheEditor(t *testing.T) {
	t.Parallel()
	e := asking(t, "")
	path := e.Write("a.txt", "old\n")
	want := e.authorize(write("a.txt", "new\n"))
	a := e.Approval()
	e.Notify(wire.MethodDidChangeUnsaved, wire.Unsaved{URIs: []string{string(uri.File(path)), "vscode-remote://ssh-remote+far" + e.Path("b.txt")}})
	if update := next[wire.WarningsUpdate](e, wire.MethodDidChangeWarnings); len(update.Warnings) != 1 || !strings.HasPrefix(update.Warnings[0], "a.txt has unsaved") {
		t.Errorf("got %+v", update)
	}
	// The same path on another machine is another file.
	e.Notify(wire.MethodDidChangeUnsaved, wire.Unsaved{URIs: []string{"vscode-remote://ssh-remote+far" + path}})
	if update := next[wire.WarningsUpdate](e, wire.MethodDidChangeWarnings); len(update.Warnings) != 0 {
		t.Errorf("got %+v", update)
	}
	e.Answer(a, wire.AllowOnce)
	want(policy.Allow)
}

func TestPlainPromptsForTwoEditsOfOneFileDiffer(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Write(userSettings, `{"defaultPermission": "ask"}`)
	e := open(t, w, rpctest.Options{Trusted: new(true), Plain: true})
	var messages []string
	for _, text := range []string{"one\n", "two\n"} {
		want := e.authorize(write("a.txt", text))
		prompt, pick := e.Prompt()
		messages = append(messages, prompt.Message)
		pick("Reject")
		want(policy.Deny)
	}
	if len(slices.Compact(messages)) != 2 {
		t.Errorf("an editor would merge %q", messages)
	}
}
