package server

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
)

func (s *server) evaluate(_ context.Context, call *policy.Call) (policy.Decision, error) {
	if err := call.Validate(); err != nil {
		return policy.Decision{}, invalidParams(err.Error())
	}
	return s.gate.Evaluate(call), nil
}

// wholeCall is a call with its input as it was sent, including the members that no verdict depends on.
type wholeCall struct {
	call  policy.Call
	input jsontext.Value
}

func (w *wholeCall) UnmarshalJSON(raw []byte) error {
	var sent struct {
		Input jsontext.Value `json:"input"`
	}
	if err := decode(raw, &w.call); err != nil {
		return err
	} else if err := decode(raw, &sent); err != nil {
		return err
	}
	w.input = sent.Input
	_ = w.input.Canonicalize() // fails only when there is none
	return nil
}

func (s *server) authorize(ctx context.Context, whole *wholeCall) (policy.Decision, error) {
	call := &whole.call
	if err := call.Validate(); err != nil {
		return policy.Decision{}, invalidParams(err.Error())
	}
	return s.gate.Authorize(ctx, &gate.Request{
		Caller: gate.Caller{Agent: call.Agent, Session: call.Session, Turn: call.Turn, Cwd: call.Cwd},
		Calls:  []policy.Call{*call}, WholeInput: string(whole.input),
	}).Decision, nil
}

func (s *server) sessions(context.Context, *none) ([]wire.Session, error) {
	return s.control.Sessions()
}

func (s *server) setMode(_ context.Context, p *wire.SetMode) (wire.Outcome, error) {
	if p.Mode == "" {
		return wire.Outcome{}, invalidParams(`"mode" is missing`)
	}
	token := tokenFor(p.Mode, p.Session)
	outcome, err := s.control.SetMode(p.Session, p.Mode, p.Token == token)
	if outcome.Confirm != "" {
		outcome.Token = token
	} else if outcome.Message != "" && p.Session == "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.windowMode = p.Mode != wire.DefaultMode
		s.announce()
	}
	return outcome, err
}

func (s *server) grants(_ context.Context, p *wire.Selector) ([]wire.Item, error) {
	return s.control.Grants(p.Session)
}

func (s *server) revoke(_ context.Context, p *wire.Selector) (wire.Outcome, error) {
	if p.All == (p.ID != "") {
		return wire.Outcome{}, invalidParams(`give either a grant's "id" or "all"`)
	}
	return s.control.Revoke(p.Session, p.ID)
}

func (s *server) rules(context.Context, *none) ([]wire.Item, error) { return s.control.Rules("") }

func (s *server) removeRule(_ context.Context, p *wire.Selector) (wire.Outcome, error) {
	if p.ID == "" {
		return wire.Outcome{}, invalidParams(`the rule's "id" is missing`)
	}
	return s.control.RemoveRule("", p.ID)
}

func (s *server) log(_ context.Context, p *wire.Selector) ([]wire.LogEntry, error) {
	return s.control.Log(p.Session, 0)
}

func (s *server) retry(_ context.Context, p *wire.Retry) (wire.Outcome, error) {
	if p.Token != "" {
		return s.control.Retry(p.Token, wire.AllowOnce)
	}
	denial, err := s.control.LastDenial("", "")
	if err != nil {
		return wire.Outcome{}, err
	}
	question := strings.ReplaceAll(denial.Summary, "\n", " ") + " Let it run once? " + denial.Subject.Full
	return wire.Outcome{Confirm: display.Visible(question), Token: denial.ID}, nil
}

func (s *server) sample(ctx context.Context, _ *none) (wire.Outcome, error) {
	return s.queue.Sample(ctx, s.ws.At(""))
}
