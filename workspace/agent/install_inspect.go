package agent

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Registration is Gatepost's hook as an agent's settings have it.
type Registration struct {
	File    string
	Program string // as written: a path, or a name for the PATH
	// Faults are sentences on what installing again would put right.
	Faults []string

	gate entry // the hook that precedes every tool call
}

// Inspect finds the hook in the user's or a project's settings of an agent. It
// returns nil when there is none.
func Inspect(opts InstallOptions, name string) (*Registration, error) {
	a, err := agentNamed(name)
	if err != nil {
		return nil, err
	}
	files := []string{a.file(opts)}
	if name == Claude && opts.Project != "" {
		files = append(files, strings.TrimSuffix(files[0], ".local.json")+".json")
	}
	for _, file := range files {
		text, err := readText(file)
		if err != nil {
			return nil, err
		}
		if name == OpenCode {
			return inspectPlugin(file, text), nil
		}
		root, err := parse(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		} else if entries := a.entries(root); len(entries) > 0 {
			return a.inspect(file, entries), nil
		}
	}
	return nil, nil
}

func inspectPlugin(file, text string) *Registration {
	values, ok := readPlugin(text)
	if !ok {
		return nil
	}
	r := &Registration{File: file, Program: values.Program}
	if strings.ReplaceAll(text, "\r\n", "\n") != pluginText(values.Program, values.Shell) {
		r.Faults = append(r.Faults, "The plugin differs from the one in this release.")
	}
	return r
}

func (a *target) inspect(file string, entries []entry) *Registration {
	r := &Registration{File: file, Program: entries[0].program}
	fault := func(format string, args ...any) { r.Faults = append(r.Faults, fmt.Sprintf(format, args...)) }
	var missing []string
	for _, event := range a.events() {
		i := slices.IndexFunc(entries, func(e entry) bool { return e.event == event })
		if i < 0 {
			missing = append(missing, event)
			continue
		}
		e := entries[i]
		if e.matcher != "" {
			fault("A matcher keeps some %s events from the hook.", event)
		}
		if e.fields["async"] == true {
			fault("The %s hook runs in the background, so its answer is ignored.", event)
		}
		timeout := a.defaultTimeout
		if count, ok := e.fields[a.timeoutKey].(float64); ok {
			timeout = time.Duration(count * float64(a.timeoutUnit))
		}
		if slices.Contains(a.gates, event) && timeout < HookTimeout {
			fault("The %s hook needs a timeout of %.0f minutes, or the agent may stop waiting while you decide.", event, HookTimeout.Minutes())
		}
		if event == a.gates[0] {
			r.Program, r.gate = e.program, e
			if a.failKey != "" && e.fields[a.failKey] != a.failValue {
				fault("The %s hook lacks %q, so a call runs if the hook fails.", event, a.failKey)
			}
		}
	}
	if missing != nil {
		fault("The hook is not registered for %s.", strings.Join(missing, ", "))
	}
	return r
}
