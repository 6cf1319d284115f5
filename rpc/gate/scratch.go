package gate

import (
	"slices"

	"gatepost/workspace/state"
)

// maxScratch is how many of a session's scratch files are remembered.
const maxScratch = 500

// noteScratch remembers the scratch files that an allowed request makes, which the session may then delete.
func (m *message) noteScratch(j *judgment) {
	var made []string
	for _, c := range j.calls {
		for _, path := range c.MadeScratch() {
			if !slices.Contains(m.session.State.Scratch, path) {
				made = append(made, path)
			}
		}
	}
	if len(made) > 0 {
		_ = m.session.Update(func(s *state.Session) { s.Scratch = newest(append(s.Scratch, made...), maxScratch) })
	}
}

// newest returns the last items of a list, n at most.
func newest[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }
