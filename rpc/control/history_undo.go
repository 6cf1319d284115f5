package control

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gatepost/policy"
	"gatepost/policy/effect"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/state"
	"gatepost/workspace/undo"
)

const (
	// maxNotices is how many undos wait to be told to one session, and maxNoticeLines how many lines each has.
	maxNotices     = 8
	maxNoticeLines = 20
)

// Undo takes changes back, or with undo.Redo takes an undo back.
func (c *Control) Undo(ctx context.Context, viewer Viewer, request *wire.UndoRequest, action undo.Action) (wire.UndoResult, error) {
	p, err := c.pickOne(ctx, viewer, request, action)
	if err != nil {
		return wire.UndoResult{}, err
	}
	plan, err := p.plan(ctx, request)
	if err != nil {
		return wire.UndoResult{}, err
	}
	result := p.describePlan(plan)
	if request.Hunk == nil && request.Token != "" && request.Token != result.Token {
		return wire.UndoResult{}, undo.ErrOutdated
	}
	if request.DryRun || plan.Empty() {
		return result, nil
	}

	by := undo.Call{Action: action, Subject: string(action) + " " + result.Title}
	if action == undo.Redo {
		by.Subject = "redo " + strings.TrimPrefix(p.calls[0].Subject, "undo ")
	}
	if p.agent != nil {
		by.Agent, by.Session, by.Turn = p.agent.State.Agent, p.agent.Key, p.Calls[len(p.Calls)-1].Turn
	}
	if _, err := plan.Apply(ctx, by); err != nil {
		return wire.UndoResult{}, err
	}
	result = p.describePlan(plan)
	result.Done = len(result.Steps) > 0
	if result.Done {
		result.Message = outcomeOf(&result, action)
	}
	if result.Done && p.agent == nil {
		p.tellAgents(plan, &result, action)
	}
	c.HistoryChanged()
	return result, nil
}

// pickOne is pick for a request that changes one checkout.
func (c *Control) pickOne(ctx context.Context, viewer Viewer, request *wire.UndoRequest, action undo.Action) (*picked, error) {
	from := undo.ToolCall
	if action == undo.Redo {
		from = undo.Undo
	}
	picks, err := c.pick(ctx, viewer, &request.ChangeSelector, from)
	if err != nil {
		return nil, err
	}
	if len(picks) > 1 {
		picks = slices.DeleteFunc(picks, func(p *picked) bool { return len(p.Net(p.calls, p.paths)) == 0 })
	}
	switch {
	case len(picks) > 1:
		return nil, errors.New("these changes are in several checkouts; name a file or folder")
	case len(picks) == 0 || len(picks[0].calls) == 0:
		return nil, errors.New("there is nothing to undo here")
	case action == undo.Redo && picks[0].calls[0].Action != undo.Undo:
		return nil, errors.New("only an undo can be redone; `gatepost changes` lists them")
	}
	return picks[0], nil
}

func (p *picked) selection() undo.Selection {
	selection := undo.Selection{Calls: p.calls, Paths: p.paths, Unreviewed: p.span == wire.SpanUnreviewed}
	if p.agent != nil {
		selection.Refuse = p.refuseAgent
	}
	return selection
}

func (p *picked) plan(ctx context.Context, request *wire.UndoRequest) (*undo.Plan, error) {
	selection := p.selection()
	if request.Hunk != nil {
		if err := p.checkHunk(ctx, request.Token); err != nil {
			return nil, err
		}
		selection.Hunk = request.Hunk
	}
	return p.Plan(ctx, selection)
}

// refuseAgent says why an agent may not take back one change of its own, or returns "".
func (p *picked) refuseAgent(call *undo.Call, change *undo.Change) string {
	if !call.EndSeen || change.Shared {
		return "it may not be this session's own change, so only the user can take it back"
	}
	if change.Kind != undo.File {
		return ""
	}
	write := &policy.Call{Tool: policy.Write, Input: policy.Input{Path: change.Path}, Cwd: p.top}
	decision := p.agent.Engine.Evaluate(write, &policy.Session{Mode: p.agent.State.Mode, Directories: p.agent.State.Directories})
	guarded := func(f policy.Finding) bool {
		return f.Decision != policy.Allow && (f.Step == policy.ByRule || f.Step == policy.ByGuard || f.Kind == effect.AgentConfig)
	}
	if decision.Refused() || slices.ContainsFunc(decision.Findings, guarded) {
		return "an agent may not change it unasked, so only the user can take it back"
	}
	return ""
}

func (p *picked) describePlan(plan *undo.Plan) wire.UndoResult {
	result := wire.UndoResult{Title: p.title(), Steps: p.describeSteps(plan.Steps), Left: []string{}, NotCovered: p.describeGaps(plan.Gaps)}
	var changes []undo.Change
	for _, step := range plan.Steps {
		changes = append(changes, step.Change)
	}
	result.Token = tokenOf(changes)
	for _, left := range plan.Left {
		result.Left = append(result.Left, p.name(&left.Change)+": "+display.Visible(p.redact(left.Why)))
	}
	if len(result.Steps) == 0 {
		result.Message = "There is nothing to take back."
		if len(result.Left) > 0 {
			result.Message = "Nothing can be taken back."
		}
	}
	return result
}

// title names the picked calls.
func (p *picked) title() string {
	calls := display.Count(len(p.calls), "call")
	switch p.span {
	case wire.SpanTurn:
		if request := p.firstWords(p.calls[0].Session)[p.calls[0].Turn]; request != "" {
			return fmt.Sprintf("the turn “%s” (%s)", request, calls)
		}
		return fmt.Sprintf("the turn of %s (%s)", p.calls[0].Started.Format("15:04"), calls)
	case wire.SpanSession:
		return fmt.Sprintf("the session of %s (%s)", p.sessionLabel(p.calls[0]), calls)
	case wire.SpanUnreviewed:
		if len(p.paths) > 0 {
			return "the unreviewed changes to " + p.path(p.paths[0])
		}
		return "all unreviewed changes"
	}
	call := p.calls[0]
	subject := display.Summary(p.redact(call.Subject))
	if call.Tool != policy.Shell && call.Action == undo.ToolCall {
		subject = display.Visible(call.Tool) + " " + subject
	}
	return call.ID + ": " + subject
}

func outcomeOf(result *wire.UndoResult, action undo.Action) string {
	message := "Took back " + display.Count(len(result.Steps), "change")
	if action == undo.Redo {
		message = "Redid " + display.Count(len(result.Steps), "change")
	}
	if len(result.Left) > 0 {
		message += ", and left " + display.Number(len(result.Left))
	}
	return message + "."
}

// tellAgents leaves word for the sessions whose changes the user has taken back or redone.
func (p *picked) tellAgents(plan *undo.Plan, result *wire.UndoResult, action undo.Action) {
	notice := "Gatepost: the user took back changes that you made (" + result.Title + "). Do not make them again unless asked."
	if action == undo.Redo {
		notice = "Gatepost: the user brought back changes of yours that they had taken back."
	}
	lines := result.Steps[:min(len(result.Steps), maxNoticeLines)]
	notice += " Read these again before you rely on them:\n" + strings.Join(lines, "\n")
	if more := len(result.Steps) - len(lines); more > 0 {
		notice += "\nand " + display.Number(more) + " more"
	}
	store := p.place.control.Store
	for _, key := range plan.Sessions() {
		if store.Entry(key).Started == 0 {
			continue // it was pruned, and cannot be resumed
		}
		_ = store.Update(key, func(s *state.Session) error { // the undo stands, whether or not the agent hears of it
			s.Notices = append(s.Notices[max(0, len(s.Notices)-maxNotices+1):], notice)
			return nil
		})
	}
}

// AgentSession returns the key of the session on whose behalf this process runs.
func (c *Control) AgentSession(dir string) (string, error) {
	entries, err := c.selected("")
	if err != nil {
		return "", err
	}
	// Of the sessions of one process, the one that called last has started this command.
	for _, e := range entries {
		if state.Descends(e.Process) {
			return e.Key, nil
		}
	}
	if here, _ := c.SessionsIn(dir); len(here) == 1 {
		return here[0].ID, nil
	}
	return "", errors.New("an agent can see and undo only its own calls, and its session cannot be told from the others here; ask the user to run this command")
}
