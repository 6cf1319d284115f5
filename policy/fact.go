package policy

import (
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/rules"
	"gatepost/policy/word"
	"gatepost/workspace"
)

// fact is a finding that is yet to be settled.
type fact struct {
	Finding
	part int // the position of its part, from 1; 0 for the call as a whole
	view *workspace.View
	// path holds the rules for the path or address, if it has one.
	path rules.Match
	// outside holds the external_directory rules.
	outside rules.Match

	// covered is set for what the command or tool itself does, which an allow rule covers.
	covered bool
	// refusal and guard are set when the first or second step applies.
	refusal, guard bool
	// consent is set for what only the user may allow, for one call or the session.
	consent bool
	// needsTrust is set for what a repository's own files could turn against the user.
	needsTrust bool
	// readOnly is set when plan mode does not refuse it.
	readOnly bool
	// silent is set for harmless access, which is a finding only if a rule is about it.
	silent bool
	// ownNotes marks an agent's write to its own plan or memory.
	ownNotes bool
	// recoverable marks a destructive finding of a local command that loses nothing for good.
	recoverable bool
	// repeated marks the finding for a call that the agent keeps making.
	repeated bool

	op     effect.Op
	blind  effect.Blind
	preset string
	remote *effect.Remote // nil for what is local
	grant  Grant          // what would cover it, besides the call's fingerprint
	// programGrant caches the result of programGrantOf.
	programGrant *string
}

// add appends a fact. The pointer lasts until the next one is added.
func (j *judge) add(at int, view *workspace.View, kind effect.Kind, reason string) *fact {
	j.facts = append(j.facts, fact{
		Finding:    Finding{Kind: kind, Risk: kind.Risk(), Reason: word.Show(reason)},
		part:       at,
		view:       view,
		readOnly:   kind == effect.Reads,
		needsTrust: kind != effect.Reads,
	})
	f := &j.facts[len(j.facts)-1]
	switch j.call.Tool {
	case Patch: // too long to quote
	case Shell:
		command := j.call.Input.Command
		f.End = len(command)
		if at > 0 {
			part := j.trace.Part(at)
			f.Start = min(part.Start, len(command))
			f.End = min(max(part.Start, part.End), len(command))
		}
		f.Part = shorten(command[f.Start:f.End])
	default:
		f.Part = j.call.Subject()
	}
	return f
}

// shorten cuts a long text, so that a decision does not repeat it for each finding. It cuts between
// words, since half a secret could no longer be redacted.
func shorten(text string) string {
	const limit = 2048
	if len(text) <= limit {
		return text
	}
	return text[:strings.LastIndexAny(text[:limit], " \n\t")+1] + "…"
}
