package acp

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/workspace/file"
	"gatepost/workspace/patch"
	"gatepost/workspace/sandbox"
	"gatepost/workspace/settings"
)

// maxAllowedCalls is how many allowed calls a session remembers for their later stages.
const maxAllowedCalls = 64

// stage is one of the times that a tool call reaches the gate. There can be
// three: the agent's hook, its permission request, and the fs or terminal
// request that carries it out.
type stage struct {
	*request        // its message is nil for a hook
	tool     string // the id of the tool call in the editor, if it is known
	diff     string // the agent's own patch, for a change that has no preview
	// What came of it: the user saw a prompt, and said no.
	asked, rejected bool
}

type stageKey struct{}

// allowedCall is a call that was allowed at one stage, so that its later stages do not prompt.
type allowedCall struct {
	id        string // under which the gate remembers the answer
	calls     []policy.Call
	rewritten string   // the command that the hook was told to run
	tool      string   // empty until a permission request claims it
	used      []string // the commands and files for which it has served
}

// authorize puts a stage other than a hook's to the gate.
func (p *proxy) authorize(s *stage, req *gate.Request) gate.Answer {
	c := s.chat
	caller := c.caller
	caller.Can = req.Can
	req.Caller = caller
	req.Mode = c.mode()
	req.CallID = p.newID()
	if req.Calls[0].Tool == policy.Shell {
		req.Environment = sandbox.EnvironmentDigest(settings.Default(), os.Environ())
	}
	earlier, found := c.claim(s, req.Calls)
	if found {
		req.DerivedFrom = earlier.id
		s.tool = cmp.Or(s.tool, earlier.tool)
		if earlier.rewritten != "" && earlier.rewritten == req.Calls[0].Input.Command {
			req.Can.Rewrite = true // the gate then recognises its own rewriting, and judges the original
		}
	} else if s.Method == methodRead {
		req.DerivedFrom = s.Method // one tool call reads a file several times, which is no loop
	}
	answer := p.gate.Authorize(context.WithValue(s.ctx, stageKey{}, s), req)
	if answer.Decision.Decision == policy.Allow && s.Method != methodRead {
		c.noteEnd(s.tool, &gate.Event{Caller: c.caller, Kind: gate.ToolEnd, Calls: req.Calls, CallID: req.CallID})
	}
	if s.Method == methodPermission && answer.Decision.Decision == policy.Allow {
		id := req.CallID
		if found && !s.asked {
			id = earlier.id // the gate remembers only the stage that asked
		}
		c.remember(&allowedCall{id: id, calls: req.Calls, tool: s.tool, rewritten: earlier.rewritten})
	}
	return answer
}

// noteEnd keeps the event that is due when a tool call completes. A stage of no known tool call ends with the turn.
func (c *chat) noteEnd(tool string, end *gate.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if tool != "" && len(c.running) < maxTools {
		c.running[tool] = append(c.running[tool], end)
	}
}

func (c *chat) takeEnds(tool string) []*gate.Event {
	c.mu.Lock()
	defer c.mu.Unlock()
	ends := c.running[tool]
	delete(c.running, tool)
	return ends
}

func (c *chat) remember(earlier *allowedCall) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.allowed = append(c.allowed[max(0, len(c.allowed)-maxAllowedCalls+1):], earlier)
}

// claim finds the newest allowed call that covers calls. That serves one tool call,
// and one run of each command or write of each file in it.
func (c *chat) claim(s *stage, calls []policy.Call) (allowedCall, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, earlier := range slices.Backward(c.allowed) {
		if !earlier.coversAll(calls, c.caller.Cwd) {
			continue
		}
		switch s.Method {
		case methodPermission:
			if earlier.tool != "" && earlier.tool != s.tool {
				continue
			}
			earlier.tool = s.tool
		case methodRead: // a file may be read any number of times
		default:
			subject := calls[0].Subject()
			if slices.Contains(earlier.used, subject) {
				continue
			}
			for _, other := range c.allowed {
				if other == earlier || earlier.tool != "" && other.tool == earlier.tool {
					other.used = append(other.used, subject)
				}
			}
		}
		return *earlier, true
	}
	return allowedCall{}, false
}

func (ac *allowedCall) coversAll(calls []policy.Call, cwd string) bool {
	for _, later := range inFolder(calls, cwd) {
		covers := func(allowed policy.Call) bool { return ac.covers(&allowed, &later) }
		if !slices.ContainsFunc(inFolder(ac.calls, cwd), covers) {
			return false
		}
	}
	return true
}

// covers reports whether later only spells out what was allowed.
func (ac *allowedCall) covers(allowed, later *policy.Call) bool {
	a, l := &allowed.Input, &later.Input
	sameFile := filepath.Clean(file.Join(allowed.Cwd, a.Path)) == filepath.Clean(file.Join(later.Cwd, l.Path))
	changes := allowed.Tool == policy.Write || allowed.Tool == policy.Edit
	switch later.Tool {
	case policy.Shell, policy.LeaveSandbox:
		sameDir := filepath.Clean(allowed.Cwd) == filepath.Clean(later.Cwd)
		return allowed.Tool == later.Tool && sameDir && (a.Command == l.Command || ac.rewritten == l.Command)
	case policy.Read:
		return sameFile && (changes || allowed.Tool == policy.Read)
	case policy.Search:
		return sameFile && (changes || slices.Contains([]string{policy.Read, policy.List, policy.Search}, allowed.Tool))
	case policy.Write, policy.Edit:
		return allowed.Tool == policy.Patch && patches(allowed, later) || sameFile && changes && holdsChange(a, l)
	}
	if strings.HasPrefix(later.Tool, "acp_") { // a hook could tell what this is
		var asked struct{ Input jsontext.Value }
		_ = decode(l.Arguments, &asked)
		return a.Arguments != nil && (canonicalJSON(a.Arguments) == canonicalJSON(l.Arguments) || canonicalJSON(a.Arguments) == canonicalJSON(asked.Input))
	}
	return allowed.Tool == later.Tool && allowed.Subject() == later.Subject()
}

// patches reports whether an allowed patch names the file that later changes.
func patches(allowed, later *policy.Call) bool {
	files, _ := patch.Parse(allowed.Input.Patch)
	return slices.ContainsFunc(files, func(f patch.File) bool {
		return filepath.Clean(file.Join(allowed.Cwd, f.New)) == filepath.Clean(file.Join(later.Cwd, later.Input.Path))
	})
}

// holdsChange reports whether a write is the change that was allowed, as far as both spell it out.
func holdsChange(allowed, later *policy.Input) bool {
	if later.Content == nil {
		return true
	}
	text := file.UnixLines(*later.Content)
	if allowed.Content != nil {
		return file.UnixLines(*allowed.Content) == text
	}
	return !slices.ContainsFunc(allowed.Edits, func(e policy.Replacement) bool { return !strings.Contains(text, file.UnixLines(e.New)) })
}
