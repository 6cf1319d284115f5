package check

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"gatepost/policy"
	"gatepost/policy/effect"
	"gatepost/workspace/display"
)

// page is an explanation being written.
type page struct {
	strings.Builder
	colour bool
}

func (p *page) paint(v policy.Verdict, text string) string {
	if !p.colour {
		return text
	}
	return "\x1b[1;" + [...]string{"32", "33", "31"}[v.Rank()] + "m" + text + "\x1b[0m"
}

// Explain writes a decision on a shell command for a person: the verdict, each
// part underlined with its findings, and what would allow it.
func (c *Checker) Explain(w io.Writer, call *policy.Call, raw policy.Decision, colour bool) error {
	p, d := &page{colour: colour}, raw.Redacted(c.Redactor())
	fmt.Fprintf(p, "%s  %s\n", p.paint(d.Decision, strings.ToUpper(string(d.Decision))), display.Visible(d.Reason))
	// That a part also does something harmless is not worth a line.
	findings := slices.DeleteFunc(slices.Clone(d.Findings), func(f policy.Finding) bool {
		return f.Kind == effect.Reads && f.Decision == policy.Allow && len(d.Findings) <= maxFindings &&
			slices.ContainsFunc(d.Findings, func(other policy.Finding) bool { return other.Start == f.Start && other.Decision != policy.Allow })
	})
	slices.SortStableFunc(findings, func(a, b policy.Finding) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	command, shown := call.Input.Command, -1
	for i, f := range findings {
		if i == maxFindings {
			fmt.Fprintf(p, "\n  and %d more findings; --json lists them all\n", len(findings)-i)
			break
		}
		start := strings.LastIndexByte(command[:f.Start], '\n') + 1
		end := f.Start + strings.IndexByte(command[f.Start:]+"\n", '\n')
		show := func(text string) string { return display.Visible(c.Redactor().String(text)) }
		line, indent := show(command[start:end]), width(show(command[start:f.Start]))
		length := max(1, width(show(command[start:min(f.End, end)]))-indent)
		if width(line) > maxWidth {
			line, indent, start = display.Summary(f.Part), 0, -2-f.Start
			length = width(line)
		}
		if start != shown {
			fmt.Fprintf(p, "\n  %s\n", line)
			shown = start
		}
		p.finding(f, indent, length, f.Reason != d.Reason)
	}
	for _, advice := range c.advise(call, raw) {
		fmt.Fprintf(p, "\n%s\n", display.VisibleLines(c.Redactor().String(advice)))
	}
	_, err := io.WriteString(w, p.String())
	return err
}

const (
	maxFindings = 40
	maxWidth    = 110
)

func width(text string) int { return utf8.RuneCountInString(text) }

func (p *page) finding(f policy.Finding, indent, length int, explain bool) {
	margin := strings.Repeat(" ", 2+indent)
	fmt.Fprintf(p, "%s%s %s (%s risk)\n", margin, p.paint(f.Decision, strings.Repeat("^", length)+" "+string(f.Decision)+":"), f.Kind, f.Risk)
	if explain && f.Decision != policy.Allow {
		fmt.Fprintf(p, "%s%s\n", margin, display.Visible(f.Reason))
	}
	if s := f.Source; s != nil && s.File != "" && !strings.Contains(f.Reason, s.File) {
		fmt.Fprintf(p, "%s%s\n", margin, display.Visible(fmt.Sprintf("by %s (%s:%d)", s.Rule, s.File, s.Line)))
	}
}

// advise says how the user could let the call run.
func (c *Checker) advise(call *policy.Call, d policy.Decision) (advice []string) {
	file := c.Workspace.SettingsFile()
	asks := func(test func(policy.Finding) bool) bool {
		return slices.ContainsFunc(d.Findings, func(f policy.Finding) bool { return f.Decision != policy.Allow && test(f) })
	}
	if view := c.Workspace.At(call.Cwd); !d.Trusted && d.Root != "" && len(view.Roots) > 0 {
		advice = append(advice, "This folder is not trusted, so only plain reads run. To trust it:\n  gatepost trust "+display.ShellWord(d.Root))
	}
	if d.Decision != policy.Allow && d.Trusted && len(c.Workspace.At(call.Cwd).Settings.Pending) > 0 {
		advice = append(advice, "This project's settings would loosen the gate, and you have not accepted them. To see them:\n  gatepost trust accept")
	}
	if d.Decision == policy.Deny {
		if asks(func(f policy.Finding) bool { return f.Decision == policy.Deny && f.Source != nil }) {
			advice = append(advice, "To allow it, change the setting named above.")
		}
		return advice
	}
	offers := c.Engine.Offers(call, &c.Session, d)
	for _, preset := range offers.Presets {
		advice = append(advice, fmt.Sprintf("To let such commands run, add %q to \"presets\" in %s.", preset, file))
	}
	if len(offers.Rules) > 0 {
		text := "To always allow it, add to \"rules\" in " + file + ":"
		for _, rule := range offers.Rules {
			line, _ := json.Marshal(rule)
			text += "\n  " + string(line)
		}
		return append(advice, text)
	}
	switch {
	case asks(func(f policy.Finding) bool { return f.Kind == effect.SecretsFile && f.Path != "" }):
		advice = append(advice, "To always allow that file, give its exact path an \"allow\" under \"permission\" in "+file+".")
	case asks(func(f policy.Finding) bool { return f.Kind == effect.OutsideProject && f.Path != "" }):
		advice = append(advice, "To allow that folder, add it to \"readableDirectories\" or \"additionalDirectories\" in "+file+".")
	case asks(func(f policy.Finding) bool { return f.Step == policy.ByMode && !f.Untrusted }):
		advice = append(advice, "To allow it, approve it when the agent asks, once or for the session.")
	}
	return advice
}
