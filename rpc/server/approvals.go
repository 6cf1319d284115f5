package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unicode/utf8"

	"gatepost/rpc/approval"
	"gatepost/rpc/wire"
)

var errOver = errors.New("this approval is no longer pending")

// approvals are the questions that wait for the user.
type approvals struct {
	// present shows a question until it is over. It may block on the client.
	present func(*question)
	changed func()

	mu      sync.Mutex
	pending []*question
	raised  int // how many there have been
	closed  bool
}

// question is one pending approval.
type question struct {
	id      string
	number  int
	updated chan struct{} // holds a token while the client's preview or warnings are out of date
	over    chan struct{}

	approval *wire.Approval // guarded by approvals.mu
	// Set before over is closed.
	answer wire.Answer
	err    error
}

// Ask puts an approval before the user, and waits for the answer or for ctx to
// end. Nothing in it waits for the client, which may be frozen.
func (a *approvals) Ask(ctx context.Context, shown *wire.Approval, updates <-chan *wire.Approval) (wire.Answer, error) {
	q := &question{id: shown.ID, approval: shown, updated: make(chan struct{}, 1), over: make(chan struct{})}
	if !a.add(q) {
		return wire.Answer{}, approval.ErrEditorLost
	}
	go a.present(q)
	for {
		select {
		case update, open := <-updates:
			if !open {
				updates = nil
				continue
			}
			a.mu.Lock()
			q.approval = update
			a.mu.Unlock()
			signal(q.updated)
		case <-ctx.Done():
			a.end(q, wire.Answer{}, context.Cause(ctx))
			return wire.Answer{}, ctx.Err()
		case <-q.over:
			return q.answer, q.err
		}
	}
}

func (a *approvals) add(q *question) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.closed {
		a.raised++
		q.number = a.raised
		a.pending = append(a.pending, q)
		a.changed()
	}
	return !a.closed
}

// end settles q, and reports false if something else already has.
func (a *approvals) end(q *question, answer wire.Answer, err error) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	i := slices.Index(a.pending, q)
	if i < 0 {
		return false
	}
	a.pending = slices.Delete(a.pending, i, i+1)
	q.answer, q.err = answer, err
	close(q.over)
	a.changed()
	return true
}

// close fails every question, now and later.
func (a *approvals) close() {
	a.mu.Lock()
	a.closed = true
	a.mu.Unlock()
	for _, q := range a.questions() {
		a.end(q, wire.Answer{}, approval.ErrEditorLost)
	}
}

func (a *approvals) questions() []*question {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.pending)
}

func (a *approvals) current(q *question) *wire.Approval {
	a.mu.Lock()
	defer a.mu.Unlock()
	numbered := *q.approval
	numbered.Number = q.number
	return &numbered
}

func (a *approvals) list(context.Context, *none) ([]*wire.Approval, error) {
	var list []*wire.Approval
	for _, q := range a.questions() {
		list = append(list, a.current(q))
	}
	return list, nil
}

func (a *approvals) answer(_ context.Context, answer *wire.Answer) (any, error) {
	if answer.ID == "" {
		return nil, invalidParams(`an answer needs the approval's "id"`)
	}
	for _, q := range a.questions() {
		if q.id == answer.ID {
			return nil, a.settle(q, *answer)
		}
	}
	return nil, errOver
}

// settle ends q with an answer that it offers. Any other leaves it pending.
func (a *approvals) settle(q *question, answer wire.Answer) error {
	if err := checkAnswer(a.current(q), answer); err != nil {
		return invalidParams(err.Error())
	} else if !a.end(q, answer, nil) {
		return errOver
	}
	return nil
}

func checkAnswer(shown *wire.Approval, answer wire.Answer) error {
	i := slices.IndexFunc(shown.Choices, func(c wire.Choice) bool { return c.ID == answer.Choice })
	switch {
	case answer.ID != "" && answer.ID != shown.ID:
		return errors.New("the answer names another approval")
	case answer.Choice == wire.Amend:
		return approval.CheckAmendment(shown, answer.Amendment)
	case answer.Amendment != nil:
		return fmt.Errorf("an amendment needs the choice %q", wire.Amend)
	case i < 0:
		return fmt.Errorf("%.40q is not one of this approval's choices", answer.Choice)
	case shown.Choices[i].Confirm != "" && !answer.Confirmed:
		return errors.New("this choice needs confirmation: " + shown.Choices[i].Confirm)
	case utf8.RuneCountInString(answer.Note) > wire.MaxNote:
		return fmt.Errorf("the note is over the limit of %d characters; shorten it", wire.MaxNote)
	}
	return nil
}

// signal leaves a token in a channel that has room for one.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
