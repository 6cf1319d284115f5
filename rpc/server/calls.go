package server

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/policy"
	"gatepost/rpc/gate"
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
	}
	if err := decode(raw, &sent); err != nil {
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
		Calls:  []policy.Call{*call}, WholeInput: string(whole.input), NoEndReport: true,
	}).Decision, nil
}
