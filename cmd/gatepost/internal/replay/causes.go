package replay

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"gatepost/policy"
	"gatepost/policy/rules"
)

const (
	// untrusted is the cause of prompts that only trusting the folder removes.
	untrusted   = "untrusted-folder"
	maxExamples = 3
	maxSubjects = 10_000 // counted for one cause
)

// cause counts the prompts of one kind of finding, and what they were about.
type cause struct {
	prompts  int
	subjects map[string]int
}

func (r *replayer) countCause(p *project, call *policy.Call, d *policy.Decision) {
	name, part := d.Rule, call.Input.Command
	asks := slices.DeleteFunc(slices.Clone(d.Findings), func(f policy.Finding) bool { return f.Decision != policy.Ask })
	if len(asks) > 0 {
		worst := slices.MaxFunc(asks, func(a, b policy.Finding) int { return a.Risk.Rank() - b.Risk.Rank() })
		name, part = string(worst.Kind), worst.Part
		switch {
		case worst.Untrusted && worst.Risk.Rank() == 0:
			name = untrusted
		case worst.Step == policy.ByRule:
			name = "ask-rule"
		}
	}
	subject := call.Tool
	switch call.Tool {
	case policy.Shell:
		subject = program(p.redactor().String(part))
	case policy.MCP:
		subject = p.redactor().String(call.Subject())
	case policy.WebFetch:
		subject = p.redactor().String(rules.ParseURL(call.Input.URL).Host)
	}
	c := r.causes[name]
	if c == nil {
		c = &cause{subjects: map[string]int{}}
		r.causes[name] = c
	}
	c.prompts++
	if len(c.subjects) < maxSubjects || c.subjects[subject] > 0 {
		c.subjects[strings.Clone(subject)]++
	}
}

// program returns the first word of a command that sets no variable, with what looks like its subcommand.
func program(text string) string {
	text, _, _ = strings.Cut(text, "\n")
	words := strings.Fields(text)
	for len(words) > 1 && strings.Contains(words[0], "=") {
		words = words[1:]
	}
	if len(words) == 0 {
		return policy.Shell
	}
	name, _, _ := strings.Cut(words[0], "=")
	if len(words) > 1 && slices.Contains([]string{"git", "gh", "go", "npm", "pnpm", "yarn", "bun", "cargo", "docker", "uv", "kubectl"}, name) &&
		strings.Trim(words[1], "abcdefghijklmnopqrstuvwxyz") == "" {
		name += " " + words[1]
	}
	return name
}

// mostFirst returns the keys of a map by falling count, then by name.
func mostFirst[V any](m map[string]V, count func(V) int) []string {
	return slices.SortedFunc(maps.Keys(m), func(a, b string) int { return cmp.Or(count(m[b])-count(m[a]), strings.Compare(a, b)) })
}

func itself(n int) int { return n }

func (r *Report) per100(n int) float64 { return math.Round(1000*float64(n)/float64(r.Calls)) / 10 }

func (r *replayer) summarise() {
	report := &r.report
	report.AskedPer100, report.PromptsPer100 = report.per100(report.Asked), report.per100(report.Prompts)
	for _, name := range mostFirst(r.causes, func(c *cause) int { return c.prompts }) {
		c := r.causes[name]
		subjects := mostFirst(c.subjects, itself)
		report.Causes = append(report.Causes, Cause{name, c.prompts, subjects[:min(len(subjects), maxExamples)]})
	}
}
