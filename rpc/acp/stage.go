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
	"gatepost/policy/effect"
	"gatepost/rpc/gate"
	"gatepost/workspace/file"
	"gatepost/workspace/patch"
	"gatepost/workspace/sandbox"
	"gatepost/workspace/settings"
)

// maxPasses is how many allowed calls a session remembers for their later stages.
const maxPasses = 64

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

// pass is an allowed call, which spares its later stages a prompt.
type pass struct {
	id        string // under which the gate remembers the answer
	calls     []policy.Call
	rewritten string // the command that the hook was told to run
	tool      string // empty until a permission request claims it
	used      []string
}

// authorize puts a stage other than a hook's to the gate.
func (p *proxy) authorize(s *stage, req *gate.Request) gate.Answer {
	c, can := s.chat, req.Can
	req.Caller = c.caller
	req.Mode, req.Can, req.CallID = c.mode(), can, p.newID()
	if req.Calls[0].Tool == policy.Shell {
		req.Environment = sandbox.EnvironmentDigest(settings.Default(), os.Environ())
	}
	earlier, found := c.claim(s, req.Calls)
	if found {
		req.DerivedFrom, s.tool = earlier.id, cmp.Or(s.tool, earlier.tool)
		// The gate then recognises its own rewriting, and judges the original.
		req.Can.Rewrite = can.Rewrite || earlier.rewritten != "" && earlier.rewritten == req.Calls[0].Input.Command
	} else if s.Method == methodRead {
		req.DerivedFrom = s.Method // one tool call reads a file several times, which is no loop
	}
	answer := p.gate.Authorize(context.WithValue(s.ctx, stageKey{}, s), req)
	if s.Method == methodPermission && answer.Decision.Decision == policy.Allow {
		id := req.CallID
		if found && !s.asked {
			id = earlier.id // the gate remembers only the stage that asked
		}
		c.grant(&pass{id: id, calls: req.Calls, tool: s.tool, rewritten: earlier.rewritten})
	}
	return answer
}

func (c *chat) grant(p *pass) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.passes = append(c.passes[max(0, len(c.passes)-maxPasses+1):], p)
}

// claim finds the newest pass that covers calls. A pass serves one tool call,
// and one run of each command or write of each file in it.
func (c *chat) claim(s *stage, calls []policy.Call) (pass, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range slices.Backward(c.passes) {
		if s.Method == methodPermission && p.tool != "" && p.tool != s.tool || !p.coversAll(calls, c.caller.Cwd) {
			continue
		}
		subject := calls[0].Subject()
		if s.Method == methodPermission {
			p.tool = s.tool
		} else if s.Method != methodRead && slices.Contains(p.used, subject) {
			continue
		} else if s.Method != methodRead {
			for _, twin := range c.passes {
				if twin == p || p.tool != "" && twin.tool == p.tool {
					twin.used = append(twin.used, subject)
				}
			}
		}
		return *p, true
	}
	return pass{}, false
}

func (p *pass) coversAll(calls []policy.Call, cwd string) bool {
	return !slices.ContainsFunc(calls, func(later policy.Call) bool {
		return !slices.ContainsFunc(p.calls, func(allowed policy.Call) bool {
			allowed.Cwd, later.Cwd = cmp.Or(allowed.Cwd, cwd), cmp.Or(later.Cwd, cwd)
			return p.covers(&allowed, &later)
		})
	})
}

// covers reports whether later only spells out what was allowed.
func (p *pass) covers(allowed, later *policy.Call) bool {
	a, l := &allowed.Input, &later.Input
	sameFile := filepath.Clean(file.Join(allowed.Cwd, a.Path)) == filepath.Clean(file.Join(later.Cwd, l.Path))
	changes := allowed.Tool == policy.Write || allowed.Tool == policy.Edit
	switch later.Tool {
	case policy.Shell, policy.LeaveSandbox:
		return allowed.Tool == later.Tool && filepath.Clean(allowed.Cwd) == filepath.Clean(later.Cwd) && (a.Command == l.Command || p.rewritten == l.Command)
	case policy.Read, policy.Search:
		return sameFile && (changes || slices.Contains([]string{policy.Read, policy.List, policy.Search}, allowed.Tool) &&
			(allowed.Tool == later.Tool || later.Tool == policy.Search))
	case policy.Write, policy.Edit:
		return allowed.Tool == policy.Patch && patches(allowed, later) || sameFile && changes && holdsChange(a, l)
	}
	if strings.HasPrefix(later.Tool, "acp_") { // a hook could tell what this is
		var asked struct{ Input jsontext.Value }
		_ = decode(l.Arguments, &asked)
		return a.Arguments != nil && (key(a.Arguments) == key(l.Arguments) || key(a.Arguments) == key(asked.Input))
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

// hooks serves the agent's own hooks, whose asks so reach the same editor.
type hooks struct{ *proxy }

// stage puts a sub-agent's prompts in the session that was prompted last. It
// returns nil when there is none.
func (h hooks) stage(ctx context.Context, caller *gate.Caller) (*stage, context.Context, func()) {
	h.mu.Lock()
	c := cmp.Or(h.sessions[caller.Session], h.sessions[caller.Parent], h.latest)
	h.mu.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	if c == nil {
		return nil, ctx, cancel
	}
	s := &stage{request: &request{chat: c, ctx: ctx, cancel: cancel, park: func() {}}}
	stop := context.AfterFunc(c.context(), cancel)
	return s, context.WithValue(ctx, stageKey{}, s), func() {
		stop()
		cancel()
	}
}

// Authorize implements socket.Handler.
func (h hooks) Authorize(ctx context.Context, req *gate.Request) gate.Answer {
	s, ctx, done := h.stage(ctx, &req.Caller)
	defer done()
	if s == nil {
		return h.gate.Authorize(ctx, req)
	}
	if req.OwnPrompt {
		// That prompt is a permission request, which is judged when it arrives.
		return gate.Answer{Decision: policy.Decision{Decision: policy.Ask, Risk: effect.Uncertain, Reason: "The editor asks."}}
	}
	if _, running := s.chat.known(req.CallID); running != nil {
		s.tool = req.CallID
	}
	if req.Mode == "" && req.Session == s.chat.caller.Session {
		req.Mode = s.chat.mode()
	}
	answer := h.gate.Authorize(ctx, req)
	if answer.Decision.Decision == policy.Allow && req.CallID != "" {
		s.chat.grant(&pass{id: req.CallID, calls: req.Calls, tool: s.tool, rewritten: answer.Command})
	}
	return answer
}

// Report implements socket.Handler.
func (h hooks) Report(ctx context.Context, event *gate.Event) (gate.Receipt, error) {
	if c := h.chat(event.Session); c != nil && event.Kind == gate.ToolOutput && len(event.Calls) > 0 {
		c.mu.Lock()
		c.passes = slices.DeleteFunc(c.passes, func(p *pass) bool { return p.tool == "" && p.coversAll(event.Calls, c.caller.Cwd) })
		c.mu.Unlock()
	}
	return h.gate.Report(ctx, event)
}

// Propose implements socket.Handler.
func (h hooks) Propose(ctx context.Context, proposal *gate.Proposal) gate.Answer {
	_, ctx, done := h.stage(ctx, &proposal.Caller)
	defer done()
	return h.gate.Propose(ctx, proposal)
}
