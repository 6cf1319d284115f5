// Package gate takes one call of an agent from its request to the final answer.
package gate

import (
	"sync"

	"gatepost/rpc/approval"
	"gatepost/rpc/control"
	"gatepost/workspace/file"
)

// Gate answers agents. It is safe for concurrent use, also by many processes.
type Gate struct {
	control   *control.Control
	approvals *approval.Queue // nil when there is no editor

	mu     sync.Mutex
	asking map[string]*askedCall // by session, call id and digest
}

// New returns a Gate that asks through approvals, and reads nothing yet.
func New(c *control.Control, approvals *approval.Queue) *Gate {
	return &Gate{control: c, approvals: approvals}
}

// WithoutEditor returns the Gate of a process that has nobody to ask.
// For editorRoots, see control.Options.
func WithoutEditor(dirs file.Dirs, editorRoots ...string) *Gate {
	return New(control.New(control.Options{Dirs: dirs, EditorRoots: editorRoots}), nil)
}
