package hook

import (
	"context"
	"errors"

	"gatepost/rpc/gate"
	"gatepost/rpc/socket"
	"gatepost/workspace/file"
)

// report tells the gate of an event that needs no verdict.
func (e *exchange) report(dirs file.Dirs, m *message) (*reply, error) {
	event := &gate.Event{Caller: m.Caller}
	var spans []span
	switch {
	case m.event == sessionStart:
		event.Kind = gate.SessionStart
	case m.event == sessionEnd:
		event.Kind = gate.SessionEnd
	case m.event == userPrompt && m.fromUser():
		event.Kind, event.Prompt = gate.UserPrompt, m.prompt
	case m.event == afterTool:
		event.Kind = gate.ToolOutput
		event.Output, spans = outputTexts(m.output)
		event.Calls, _ = Calls(dirs, m.tool) // the output is checked even if its call is not understood
		for i := range event.Calls {
			event.Calls[i].Input.Content, event.Calls[i].Input.Edits = nil, nil
		}
	default:
		return &reply{}, nil
	}
	inProcess := func(g *gate.Gate) (gate.Receipt, error) { return g.Report(context.Background(), event) }
	receipt, warning, err := deliver(e, maxWork, dirs, event, socket.Report, inProcess)
	if err != nil { // an event needs nobody's answer, so a lost window is no reason to fail
		receipt, err = inProcess(gate.WithoutEditor(dirs))
		if err != nil {
			return nil, err
		}
	}
	r := &reply{context: receipt.Context, warning: joinLines(warning, receipt.Warning)}
	if receipt.Output != nil {
		if len(receipt.Output) != len(spans) {
			return nil, errors.New("the answer does not fit the output")
		}
		r.output = replaceTexts(m.output, spans, receipt.Output)
	}
	return r, nil
}
