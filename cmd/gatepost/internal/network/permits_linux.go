package network

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"gatepost/policy"
	"gatepost/policy/rules"
	"gatepost/rpc/control"
	"gatepost/rpc/gate"
	"gatepost/rpc/socket"
	"gatepost/workspace/state"
)

const (
	// maxUnapproved is how many of one command's destinations may be refused or waiting at once.
	maxUnapproved = 8
	// waitNoticeAfter is how long an answer may take before the agent reads that the user is being asked.
	waitNoticeAfter = 3 * time.Second
)

// refusal is the error for what is not permitted. The agent has been told, or will be if the command fails.
type refusal struct{}

func (refusal) Error() string { return "not permitted" }

// permits decides what one command may reach, asks about each destination once, and explains refusals.
type permits struct {
	Options
	ctx context.Context
	// session is the zero entry, with its key, if the caller has none.
	session    func() *state.SessionEntry
	registries func() []rules.Destination
	// withheld lists the registries whose tokens the sandbox lacks, though nobody was asked.
	withheld []rules.Destination

	mu         sync.Mutex
	answers    map[rules.Destination]func() error
	granted    map[rules.Destination]bool // those of answers that were a yes
	unneeded   []rules.Destination        // refused without a prompt
	unapproved int
	owners     map[uint64]owner // by the inode of a listening socket
	told, kept []string
}

func newPermits(ctx context.Context, opts Options) *permits {
	p := &permits{
		Options: opts, ctx: ctx,
		answers: map[rules.Destination]func() error{}, granted: map[rules.Destination]bool{}, owners: map[uint64]owner{},
	}
	p.session = sync.OnceValue(func() *state.SessionEntry {
		// A session that cannot be read has started nothing, and the gate reports it.
		s, _ := control.New(control.Options{Dirs: opts.View.Dirs}).Open(control.Address{Agent: opts.Caller.Agent, ID: opts.Caller.Session, Cwd: opts.Caller.Cwd})
		return &state.SessionEntry{Session: s.State, Key: s.Key}
	})
	p.registries = sync.OnceValue(func() []rules.Destination { return configuredRegistries(opts.View.Dirs, p.usersEnvironment()) })
	return p
}

// usersEnvironment returns the variables with which the user started the agent, which it
// cannot change as it can a command's. Without an agent, the user has set the command's own.
func (p *permits) usersEnvironment() []string {
	if agent := p.session().Process; agent != (state.Process{}) {
		return agent.Environment()
	}
	return os.Environ()
}

func (p *permits) isRegistry(to rules.Destination) bool {
	return isPublicRegistry(to) || slices.Contains(p.registries(), to)
}

// approvedWithCommand reports whether --reach names a destination, or its token.
func (p *permits) approvedWithCommand(to rules.Destination) bool {
	return slices.ContainsFunc(p.Reach, func(text string) bool {
		named, err := rules.ParseDestination(text)
		return err == nil && (named == to || named.WithoutToken() == to)
	})
}

// host decides about another machine, or a socket that isUnneeded.
func (p *permits) host(to rules.Destination) error {
	if slices.Contains(p.withheld, to) {
		token := to
		token.Token = true
		p.noteIfFailed("The user's token for " + to.String() + " is hidden from contained code. If the registry needs it, " + p.askingCommand(token))
	}
	return p.once(to, func() error {
		switch {
		case p.isRegistry(to) && p.unrestricted(to):
			return nil
		case isUnneeded(to) && !p.allowedAlready(to):
			p.noteUnneeded(to)
			return refusal{}
		}
		return p.askGate(to, "")
	})
}

// ask decides about a destination that is not open. listener names the program there, if it is known.
func (p *permits) ask(to rules.Destination, listener string) error {
	return p.once(to, func() error { return p.askGate(to, listener) })
}

// once gives every connection to a destination the first one's answer.
func (p *permits) once(to rules.Destination, decide func() error) error {
	if p.approvedWithCommand(to) {
		return nil
	}
	p.mu.Lock()
	answer, known := p.answers[to]
	if !known {
		answer = sync.OnceValue(decide)
		p.answers[to] = answer
	}
	p.mu.Unlock()
	err := answer()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.granted[to] = err == nil
	return err
}

// approved reports whether this command has a yes for a destination.
func (p *permits) approved(to rules.Destination) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.granted[to] || p.approvedWithCommand(to)
}

func (p *permits) call(to rules.Destination, listener string) *policy.Call {
	return &policy.Call{
		Tool: policy.Connect, Input: policy.Input{URL: to.String(), Name: listener, Command: p.Line},
		Cwd: p.Caller.Cwd, Agent: p.Caller.Agent, Session: p.Caller.Session, Turn: p.Caller.Turn,
	}
}

// unrestricted reports whether no rule or setting denies a destination, or asks about it.
func (p *permits) unrestricted(to rules.Destination) bool {
	decision := p.Engine.Evaluate(p.call(to, ""), &policy.Session{Mode: p.session().Mode, Origin: p.session().Origin})
	restricts := func(f policy.Finding) bool { return f.Decision != policy.Allow && f.Source != nil }
	return !decision.Refused() && !slices.ContainsFunc(decision.Findings, restricts)
}

// allowedAlready reports whether the command, a rule or an earlier answer allows a destination.
func (p *permits) allowedAlready(to rules.Destination) bool {
	return p.approvedWithCommand(to) || gate.WithoutEditor(p.View.Dirs).Evaluate(p.call(to, "")).Decision == policy.Allow
}

// askGate has a destination judged as an agent's call is: by the editor's window if there is one.
func (p *permits) askGate(to rules.Destination, listener string) error {
	what := to.String()
	if listener != "" {
		what += " (" + listener + ")"
	}
	if p.countUnapproved(1) > maxUnapproved && !p.allowedAlready(to) {
		return p.refuse(fmt.Sprintf("This command has tried more than %d destinations that are not approved, so nobody is asked about further ones.", maxUnapproved))
	}
	waiting := time.AfterFunc(waitNoticeAfter, func() { p.tell("Waiting for the user to allow " + what + " in the editor.") })
	answer, err := p.authorize(p.call(to, listener))
	waiting.Stop()
	switch {
	case p.ctx.Err() != nil:
		return refusal{}
	case err != nil:
		return p.refuse("Blocked " + what + ": " + err.Error() + ". To ask again, " + p.askingCommand(to))
	case answer.Decision.Decision == policy.Allow:
		p.countUnapproved(-1)
		return nil
	case answer.ByUser || len(answer.Asks()) == 0 || answer.NobodyAsked || control.Headless():
		return p.refuse("Blocked " + what + ". " + answer.Reason)
	}
	return p.refuse("Blocked " + what + ": contained code needs the user's yes for it, and no editor gave one. To ask for it, " +
		p.askingCommand(to) + "\nOr the user runs `gatepost approve` in their own terminal, which can remember the answer.")
}

func (p *permits) authorize(call *policy.Call) (gate.Answer, error) {
	// The request is no new call of the agent's, and must not count as a repeat of one.
	request := &gate.Request{Caller: p.Caller, Calls: []policy.Call{*call}, DerivedFrom: policy.Connect}
	if !control.Headless() {
		if answer, err := socket.Authorize(p.ctx, p.View.Dirs, request); !errors.Is(err, socket.ErrNoWindow) {
			return answer, err
		}
	}
	return gate.WithoutEditor(p.View.Dirs).Authorize(p.ctx, request), nil
}

func (p *permits) countUnapproved(change int) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unapproved += change
	return p.unapproved
}
