package gate

import (
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"gatepost/policy"
	"gatepost/policy/effect"
	"gatepost/workspace/instructions"
	"gatepost/workspace/state"
)

// maxTouched is how many of one call's folders are searched for instructions.
const maxTouched = 16

// loadSkill gives the session a skill's allowed-tools, for this turn.
func (t *trial) loadSkill(name string) {
	tools, turn := t.library.SkillTools(t.view, name), t.turn()
	if len(tools) == 0 {
		return
	}
	_ = t.update(func(s *state.Session) {
		s.Skills = slices.DeleteFunc(s.Skills, func(old state.Skill) bool { return old.Turn != turn || slices.Equal(old.Tools, tools) })
		s.Skills = append(s.Skills, state.Skill{Turn: turn, Tools: tools})
	})
}

// touched lists the folders in which a judged request reads or changes files.
func (t *trial) touched(j *judgment) (dirs []string) {
	for _, r := range j.rulings {
		for _, part := range r.Parts {
			for _, e := range part.Effects {
				dir := filepath.Dir(e.Real)
				if e.Real != "" && e.Op != effect.List && len(dirs) < maxTouched && !slices.Contains(dirs, dir) {
					dirs = append(dirs, dir)
				}
			}
		}
	}
	return dirs
}

// touchedBy is touched for calls that have run, and need no judging.
func (v *visit) touchedBy(calls []policy.Call) (dirs []string) {
	for _, call := range calls[:min(len(calls), maxTouched)] {
		if path := call.Input.Path; filepath.IsAbs(path) {
			dirs = append(dirs, filepath.Dir(path))
		} else if path != "" {
			dirs = append(dirs, filepath.Dir(filepath.Join(v.Cwd, path)))
		}
	}
	return dirs
}

// instructions returns those that the session has yet to receive, if the
// answer can carry them.
func (v *visit) instructions(dirs []string, newTurn bool) string {
	// What a sub-agent in its parent's session is told never reaches the parent.
	if !v.Can.Context || v.SubAgent != "" && v.state.Parent == "" {
		return ""
	}
	var given instructions.Given
	if len(v.state.Given) > 0 {
		_ = json.Unmarshal(v.state.Given, &given) // at worst, they are delivered again
	}
	text, changed := v.library.Deliver(instructions.Touch{Agent: v.Agent, Cwd: v.Cwd, Dirs: dirs, NewTurn: newTurn}, &given)
	if changed {
		record, _ := json.Marshal(given)
		// Without a record, every call would repeat them.
		if v.update(func(s *state.Session) { s.Given = record }) != nil && !newTurn {
			return ""
		}
	}
	if text == "" {
		return ""
	}
	return v.redactor().Output(text)
}
