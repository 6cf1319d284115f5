package policy

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/rules"
	"gatepost/policy/word"
	"gatepost/workspace"
	"gatepost/workspace/file"
)

// judge turns the effects of one call into facts, and settles them.
type judge struct {
	engine  *Engine
	call    *Call
	session *Session
	started time.Time
	cwd     string
	view    *workspace.View
	ruleSet *ruleSet
	class   toolClass

	// origin is where the session began. It is view if that is the same checkout.
	origin *workspace.View
	others []otherRoot
	// modes are the session's mode and those that narrow it.
	modes []activeMode
	// extra holds the rules that narrow a sub-agent, or is nil.
	extra *rules.Set

	runner   *program.Runner
	trace    effect.Trace
	facts    []fact
	findings []Finding
	// matches holds the rules for each part's command or tool, by position from 0.
	matches []rules.Match

	places      *zones
	fingerprint string
}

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

	op     effect.Op
	blind  effect.Blind
	preset string
	grant  Grant // what would cover it, besides the call's fingerprint
}

// begin readies the judge for a call. It keeps the memory of the last one.
func (j *judge) begin(e *Engine, call *Call, session *Session, memo effect.Memo) {
	parts := j.trace.Parts[:0]
	*j = judge{
		engine: e, call: call, session: session, started: time.Now(), class: classOf(call.Tool),
		runner: j.runner, modes: j.modes[:0], facts: j.facts[:0], matches: j.matches[:0], findings: j.findings[:0],
	}
	j.view = e.ws.At(call.Cwd)
	j.ruleSet, j.cwd = e.ruleSetOf(j.view), file.Clean(cmp.Or(call.Cwd, j.view.Top))
	if !filepath.IsAbs(j.cwd) {
		j.cwd = filepath.Join(j.view.Top, j.cwd)
	}
	j.trace = effect.Trace{Parts: parts, Deadline: j.started.Add(patience), Scratch: j.isScratch, Memo: memo}
	j.places = effect.Recall(memo, "zones", j.view.Top, func() *zones { return new(zones) })
	j.beginModes()
	if session.OnlyTools != nil || len(session.NotTools) > 0 {
		j.extra = rules.Narrowing(session.OnlyTools, session.NotTools, j.view.Dirs)
	}
}

// match finds the rules for a subject in a root.
func (j *judge) match(view *workspace.View, subject *rules.Subject) (m rules.Match) {
	// The agent's own roots restrict it everywhere, but allow only at home.
	if j.origin != j.view {
		j.engine.ruleSetOf(j.origin).rules.Match(&m, subject)
		m.Allow = nil
	}
	j.ruleSet.rules.Match(&m, subject)
	if view != j.view {
		m.Allow = nil
		j.engine.ruleSetOf(view).rules.Match(&m, subject)
	}
	for i, active := range j.modesIn(view) {
		allowed := len(m.Allow)
		if active.profile != nil {
			// A profile that only narrows allows nothing that the session's own mode would not.
			active.profile.Match(&m, subject)
			if i > 0 && j.modes[0].mode != fullMode {
				m.Allow = m.Allow[:allowed]
			}
		}
	}
	if j.extra != nil {
		j.extra.Match(&m, subject)
	}
	return m
}

// ruled reports whether any rule could apply in a root.
func (j *judge) ruled(view *workspace.View) bool {
	return view != j.view || j.origin != j.view || !j.ruleSet.rules.Empty() || j.extra != nil || slices.ContainsFunc(j.modes, func(m activeMode) bool { return m.profile != nil })
}

// gather finds the facts of the call.
func (j *judge) gather() {
	j.facts, j.matches = slices.Grow(j.facts, len(j.trace.Parts)), slices.Grow(j.matches, len(j.trace.Parts))
	for at := 1; at <= len(j.trace.Parts); at++ {
		j.gatherPart(at)
	}
	j.gatherCall()
	if len(j.facts) == 0 {
		j.add(0, j.view, effect.Reads, "It only reads.").covered = true
	}
}

// add appends a fact. The pointer lasts until the next one is added.
func (j *judge) add(at int, view *workspace.View, kind effect.Kind, reason string) *fact {
	j.facts = append(j.facts, fact{})
	f := &j.facts[len(j.facts)-1]
	f.Kind, f.Risk, f.Reason, f.part, f.view = kind, kind.Risk(), word.Show(reason), at, view
	f.readOnly, f.needsTrust = kind == effect.Reads, kind != effect.Reads
	f.Part = j.call.Subject()
	if j.call.Tool == Patch {
		f.Part = ""
	} else if j.call.Tool == Shell {
		f.End = len(f.Part)
		if at > 0 {
			part := j.trace.Part(at)
			f.Start, f.End = min(part.Start, f.End), min(max(part.Start, part.End), f.End)
		}
		f.Part = shorten(f.Part[f.Start:f.End])
	}
	return f
}

// shorten keeps a decision's size in step with the call's. It cuts between
// words, so that no secret is left half there and past redacting.
func shorten(text string) string {
	const limit = 2048
	if len(text) <= limit {
		return text
	}
	return text[:strings.LastIndexAny(text[:limit], " \n\t")+1] + "…"
}

// subject describes a part to the rules for its tool.
func (j *judge) subject(at int) *rules.Subject {
	subject := &rules.Subject{Group: ruleGroup(j.call.Tool), Tool: rules.ToolName(j.call.Tool), Text: j.call.Subject()}
	if j.call.Tool != Shell {
		return subject
	}
	part := &effect.Part{}
	if at > 0 {
		part = j.trace.Part(at)
	}
	subject.Part, subject.Specific = part, at > 0 && (part.Quiet || part.Task > 0 || len(part.Argv) == 0 && j.call.Input.Shell == "")
	j.surround(subject, at)
	subject.PartPaths = func() (list []rules.Path) {
		for i := range part.Effects {
			if e := &part.Effects[i]; e.Real != "" {
				list = append(list, j.pathOf(j.view.Of(e.Real), e.Path, e.Real))
			}
		}
		return list
	}
	return subject
}

func settingSource(view *workspace.View, key, item string) *Source {
	file, line := view.Settings.Where(key, item)
	return &Source{Rule: strings.TrimSpace(key + " " + item), File: file, Line: line}
}

func (j *judge) trusted(view *workspace.View) bool {
	return view.Trusted && j.view.Trusted
}
