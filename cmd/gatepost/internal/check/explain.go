package check

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"gatepost/policy"
	"gatepost/policy/effect"
	"gatepost/policy/redact"
	"gatepost/workspace/display"
)

const (
	// maxFindings is how many findings an explanation shows.
	maxFindings = 40
	// maxWidth is the longest line of a command that is shown whole, in characters.
	maxWidth = 110
)

// Explain writes a decision on a shell command for a person: the verdict, each
// part underlined with its findings, and what would allow it.
func (c *Checker) Explain(w io.Writer, call *policy.Call, raw policy.Decision, colour bool) error {
	e := &explanation{command: call.Input.Command, redactor: c.Redactor(), colour: colour}
	d := raw.Redacted(e.redactor)
	fmt.Fprintf(e, "%s  %s\n", e.paint(d.Decision, strings.ToUpper(string(d.Decision))), display.Visible(d.Reason))
	if d.Deferred {
		fmt.Fprintln(e, "It is left to the agent: its own rules and mode decide whether you are asked.")
	}

	findings := notableFindings(d.Findings)
	var last excerpt
	for i, f := range findings {
		if i == maxFindings {
			fmt.Fprintf(e, "\n  and %d more findings; --json lists them all\n", len(findings)-i)
			break
		}
		shown, indent, length := e.locate(f)
		if i == 0 || shown.start != last.start || shown.shortened != last.shortened {
			fmt.Fprintf(e, "\n  %s\n", shown.text)
		}
		last = shown
		if i == 0 || !sameLabel(&findings[i-1], &f) {
			e.writeLabel(f, indent, length)
		}
		e.writeDetails(f, indent, !strings.HasPrefix(d.Reason, f.Reason))
	}
	for _, advice := range c.advise(call, raw) {
		fmt.Fprintf(e, "\n%s\n", display.VisibleLines(e.redactor.String(advice)))
	}
	_, err := io.WriteString(w, e.String())
	return err
}

// notableFindings returns the findings in the command's order. It leaves out
// that a part reads harmlessly if that part is also stopped.
func notableFindings(all []policy.Finding) []policy.Finding {
	findings := slices.Clone(all)
	if len(all) <= maxFindings {
		findings = slices.DeleteFunc(findings, func(f policy.Finding) bool {
			stopsSamePart := func(other policy.Finding) bool { return other.Start == f.Start && other.Decision != policy.Allow }
			return f.Kind == effect.Reads && f.Decision == policy.Allow && slices.ContainsFunc(all, stopsSamePart)
		})
	}
	slices.SortStableFunc(findings, func(a, b policy.Finding) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	return findings
}

// explanation is the text that Explain builds.
type explanation struct {
	strings.Builder
	command  string // not redacted, so that the findings' offsets fit it
	redactor *redact.Redactor
	colour   bool
}

// excerpt is the piece of the command that is printed above a finding.
type excerpt struct {
	text      string
	start     int  // its byte offset in the command
	shortened bool // it is only the finding's part, because the line is too long
}

// locate returns the excerpt for a finding, and which of its characters to underline.
func (e *explanation) locate(f policy.Finding) (shown excerpt, indent, length int) {
	start := strings.LastIndexByte(e.command[:f.Start], '\n') + 1
	end := f.Start + strings.IndexByte(e.command[f.Start:]+"\n", '\n')
	lineUpTo := func(offset int) string { return display.Visible(e.redactor.String(e.command[start:offset])) }
	line := lineUpTo(end)
	if utf8.RuneCountInString(line) > maxWidth {
		part := display.Summary(f.Part)
		return excerpt{text: part, start: f.Start, shortened: true}, 0, utf8.RuneCountInString(part)
	}
	indent = utf8.RuneCountInString(lineUpTo(f.Start))
	length = utf8.RuneCountInString(lineUpTo(min(f.End, end))) - indent
	return excerpt{text: line, start: start}, indent, max(1, length)
}

// sameLabel reports whether two findings would underline the same part with the same words.
func sameLabel(a, b *policy.Finding) bool {
	return a.Start == b.Start && a.End == b.End && a.Kind == b.Kind && a.Decision == b.Decision && whyItRuns(a) == whyItRuns(b)
}

func (e *explanation) writeLabel(f policy.Finding, indent, length int) {
	margin := strings.Repeat(" ", 2+indent)
	underline := e.paint(f.Decision, strings.Repeat("^", length)+" "+string(f.Decision)+":")
	fmt.Fprintf(e, "%s%s %s (%s risk)%s\n", margin, underline, f.Kind, f.Risk, whyItRuns(&f))
}

func (e *explanation) writeDetails(f policy.Finding, indent int, withReason bool) {
	margin := strings.Repeat(" ", 2+indent)
	if withReason && f.Decision != policy.Allow {
		fmt.Fprintf(e, "%s%s\n", margin, display.Visible(f.Reason))
	}
	if s := f.Source; s != nil && s.File != "" && !s.Cited {
		fmt.Fprintf(e, "%s%s\n", margin, display.Visible(fmt.Sprintf("by %s (%s:%d)", s.Rule, s.File, s.Line)))
	}
}

// whyItRuns says what reversible mode relies on for a finding, if anything.
func whyItRuns(f *policy.Finding) string {
	switch {
	case f.Deferred:
		return ", left to the agent"
	case f.Basis == policy.Saved:
		return ", saved"
	case f.Basis == policy.Contained:
		return ", saved and contained"
	case f.Basis == policy.OwnProcess:
		return ", the session's own process"
	}
	return ""
}

// paint gives text the colour of a verdict, if colours are on.
func (e *explanation) paint(v policy.Verdict, text string) string {
	if !e.colour {
		return text
	}
	const green, yellow, red = "32", "33", "31"
	colours := map[policy.Verdict]string{policy.Allow: green, policy.Ask: yellow, policy.Deny: red}
	return "\x1b[1;" + colours[v] + "m" + text + "\x1b[0m"
}
