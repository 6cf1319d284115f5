package server_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"gatepost/policy"
	"gatepost/rpc/internal/rpctest"
	"gatepost/rpc/wire"
	"gatepost/workspace/fixture"
	"gatepost/workspace/state"
)

func TestSwitchingTheMode(t *testing.T) {
	e := trusted(t)
	e.authorize(shell("ls"))(policy.Allow)
	push := shell("git push")

	asked := get[wire.Outcome](e, wire.MethodSetMode, wire.SetMode{Mode: "bypass", Token: "guess"})
	e.wantVerdict(push, policy.Ask)
	e.Call(wire.MethodSetMode, wire.SetMode{Mode: "bypass", Token: asked.Token}, nil)
	e.wantVerdict(push, policy.Allow)
	for next[wire.Status](e, wire.MethodDidChangeStatus).Mode != "full" {
	}

	sessions := get[[]wire.Session](e, wire.MethodSessions, nil)
	e.Call(wire.MethodSetMode, wire.SetMode{Mode: "plan", Session: sessions[0].ID}, nil)
	e.wantVerdict(push, policy.Deny)
	if message := e.wantError(wire.MethodSetMode, wire.SetMode{Mode: "fast"}, requestFailed); !strings.Contains(message, "smart") {
		t.Errorf("got %q", message)
	}
	for _, mode := range get[wire.Status](e, wire.MethodStatus, nil).Modes {
		e.Call(wire.MethodSetMode, wire.SetMode{Mode: mode.ID}, nil)
		if mode.Detail == "" {
			t.Errorf("%s has no description", mode.ID)
		}
	}
}

func TestGrantsRulesAndTheLog(t *testing.T) {
	e := trusted(t)
	push := shell("git push")
	for _, c := range []struct{ choice, list, remove string }{
		{wire.AllowSession, wire.MethodGrants, wire.MethodRevoke},
		{wire.AllowProject, wire.MethodRules, wire.MethodRemoveRule},
	} {
		verdict := e.authorize(push)
		e.Answer(e.Approval(), c.choice)
		verdict(policy.Allow)
		e.authorize(shell("ls"))(policy.Allow)
		e.wantVerdict(push, policy.Allow)

		e.wantError(c.remove, object{}, jsonrpc2.InvalidParams)
		item := get[[]wire.Item](e, c.list, nil)[0]
		e.Call(c.remove, wire.Selector{ID: item.ID, Session: item.Session}, nil)
		e.wantVerdict(push, policy.Ask)
	}
	if log := get[[]wire.LogEntry](e, wire.MethodLog, nil); !slices.ContainsFunc(log, func(entry wire.LogEntry) bool {
		return entry.Decision == "allow" && strings.Contains(entry.Label, "git push")
	}) {
		t.Errorf("log: %+v", log)
	}
}

func TestRetryingADenial(t *testing.T) {
	w := fixture.New(t)
	payload := `{"hook_event_name":"PreToolUse","session_id":"s","tool_use_id":"1","cwd":"` + w.Root + `","tool_name":"Bash","tool_input":{"command":"git push"}}`
	if got := w.Run(payload, "hook", "codex"); !strings.Contains(got.Stdout+got.Stderr, "gatepost approve") {
		t.Fatalf("got %+v", got)
	}
	e := open(t, w, rpctest.Options{})
	asked := get[wire.Outcome](e, wire.MethodRetry, nil)
	if !strings.Contains(asked.Confirm, "git push") {
		t.Fatalf("got %+v", asked)
	}
	e.Call(wire.MethodRetry, wire.Retry{Token: asked.Token}, nil)
	if got := w.Run(strings.Replace(payload, `"1"`, `"2"`, 1), "hook", "codex"); got.Code != 0 || strings.Contains(got.Stdout, "deny") {
		t.Errorf("got %+v", got)
	}
	e.wantError(wire.MethodRetry, nil, requestFailed)
}

func TestTheFirstRun(t *testing.T) {
	e := trusted(t)
	on := func(method, id string) bool {
		return slices.ContainsFunc(get[[]wire.Option](e, method, nil), func(o wire.Option) bool { return o.ID == id && o.On })
	}

	path := e.Write("~/.claude/settings.json", "{}\n")
	shown := get[wire.Outcome](e, wire.MethodConnect, wire.Connect{Agent: "claude"})
	if shown.Confirm == "" || !strings.Contains(shown.Preview.Files[0].After, "PreToolUse") || on(wire.MethodAgents, "claude") {
		t.Fatalf("got %+v", shown)
	}
	e.Write(path, `{"model": "x"}`)
	again := get[wire.Outcome](e, wire.MethodConnect, wire.Connect{Agent: "claude", Token: shown.Token})
	if again.Confirm == "" {
		t.Fatal("a token served for a change that was not shown")
	}
	e.Call(wire.MethodConnect, wire.Connect{Agent: "claude", Token: again.Token}, nil)
	if !on(wire.MethodAgents, "claude") {
		t.Error("claude is not connected")
	}

	done := make(chan error, 1)
	go func() { done <- e.Try(context.Background(), wire.MethodSample, nil, nil) }()
	e.Answer(e.Approval(), wire.AllowEverywhere)
	must(t, <-done)
	if _, err := os.Stat(e.Dirs.Settings()); err == nil {
		t.Error("the sample saved a rule")
	}

	e.wantError(wire.MethodSetPresets, wire.SetPresets{IDs: []string{"nothing"}}, jsonrpc2.InvalidParams)
	e.Call(wire.MethodSetPresets, wire.SetPresets{IDs: []string{"git-local"}}, nil)
	e.wantVerdict(shell("git commit -m x"), policy.Allow)
	if !on(wire.MethodPresets, "git-local") || on(wire.MethodPresets, "github-read") {
		t.Error("the presets are not those that were set")
	}
	log := state.LogReader{Dirs: e.Dirs}
	records, err := log.Newest(0)
	if !slices.ContainsFunc(records, func(r state.Record) bool { return r.Event == state.EventSettings && r.Subject == "presets" }) {
		t.Errorf("the change of presets is not in the log: %v, %v", records, err)
	}
}

func TestReadsAtDifferentOffsetsAreNoLoop(t *testing.T) {
	e := trusted(t)
	e.Write("long.txt", "text\n")
	for offset := range 4 {
		params := object{"tool": "read", "agent": "claude", "session": "s1", "input": object{"path": "long.txt", "offset": offset}}
		if got := get[policy.Decision](e, wire.MethodAuthorize, params); got.Decision != policy.Allow {
			t.Fatalf("offset %d: %s", offset, got.Reason)
		}
	}
}
