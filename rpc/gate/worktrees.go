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
func (v *visit) ownWorktrees(ancestors []state.SessionEntry) []string {
	own, began := slices.Clone(v.state.Worktrees), v.state.Started
	for _, parent := range ancestors {
		own, began = append(own, parent.Worktrees...), parent.Started
	}
	checkout := v.view.Checkout()
	if checkout == "" || v.view.Top == v.state.Top {
		return own
	}
	// An agent makes a worktree for an isolated sub-agent without a tool call.
	isSubAgent := v.SubAgent != "" || len(ancestors) > 0
	if v.state.Moving || isSubAgent && git.AddedAt(checkout).Unix() >= began {
		own = append(own, checkout)
	}
	return own
}

// noteWorktrees remembers the worktrees that a call adds or moves to. It also
// counts a call that is left to the agent's prompt, whose answer is never seen.
func (t *trial) noteWorktrees(o outcome) {
	var added []string
	moving := false
	for _, r := range o.rulings {
		added = append(added, r.MadeWorktrees()...)
		moving = moving || r.call.Tool == policy.WorkspaceMove
	}
	if t.state.Moving && t.view.Top != t.state.Top {
		added = append(added, t.view.Checkout())
	}
	if len(added) == 0 && moving == t.state.Moving {
		return
	}
	_ = t.update(func(s *state.Session) {
		s.Worktrees = append(slices.DeleteFunc(s.Worktrees, func(top string) bool { return slices.Contains(added, top) }), added...)
		s.Worktrees, s.Moving = s.Worktrees[max(0, len(s.Worktrees)-maxWorktrees):], moving
	})
}
