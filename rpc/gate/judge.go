package gate

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gatepost/policy"
	"gatepost/policy/effect"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
	"gatepost/workspace/sandbox"
	"gatepost/workspace/state"
)

// trial is a request on its way to an answer.
type trial struct {
	*visit
	req     *Request
	watch   *stopwatch
	calls   []policy.Call
	digest  string // of what the calls say
	repeats int
	routed  bool        // the command comes back as the gate rewrote it
	hop     sandbox.Hop // how the command asks to loosen the sandbox
	// reloaded is closed once the last judgment may be out of date.
	reloaded <-chan struct{}
	opinions []policy.Opinion // the reviewer's
}

// ruling is the policy's word on one call, and what it was told.
type ruling struct {
	policy.Decision
	call    *policy.Call
	session *policy.Session
	server  *agent.Server // for an MCP call of an agent
}

// judgment is the policy's word on all the calls of a request.
type judgment struct {
	policy.Decision // of the most severe call, with the findings of all
	rulings         []ruling
	// imposed is set when the gate itself asks, so that only "once" can answer.
	imposed bool
}

func newTrial(v *visit, req *Request) *trial {
	t := &trial{visit: v, req: req, calls: slices.Clone(req.Calls)}
	if v.view != nil {
		t.prepareCommands()
	}
	var words []string
	for i := range t.calls {
		c := &t.calls[i]
		c.Agent, c.Session, c.Turn, c.Cwd = v.Agent, v.Session, v.Turn, cmp.Or(c.Cwd, v.Cwd)
		in := &c.Input
		words = append(words, c.Tool, c.Cwd, in.Command, in.Shell, in.Path, in.Pattern, in.Glob, in.Patch,
			in.URL, in.Query, in.Server, in.Tool, in.Name, in.Session, string(in.Arguments))
		if in.Content != nil {
			words = append(words, *in.Content)
		}
		for _, edit := range in.Edits {
			words = append(words, edit.Old, edit.New, strconv.FormatBool(edit.All))
		}
	}
	t.digest = digest(words...)
	return t
}

