package agent

import (
	"fmt"
	"runtime"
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
	if err := CheckName(name); err != nil {
		return nil, err
	}
	d := Named(name)
	files := []string{d.hookFile(opts)}
	if opts.Project != "" && d.Hooks.SharedFile != "" {
		files = append(files, d.Path(d.Hooks.SharedFile, opts.Dirs.Home, opts.Project))
	}
	for _, file := range files {
		text, err := readText(file)
		if err != nil {
			return nil, err
		}
		if d.Hooks.Plugin != nil {
			return d.Hooks.Plugin.inspect(file, text), nil
		}
		root, err := parse(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if entries := d.entryFile().entries(root); len(entries) > 0 {
			return d.entryFile().inspect(file, entries), nil
		}
	}
	return nil, nil
}

func (p *Plugin) inspect(file, text string) *Registration {
	values, ok := p.values(text)
	if !ok {
		return nil
	}
	r := &Registration{File: file, Program: values.Program}
	if strings.ReplaceAll(text, "\r\n", "\n") != p.text(values.Program, values.Shell) {
		r.Faults = append(r.Faults, "The plugin differs from the one in this release.")
	}
	return r
}

func (f entryFile) inspect(file string, entries []entry) *Registration {
	r := &Registration{File: file, Program: entries[0].program}
	fault := func(format string, args ...any) { r.Faults = append(r.Faults, fmt.Sprintf(format, args...)) }
	var missing []string
	for _, event := range f.events() {
		i := slices.IndexFunc(entries, func(e entry) bool { return e.event == event })
		if i < 0 {
			missing = append(missing, event)
			continue
		}
		e := entries[i]
		if e.matcher != "" {
			fault("A matcher keeps some %s events from the hook.", event)
		}
		if event == f.Gates[0] && !f.suitsShell(runtime.GOOS, e) {
			fault("The %s hook is not written for PowerShell, so a call may run unchecked.", event)
		}
		if e.fields["async"] == true {
			fault("The %s hook runs in the background, so its answer is ignored.", event)
		}
		timeout := f.DefaultTimeout
		if count, ok := e.fields[f.TimeoutKey].(float64); ok {
			timeout = time.Duration(count * float64(f.TimeoutUnit))
		}
		if slices.Contains(f.Gates, event) && timeout < HookTimeout {
			fault("The %s hook needs a timeout of %.0f minutes, or the agent may stop waiting while you decide.", event, HookTimeout.Minutes())
		}
		if event == f.Gates[0] {
			r.Program, r.gate = e.program, e
			if f.FailKey != "" && e.fields[f.FailKey] != f.FailValue {
				fault("The %s hook lacks %q, so a call runs if the hook fails.", event, f.FailKey)
			}
		}
	}
	if missing != nil {
		fault("The hook is not registered for %s.", strings.Join(missing, ", "))
	}
	return r
}
