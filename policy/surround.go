package policy

import (
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/rules"
	"gatepost/policy/wild"
	"gatepost/policy/word"
)

// surround tells a subject what stands around the part at a position.
func (j *judge) surround(subject *rules.Subject, at int) {
	parts := j.trace.Parts
	subject.Line, subject.Top = j.call.Input.Command, j.view.Top
	for inner := at; inner > 0; inner = parts[inner-1].Wrapper {
		part := &parts[inner-1]
		if inner > 1 && assignsFor(&parts[inner-2], part) {
			subject.Assigns = append(subject.Assigns, parts[inner-2].Assigns...)
		}
		if inner != at && len(part.Argv) > 0 {
			subject.Wrappers = append(subject.Wrappers, part)
			subject.Assigns = append(subject.Assigns, part.Assigns...)
		}
	}
	if at > 0 && parts[at-1].Task > 0 {
		task := at
		for parts[task-1].Task > 0 {
			task = parts[task-1].Task
		}
		subject.InAllowedTask = slices.ContainsFunc(j.matches[task-1].Allow, func(r *rules.Rule) bool { return r.Mentions(parts[task-1].TaskName) })
	}
}

// assignsFor reports whether a part is the NAME=VALUE words before the next one.
func assignsFor(part, next *effect.Part) bool {
	return len(part.Argv) == 0 && len(part.Assigns) > 0 && len(next.Argv) > 0 &&
		part.Start == next.Start && part.End == next.End && part.Wrapper == next.Wrapper && part.Task == next.Task
}

// assignedCommand returns the position of the command whose variables a fact
// is about, past any wrappers. It is 0 for every other fact.
func assignedCommand(parts []effect.Part, f *fact) int {
	if f.part == 0 || len(parts[f.part-1].Assigns) == 0 || f.Path != "" || f.Kind != effect.ShellExpansion && f.Kind != effect.RunsProgram {
		return 0
	}
	at := f.part
	if at < len(parts) && assignsFor(&parts[at-1], &parts[at]) {
		at++
	}
	// A wrapper hands on the end of its own words. A shell's line may hold several commands.
	for at < len(parts) && parts[at].Wrapper == at && parts[at-1].Quiet {
		outer, inner := parts[at-1].Argv, parts[at].Argv
		if len(inner) == 0 || len(inner) >= len(outer) || !slices.Equal(outer[len(outer)-len(inner)+1:], inner[1:]) ||
			strings.ContainsAny(outer[len(outer)-len(inner)], " \t\n;&|") {
			break
		}
		at++
	}
	return at
}

// ordinaryVariable reports whether a NAME=VALUE looks like a plain option: not
// like code, a file, another machine or the production system.
func ordinaryVariable(assign string) bool {
	name, value, _ := strings.Cut(assign, "=")
	if role := catalog.Variable(name, value); role != "" {
		return role != catalog.Run && !strings.Contains(assign, word.Hole)
	}
	const steers = "*CMD* *COMMAND* *EXEC* *SHELL* *SH *BIN *PROG* *EDITOR *PAGER *ASKPASS *HELPER *WRAPPER *HOOK* *PLUGIN* *LOAD* *REQUIRE* " +
		"*PATH* *LIB *LIBS *HOME *CONF* *RC *OPT *OPTS *OPTIONS *ARGS *FLAGS *PROXY *INDEX* *REGISTRY* *CONTEXT *FORCE* *APPROVE*"
	if wild.MatchAny(steers, strings.ToUpper(name)) || strings.Contains(strings.ToLower(value), "prod") || strings.ContainsAny(assign, word.Hole+" \t\n;&|$`") {
		return false
	}
	if strings.Contains(value, "://") || wild.MatchAny("*HOST* *URL *URI *ADDR* *SERVER *ENDPOINT", strings.ToUpper(name)) {
		address := rules.ParseURL(value)
		address.Scheme = "http"
		return address.Loopback()
	}
	return !strings.ContainsAny(value, `/\~`) && !strings.HasPrefix(value, ".")
}

// coversVariables reports whether an allow rule for a command covers the
// variables that a fact is about: ordinary ones, and those that it spells out.
func coversVariables(r *rules.Rule, parts []effect.Part, f *fact) bool {
	assigns := parts[f.part-1].Assigns
	if f.blind != 0 && !slices.ContainsFunc(assigns, r.Assigns) {
		return false
	}
	return !slices.ContainsFunc(assigns, func(assign string) bool {
		return !ordinaryVariable(assign) && (strings.Contains(assign, word.Hole) || !r.Assigns(assign))
	})
}