// digest stands for a list of texts.
func digest(texts ...string) string {
	hash := sha256.New()
	for _, text := range texts {
		_, _ = io.WriteString(hash, strconv.Itoa(len(text))+":")
		_, _ = io.WriteString(hash, text)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// judge asks the policy about every call, and changes nothing.
func (t *trial) judge() *judgment {
	base, unreadable := t.policySession()
	var rulings []ruling
	for i := range t.calls {
		call, s := &t.calls[i], base
		var server *agent.Server
		switch call.Tool {
		case policy.Shell, policy.LeaveSandbox, policy.UseNetwork:
			t.shellSession(&s, call)
		case policy.History:
			s.UserWords = t.wordsOfTurn()
		case policy.MCP:
			server, s.Server = t.server(call.Input.Server, s.Grants)
			if s.Server == policy.ServerUntrusted && unreadable == nil {
				_, unreadable = state.ServerAnswers(t.gate.opts.Dirs)
			}
		}
		rulings = append(rulings, ruling{t.engine.Judge(call, &s), call, &s, server})
	}
	j := combine(rulings)
	t.keepAgentsPrompt(j)
	if unreadable != nil {
		reason := "Stored state that may forbid this call cannot be read: " + unreadable.Error() + "."
		j.impose("unreadable-state", reason)
		if j.Decision.Decision == policy.Ask {
			j.Reason = reason // an agent's own prompt shows no findings
		}
	}
	return j
}

// combine needs at least one ruling.
func combine(rulings []ruling) *judgment {
	worst := slices.MaxFunc(rulings, func(a, b ruling) int { return severity(&a.Decision) - severity(&b.Decision) })
	j := &judgment{Decision: worst.Decision, rulings: rulings}
	j.Findings = nil
	for _, r := range rulings {
		j.Findings = append(j.Findings, r.Findings...)
	}
	return j
}

// impose makes a call ask that the policy does not refuse.
func (j *judgment) impose(rule, reason string) {
	if j.Decision.Decision == policy.Deny && !open(&j.Decision) {
		return
	}
	j.Findings = append(j.Findings, policy.Finding{
		Kind: effect.UnclearTarget, Risk: effect.Uncertain, Decision: policy.Ask, Step: policy.ByGuard, Reason: reason,
	})
	j.imposed = true
	if j.Decision.Decision == policy.Allow {
		j.Decision.Decision, j.Risk, j.Rule, j.Reason = policy.Ask, effect.Uncertain, rule, reason
	}
}

// open reports a decision that somebody may still turn into an allow. In
// auto-plus that includes denials whose findings only ask.
func open(d *policy.Decision) bool {
	if d.Decision != policy.Deny || d.Mode != "auto-plus" {
		return d.Decision == policy.Ask
	}
	has := func(v policy.Verdict) bool {
		return slices.ContainsFunc(d.Findings, func(f policy.Finding) bool { return f.Decision == v })
	}
	return has(policy.Ask) && !has(policy.Deny)
}

// severity orders decisions by verdict, refusals last, and then by risk.
func severity(d *policy.Decision) int {
	rank := d.Decision.Rank()
	if d.Decision == policy.Deny && !open(d) {
		rank++
	}
	return rank*10 + d.Risk.Rank()
}

// step says which of the policy's steps decided.
func (j *judgment) step() string {
	step := ""
	for _, f := range j.Findings {
		if f.Decision == j.Decision.Decision && (step == "" || step == string(policy.ByMode)) {
			step = string(f.Step)
		}
	}
	if step == "" && j.Decision.Decision == policy.Deny && !open(&j.Decision) {
		return string(policy.ByRefusal)
	}
	return cmp.Or(step, string(policy.ByMode))
}

// asks lists the findings that need an answer.
func (j *judgment) asks() []policy.Finding {
	return slices.DeleteFunc(slices.Clone(j.Findings), func(f policy.Finding) bool { return f.Decision != policy.Ask })
}

// fingerprint identifies the whole action, with the files it runs or changes.
func (t *trial) fingerprint(j *judgment) policy.Fingerprint {
	texts, complete := []string{t.digest}, true
	for _, r := range j.rulings {
		print := t.engine.Fingerprint(r.call, r.session, r.Decision)
		texts, complete = append(texts, print.Digest), complete && print.Complete
		// A grant outlives a change to a file that a command writes; a diff does not.
		for _, e := range plainWrites(r.Parts) {
			texts = append(texts, fmt.Sprint(e.Real, file.StampOf(e.Real)))
		}
		if r.server != nil {
			texts = append(texts, r.server.Digest)
		}
	}
	return policy.Fingerprint{Digest: digest(texts...), Complete: complete}
}

// policySession is what the policy needs to know of the session. The error
// says that some of it could not be read.
func (t *trial) policySession() (policy.Session, error) {
	s := policy.Session{
		Mode:        t.state.Mode,
		Origin:      t.state.Origin,
		Directories: t.state.Directories,
		Environment: t.Environment,
		SubAgent:    t.SubAgent != "" || t.SubAgentType != "" || t.state.Parent != "",
		ToolName:    t.req.ToolName,
		Repeats:     t.repeats,
		Scratch:     t.state.Scratch,
	}
	for _, grant := range t.state.Grants {
		if t.inForce(&grant) {
			s.Grants = append(s.Grants, grant.Permit)
		}
	}
	for _, skill := range t.state.Skills {
		if skill.Turn == t.turn() {
			s.SkillTools = append(s.SkillTools, skill.Tools...)
		}
	}
	if t.planning() || t.state.Planning {
		s.Caps = append(s.Caps, "plan")
	}
	if t.SubAgentType != "" {
		s.OnlyTools, s.NotTools = t.library.AgentTools(t.view, t.SubAgentType)
	}
	ancestors, err := t.ancestors()
	s.Worktrees = t.ownWorktrees(ancestors)
	for _, parent := range ancestors {
		if parent.Planning {
			s.Caps = append(s.Caps, "plan")
		}
		if parent.Mode != s.Mode {
			s.Caps = append(s.Caps, cmp.Or(parent.Mode, t.view.Settings.DefaultPermission))
		}
	}
	return s, cmp.Or(t.unreadable, err)
}

func (v *visit) inForce(grant *state.Grant) bool {
	if v.view.Settings.GrantScope == "turn" && grant.Turn != v.turn() {
		return false
	}
	return v.gate.opts.Asker != nil && grant.Owner == v.gate.self() || grant.Active()
}

// ancestors lists the sessions above this one, its parent first.
func (v *visit) ancestors() (list []state.SessionEntry, err error) {
	for key, seen := v.state.Parent, []string{v.key}; key != "" && !slices.Contains(seen, key); {
		parent, err := v.gate.sessions.Load(key)
		if err != nil {
			return list, err
		}
		list = append(list, state.SessionEntry{Session: parent, Key: key})
		key, seen = parent.Parent, append(seen, key)
	}
	return list, nil
}

func (v *visit) wordsOfTurn() (words []string) {
	messages, _ := v.gate.sessions.Messages(v.key)
	for _, m := range messages {
		if m.Turn == v.turn() {
			words = append(words, m.Text)
		}
	}
	return words
}

// subject is the text that the calls are about, not yet redacted. Paths below
// base, if it is set, are relative to it.
func (t *trial) subject(base string) string {
	var lines []string
	for i := range t.calls {
		call := &t.calls[i]
		line := cmp.Or(call.Subject(), call.Tool)
		path := below(base, cmp.Or(call.Input.Path, "."))
		if call.Tool == policy.Search {
			line = strconv.Quote(call.Input.Pattern) + " in " + path
		} else if line == call.Input.Path {
			line = path
		}
		if len(call.Input.Arguments) > 0 {
			line += " " + string(t.redactor().JSON(call.Input.Arguments))
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// tool names the call of the request that matters most.
func (t *trial) tool() string {
	if len(t.calls) == 0 {
		return t.req.ToolName
	}
	return t.calls[len(t.calls)-1].Tool
}

// below names a path from base, where it plainly lies below it.
func below(base, path string) string {
	if rel, ok := file.Rel(base, path); ok && filepath.IsLocal(rel) && !strings.HasPrefix(rel, "~") {
		return rel
	}
	return path
}
