package control

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gatepost/rpc/approval"
	"gatepost/workspace/display"
	"gatepost/workspace/state"
)

// maxRequestName is how many characters of its first request name a session.
const maxRequestName = 40

// firstRequest quotes the start of what the user first asked of a session or of
// its parent. It is redacted but not escaped, and empty if that is unknown.
func (c *Control) firstRequest(key string, s *state.Session) string {
	words := []rune(strings.Join(strings.Fields(c.Store.FirstMessage(cmp.Or(s.Parent, key))), " "))
	switch {
	case len(words) == 0:
		return ""
	case len(words) > maxRequestName:
		return "“" + strings.TrimSpace(string(words[:maxRequestName])) + "…”"
	}
	return "“" + string(words) + "”"
}

// Name is what a person knows the session by. needless is set if that is only
// its id, and no other session of its agent works in its checkout.
func (s *Session) Name() (name string, needless bool) {
	if request := s.control.firstRequest(s.Key, &s.State); request != "" {
		return request, false
	}
	live, _ := s.control.selected("")
	alone := !slices.ContainsFunc(live, func(e state.SessionEntry) bool {
		return e.Key != s.Key && e.Key != s.State.Parent && e.Agent == s.State.Agent && checkout(&e.Session) == checkout(&s.State)
	})
	return shortKey(s.Key) + ", since " + time.Unix(s.State.Started, 0).Format("15:04"), alone
}

func shortKey(key string) string { return key[:min(8, len(key))] }

// sessionLabel names a session in a list, with the id that the command line takes.
func (c *Control) sessionLabel(e *state.SessionEntry) string {
	label := approval.AgentTitle(e.Agent) + " in " + approval.PlaceName(e.Root, checkout(&e.Session)) + " (" + shortKey(e.Key) + ")"
	if request := c.firstRequest(e.Key, &e.Session); request != "" {
		label = request + " " + label
	}
	return display.Visible(label)
}
