package gate

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gatepost/policy"
	"gatepost/policy/effect"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
)

// maxFindings is how many findings a prompt lists.
const maxFindings = 50

// question is an open judgment as the user sees it.
type question struct {
	*judgment
	action   string // the fingerprint of what is shown
	offers   offers
	approval *wire.Approval
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }

// question words a judgment for the user. A warning, if any, comes first.
func (t *trial) question(j *judgment, action string, deadline time.Time, warning string) *question {
	q := &question{judgment: j, action: action, offers: t.offers(j)}
	place := filepath.Base(t.view.Top)
	a := &wire.Approval{
		ID: newID(), Kind: wire.KindCall, Agent: t.line(t.Agent), Session: t.key,
		Title:    t.line(fmt.Sprintf("%s in %s wants to %s", t.who(), place, t.wish())),
		Worktree: t.line(place), Cwd: t.line(t.calls[0].Cwd), Tool: t.line(t.tool()),
		Subject: display.NewText(t.clean(t.subject(t.calls[0].Cwd))), Risk: string(j.Risk), Reason: t.line(j.Reason),
		Findings: []wire.Finding{}, Warnings: []string{}, Choices: t.choices(q.offers), Expires: deadline,
	}
	if purpose := t.calls[0].Purpose; purpose != "" {
		a.Purpose = "The agent says: " + display.Summary(t.clean(purpose))
	}
	if warning != "" {
		a.Warnings = append(a.Warnings, warning)
	}
	for _, opinion := range t.opinions {
		a.Warnings = append(a.Warnings, t.line(opinionText(opinion)))
	}
	if server := q.offers.server; server != nil {
		a.Warnings = append(a.Warnings, t.line("The server "+server.Name+" is: "+cmp.Or(server.Summary, "not defined in any file that Gatepost can read")))
	}
	for _, path := range t.unsavedTargets(j) {
		a.Warnings = append(a.Warnings, t.line(path)+" has unsaved changes in the editor; the call sees the file on disk.")
	}
	asks := j.asks()
	slices.SortStableFunc(asks, func(x, y policy.Finding) int { return y.Risk.Rank() - x.Risk.Rank() })
	if len(asks) > maxFindings {
		a.Warnings = append(a.Warnings, fmt.Sprintf("Only the %d most severe of %d findings are listed.", maxFindings, len(asks)))
		asks = asks[:maxFindings]
	}
	for _, f := range asks {
		shown := wire.Finding{Kind: string(f.Kind), Risk: string(f.Risk), Part: display.Summary(t.clean(f.Part)), Reason: t.line(f.Reason)}
		if s := f.Source; s != nil && s.File != "" {
			shown.Source = t.line(fmt.Sprintf("%s (%s:%d)", s.Rule, s.File, s.Line))
		} else if s != nil {
			shown.Source = t.line(s.Rule)
		}
		a.Findings = append(a.Findings, shown)
	}
	var tips []string
	if slices.ContainsFunc(asks, func(f policy.Finding) bool { return f.Untrusted }) {
		tips = append(tips, "This folder is not trusted. Once it is, edits and the project's checks stop asking.")
	}
	for _, preset := range q.offers.presets {
		tips = append(tips, "The preset "+display.Visible(preset)+" allows calls like this one.")
	}
	a.Explanation = explain(a, j.Mode, slices.Compact(tips))
	q.approval = a
	return q
}

// line prepares an agent's text for one line of a prompt.
func (v *visit) line(text string) string { return display.Visible(v.clean(text)) }

// agentName is an agent as its users know it.
func agentName(agent string) string {
	switch agent {
	case "claude":
		return "Claude Code"
	case "codex":
		return "Codex"
	case "gemini":
		return "Gemini CLI"
	case "copilot":
		return "Copilot CLI"
	case "opencode":
		return "OpenCode"
	case "cursor":
		return "Cursor"
	case "vscode":
		return "VS Code's agent"
	}
	return cmp.Or(display.Summary(agent), "An agent")
}

func (v *visit) who() string {
	name := agentName(v.Agent)
	if v.SubAgentType != "" {
		return name + " (sub-agent " + display.Summary(v.SubAgentType) + ")"
	} else if v.SubAgent != "" || v.state.Parent != "" {
		return name + " (a sub-agent)"
	}
	return name
}

func (t *trial) wish() string {
	switch t.tool() {
	case policy.Shell:
		return "run a command"
	case policy.LeaveSandbox:
		return "run a command outside the sandbox"
	case policy.UseNetwork:
		return "run a command with network access"
	case policy.Read:
		return "read a file"
	case policy.List:
		return "list a folder"
	case policy.Search:
		return "search files"
	case policy.Write:
		return "write a file"
	case policy.Edit:
		return "edit a file"
	case policy.Patch:
		return "apply a patch"
	case policy.Delete:
		return "delete a file"
	case policy.WebFetch:
		return "fetch a web page"
	case policy.WebSearch:
		return "search the web"
	case policy.MCP:
		return "call an MCP tool"
	case policy.Skill:
		return "load a skill"
	case policy.Agent:
		return "start a sub-agent"
	case policy.History:
		return "read another session's history"
	case policy.WorkspaceMove:
		return "move its workspace"
	case policy.Schedule:
		return "start work that runs by itself"
	}
	return "use the tool " + display.Summary(t.tool())
}

// unsavedTargets lists the files that the calls change and the editor has not saved.
func (t *trial) unsavedTargets(j *judgment) (found []string) {
	t.gate.mu.Lock()
	unsaved := t.gate.unsaved
	t.gate.mu.Unlock()
	for _, r := range j.rulings {
		for _, part := range r.Parts {
			for _, e := range part.Effects {
				if (e.Op == effect.Write || e.Op == effect.Delete) && slices.Contains(unsaved, e.Real) && !slices.Contains(found, e.Real) {
					found = append(found, e.Real)
				}
			}
		}
	}
	return found
}

// Explain words the Explanation of an approval that is about no call.
func Explain(a *wire.Approval) string { return explain(a, "", nil) }

// explain says what an approval is, why it asks and what each choice does.
func explain(a *wire.Approval, mode string, tips []string) string {
	lines := []string{a.Title + ".", "", "Why it asks:"}
	if mode != "" {
		lines[2] = "Why it asks (mode " + display.Visible(mode) + "):"
	}
	if len(a.Findings) == 0 {
		lines = append(lines, "- "+a.Reason)
	}
	for _, f := range a.Findings {
		line := fmt.Sprintf("- %s [%s, %s risk]", f.Reason, f.Kind, f.Risk)
		if f.Source != "" {
			line += " Rule: " + f.Source
		}
		lines = append(lines, line)
	}
	lines = append(append(lines, tips...), "", "What each choice does:")
	for _, c := range a.Choices {
		lines = append(lines, "- "+c.Label+": "+c.Covers)
	}
	if !a.Expires.IsZero() {
		lines = append(lines, "", "Without an answer by "+a.Expires.Local().Format("15:04")+", it is denied.")
	}
	return strings.Join(lines, "\n")
}
