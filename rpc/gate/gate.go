// Package gate is the one path from an agent's request to a final answer:
// sessions, grants, approvals, the reviewer, the log and redaction.
package gate

import (
	"context"

	"gatepost/policy"
	"gatepost/workspace"
	"gatepost/workspace/home"
)

// Options say where a Gate keeps its state and whom it asks.
type Options struct {
	Dirs home.Dirs
	// Workspace holds an editor's roots. With none, each session is judged in
	// the root of its first call.
	Workspace *workspace.Workspace
}

// Gate answers agents. It is safe for concurrent use, also by many processes.
type Gate struct{ opts Options }

// New returns a Gate and reads nothing yet.
func New(opts Options) *Gate { return &Gate{opts} }

// Authorize answers a request, asking the user if it must.
func (g *Gate) Authorize(ctx context.Context, req *Request) Answer {
	return Answer{Decision: policy.Refusal("bad-input", "The request holds no call.")}
}

// Report takes note of an event.
func (g *Gate) Report(ctx context.Context, event *Event) (Receipt, error) { return Receipt{}, nil }

// Headless reports whether this process belongs to a headless run, which
// never looks for an editor.
func Headless() bool { return false }

// Home returns the directory by which the window of the caller's session is
// found: where the session began, or the caller's directory for a new one.
func Home(dirs home.Dirs, caller *Caller) string { return caller.Cwd }
