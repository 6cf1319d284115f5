package gate

import (
	"slices"

	"gatepost/policy"
	"gatepost/workspace/git"
	"gatepost/workspace/state"
)

// maxWorktrees is how many of a session's own worktrees are remembered.
const maxWorktrees = 100

// ownWorktrees lists the checkouts, beside its first, that the session changes
// freely. ancestors are the sessions above it, its parent first.
func (m *message) ownWorktrees(ancestors []state.SessionEntry) []string {
	own, began := slices.Clone(m.session.State.Worktrees), m.session.State.Started
	for _, parent := range ancestors {
		own, began = append(own, parent.Worktrees...), parent.Started
	}
	checkout := m.session.View.Checkout()
	if checkout == "" || m.session.View.Top == m.session.State.Top {
		return own
	}
	// An agent makes a worktree for an isolated sub-agent without a tool call.
	if m.session.State.Moving || m.isSubAgent() && git.AddedAt(checkout).Unix() >= began {
		own = append(own, checkout)
	}
	return own
}

// noteWorktrees remembers the worktrees that a call adds or moves to. It also
// counts a call that is left to the agent's prompt, whose answer is never seen.
func (p *pendingCall) noteWorktrees(o outcome) {
	var added []string
	moving := false
	for _, r := range o.calls {
		added = append(added, r.MadeWorktrees()...)
		moving = moving || r.call.Tool == policy.WorkspaceMove
	}
	if p.session.State.Moving && p.session.View.Top != p.session.State.Top {
		added = append(added, p.session.View.Checkout())
	}
	if len(added) == 0 && moving == p.session.State.Moving {
		return
	}
	_ = p.session.Update(func(s *state.Session) {
		others := slices.DeleteFunc(s.Worktrees, func(top string) bool { return slices.Contains(added, top) })
		s.Worktrees = newest(append(others, added...), maxWorktrees)
		s.Moving = moving
	})
}
