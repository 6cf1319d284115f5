// Package doctor checks that agents really go through the gate, and that the
// settings and instructions are read as their authors meant. It changes nothing.
package doctor

import (
	"fmt"
	"slices"

	"gatepost/workspace"
	"gatepost/workspace/agent"
	"gatepost/workspace/state"
)

// Level says how much a Check matters.
type Level string

// The levels.
const (
	OK    Level = "ok"
	Note  Level = "note"
	Fault Level = "fault"
)

// Check is one finding. Its texts quote files, and are not escaped.
type Check struct {
	Level Level  `json:"level"`
	Text  string `json:"text"`
	Fix   string `json:"fix,omitempty"` // every Fault has one
}

// Section holds the checks on one subject.
type Section struct {
	Title  string  `json:"title"`
	Checks []Check `json:"checks"`
}

func (s *Section) add(level Level, fix, format string, args ...any) {
	s.Checks = append(s.Checks, Check{level, fmt.Sprintf(format, args...), fix})
}

// Report is the outcome of Examine.
type Report struct {
	Sections []Section `json:"sections"`
}

// Faults counts the checks that failed.
func (r *Report) Faults() (count int) {
	for _, section := range r.Sections {
		for _, check := range section.Checks {
			if check.Level == Fault {
				count++
			}
		}
	}
	return count
}

// Examine checks the project that holds dir, and the named agents. With no
// name it checks those that are on this machine or have the hook.
func Examine(ws *workspace.Workspace, dir string, agents []string) (*Report, error) {
	for _, name := range agents {
		if err := agent.CheckName(name); err != nil {
			return nil, err
		}
	}
	view := ws.At(dir)
	report := &Report{}
	// A missing hook is reported for the expected agents, at the level of absence.
	expected, absence := agents, Fault
	if len(agents) == 0 {
		agents = agent.Names()
		expected, absence = agent.Found(view.Dirs), Note
	}
	lastSeen := state.LastSeen(view.Dirs)
	connected := false
	for _, name := range agents {
		section, registered := examineAgent(view, name, lastSeen[name])
		if len(section.Checks) == 0 && slices.Contains(expected, name) {
			section.add(absence, "Run `gatepost install "+name+"`.", "The hook is not registered, so its calls are not judged.")
		}
		if len(section.Checks) > 0 {
			report.Sections = append(report.Sections, section)
			connected = connected || registered
		}
	}
	if !connected && absence == Note {
		section := Section{Title: "Agents"}
		section.add(Fault, "Run `gatepost install`.", "No agent goes through Gatepost.")
		report.Sections = append(report.Sections, section)
	}
	report.Sections = append(report.Sections, examineProject(view), examineUndo(view), examineSettings(view), examineLibrary(ws, dir))
	return report, nil
}
