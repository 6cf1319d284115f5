package replay

import (
	"errors"
	"strconv"
	"strings"

	"gatepost/policy"
	"gatepost/rpc/hook"
	"gatepost/workspace/state"
)

// logged rebuilds the call of a record in the decision log from its subject.
func logged(line []byte) ([]use, error) {
	var r state.Record
	if err := decode(line, &r); err != nil || r.Version > state.LogVersion {
		return nil, errors.New("the record is damaged, or from a newer release")
	}
	if r.Event != state.EventDecided || r.Tool == "" {
		return nil, nil
	}
	if r.Cut {
		return nil, errors.New("the record was cut short")
	}
	u := use{ToolUse: hook.ToolUse{Agent: r.Agent, Cwd: r.Cwd}, session: r.Key, time: r.Time}
	add := func(tool string, in policy.Input) { u.calls = append(u.calls, policy.Call{Tool: tool, Input: in}) }
	switch r.Tool {
	case policy.LeaveSandbox, policy.UseNetwork:
		add(policy.Shell, policy.Input{Command: r.Subject, Shell: r.Shell})
		fallthrough
	case policy.Shell, policy.Patch, policy.WebSearch, policy.Skill, policy.Agent, policy.Schedule, policy.History:
		add(r.Tool, policy.Input{Command: r.Subject, Shell: r.Shell, Patch: r.Subject, Query: r.Subject, Name: r.Subject, Session: r.Subject})
	case policy.MCP:
		name, _, _ := strings.Cut(r.Subject, " ")
		server, tool, _ := strings.Cut(name, ":")
		add(r.Tool, policy.Input{Server: server, Tool: tool})
	default: // a line for each path or address
		for subject := range strings.SplitSeq(r.Subject, "\n") {
			in := policy.Input{Path: subject, URL: subject}
			if quoted, err := strconv.QuotedPrefix(subject); err == nil && r.Tool == policy.Search {
				in.Pattern, _ = strconv.Unquote(quoted)
				in.Path = strings.TrimPrefix(subject[len(quoted):], " in ")
			}
			add(r.Tool, in)
		}
	}
	return []use{u}, nil
}
