// Package policy decides whether a tool call may run. A call becomes effects,
// the effects become findings, and five steps settle each finding.
package policy

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/workspace"
	"gatepost/workspace/file"
)

const (
	// Timeout is how long to wait for an analysis that hangs in the file system.
	Timeout = 1900 * time.Millisecond
	// maxAnalysis is how long one that does not hang may run.
	maxAnalysis = 1500 * time.Millisecond
	// staleness is how long the user's catalog entries, and a Batch's view of the disk, go unchecked.
	staleness = 50 * time.Millisecond
)

// Engine judges calls against one Workspace. It is safe for concurrent use.
type Engine struct {
	ws *workspace.Workspace

	mu       sync.Mutex
	ruleSets map[string]*ruleSet // by the top of a root or worktree
	catalog  *catalog.Catalog
	checked  time.Time
}

// New returns an Engine for ws.
func New(ws *workspace.Workspace) *Engine { return &Engine{ws: ws, ruleSets: map[string]*ruleSet{}} }

// Evaluate judges a call and changes nothing. It never panics, and answers
// within two seconds. A nil session is a fresh one.
func (e *Engine) Evaluate(call *Call, session *Session) Decision {
	decision, err := file.Watch(context.Background(), Timeout, func(context.Context, *file.Watchdog) Decision {
		return e.Judge(call, session)
	})
	if err != nil { // Judge recovers from panics, so it hung
		return TimedOut()
	}
	return decision
}

// Judge is Evaluate for a caller that keeps the time itself: a hung file system blocks it.
func (e *Engine) Judge(call *Call, session *Session) Decision {
	runner := runners.Get().(*program.Runner)
	defer runners.Put(runner)
	return e.evaluate(&judge{runner: runner, trace: effect.Trace{Parts: make([]effect.Part, 0, 2)}}, call, session, nil)
}

var runners = sync.Pool{New: func() any { return new(program.Runner) }}

// Batch judges calls one after the other, faster than Evaluate does. It keeps
// no time: a hung file system blocks it.
type Batch struct {
	engine *Engine
	judge  judge
	memo   effect.Memo
	since  time.Time
}

// NewBatch returns a Batch, which is not safe for concurrent use.
func (e *Engine) NewBatch() *Batch {
	return &Batch{engine: e, judge: judge{runner: new(program.Runner)}, memo: effect.Memo{}}
}

// Arrived must be called whenever more calls have arrived. Those that are
// already there share what is seen of the disk from then on.
func (b *Batch) Arrived() {
	clear(b.memo)
	b.since = time.Now()
}

// Evaluate judges a call. The decision lasts until the next one.
func (b *Batch) Evaluate(call *Call, session *Session) Decision {
	if b.judge.started.Sub(b.since) > staleness {
		b.Arrived()
	}
	return b.engine.evaluate(&b.judge, call, session, b.memo)
}

// TimedOut is the decision for a call whose analysis hangs.
func TimedOut() Decision {
	return pastLimit("analysing it takes more than 2 seconds, perhaps because a file system hangs")
}

func (e *Engine) evaluate(j *judge, call *Call, session *Session, memo effect.Memo) (decision Decision) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case effect.Limit:
			decision = pastLimit(string(failure))
		default:
			decision = Refusal("internal-error", fmt.Sprintf("Gatepost failed while judging the call (%v). Try a simpler form, and tell the user.", failure))
		}
	}()
	if err := call.Validate(); err != nil {
		return BadInput(err)
	} else if len(call.Input.Command) > MaxCommand {
		return pastLimit("the command is longer than 1 MiB")
	}
	if session == nil {
		session = &Session{}
	}
	j.begin(e, call, session, memo)
	j.analyse()
	j.gather()
	return j.decide()
}

func pastLimit(why string) Decision {
	return Refusal("limit", "The call is past a limit: "+why+". Split it into smaller calls.")
}

// BadInput is the decision for input that is not a call.
func BadInput(err error) Decision {
	return Refusal("bad-input", "The call cannot be read: "+err.Error()+". Correct it and send it again.")
}

func (e *Engine) catalogAt(view *workspace.View, now time.Time) *catalog.Catalog {
	e.mu.Lock()
	current, fresh := e.catalog, now.Sub(e.checked) < staleness
	e.mu.Unlock()
	if fresh {
		return current
	}
	current = catalog.Open(CatalogDir(view), current)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.catalog, e.checked = current, now
	return current
}

// CatalogDir is where the user's own catalog entries are.
func CatalogDir(view *workspace.View) string { return filepath.Join(view.Dirs.Config, "catalog") }
