package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/policy"
	"gatepost/policy/redact"
	"gatepost/workspace/index"
	"gatepost/workspace/state"
)

// maxMessage is how many characters of one user message are kept.
const maxMessage = 24_000

// Report takes note of an event. After an error for a ToolOutput, the output
// has not been redacted.
func (g *Gate) Report(ctx context.Context, event *Event) (Receipt, error) {
	type result struct {
		Receipt
		err error
	}
	r, err := timed(ctx, func(_ context.Context, watch *stopwatch) (r result) {
		r.Receipt, r.err = g.report(watch, event)
		return r
	})
	if err != nil {
		return Receipt{}, fmt.Errorf("the event cannot be handled: %w", err)
	}
	return r.Receipt, r.err
}

func (g *Gate) report(watch *stopwatch, event *Event) (receipt Receipt, err error) {
	v, err := g.enter(event.Caller, event.Kind != ToolOutput)
	if err != nil {
		return Receipt{}, err
	}
	watch.allow(choreTime)
	switch event.Kind {
	case SessionStart, SessionEnd:
		if event.Kind == SessionEnd && v.SubAgent == "" {
			v.end()
		} else if event.Kind == SessionStart {
			receipt.Context = v.instructions(nil, true)
		}
		if g.sessions.PruneDue() {
			_ = g.Prune(v.Cwd)
		}
		g.changed()
	case UserPrompt:
		v.beginTurn(event.Prompt)
		receipt.Context = v.instructions(nil, true)
	case ToolOutput:
		var hid bool
		receipt.Output, hid, err = v.cleanOutput(event)
		if err != nil {
			return Receipt{}, err
		}
		watch.allow(choreTime)
		receipt.Context = v.instructions(v.touchedBy(event.Calls), false)
		if hid {
			receipt.Context = strings.TrimSpace(redact.Notice + "\n\n" + receipt.Context)
		}
	default:
		return Receipt{}, fmt.Errorf("there is no event %q", event.Kind)
	}
	receipt.Warning = strings.Join(v.warnings, " ")
	return receipt, nil
}

// end drops what the session was given. What restricts it stays, for a resume.
func (v *visit) end() {
	var ended []state.Grant
	_ = v.update(func(s *state.Session) {
		ended = s.Grants
		s.Ended, s.Grants, s.Skills, s.Answers, s.Retry = true, nil, nil, nil, nil
	})
	v.logRevoked(ended, bySessionEnd)
	v.gate.sessions.ForgetMessages(v.key)
}

// beginTurn ends what was given for one turn, and keeps the user's words.
func (v *visit) beginTurn(prompt string) {
	// Whatever prompts a sub-agent is another agent.
	if v.SubAgent != "" || v.state.Parent != "" {
		return
	}
	var ended []state.Grant
	_ = v.update(func(s *state.Session) {
		s.Prompts++
		s.Answers = slices.DeleteFunc(s.Answers, v.forgotten)
		s.Skills = nil
		if v.view.Settings.GrantScope == "turn" {
			ended, s.Grants = s.Grants, nil
		}
	})
	v.logRevoked(ended, byTurnEnd)
	v.findSecrets(false, fullSearch)
	message := state.Message{Turn: v.turn(), Text: v.clean(prompt)}
	if v.unlisted != nil {
		message.Text, message.Cut = redact.Mark, true
	}
	if len(message.Text) > maxMessage {
		if text := []rune(message.Text); len(text) > maxMessage {
			message.Text, message.Cut = string(text[:maxMessage]), true
		}
	}
	_ = v.gate.sessions.AddMessage(v.key, message) // without them, the user is asked
}

// cleanOutput returns a tool's output without secrets and blocked search
// results, or nil if it held neither. hid is set if it held a secret.
func (v *visit) cleanOutput(event *Event) (cleaned []string, hid bool, err error) {
	v.findSecrets(false, fullSearch)
	if errors.Is(v.unlisted, index.ErrDeadline) {
		return nil, false, errors.New("the search for secret files has not finished; it goes on with the next call")
	} else if v.unlisted != nil {
		return nil, false, v.unlisted
	}
	searched := slices.ContainsFunc(event.Calls, func(c policy.Call) bool { return c.Tool == policy.WebSearch })
	allowed := func(host string) bool { return v.engine.HostAllowed(v.view, host) }
	cleaned = make([]string, len(event.Output))
	for i, text := range event.Output {
		if searched && jsontext.Value(text).IsValid() {
			text = string(redact.ResultsJSON([]byte(text), allowed))
		} else if searched {
			text = redact.Results(text, allowed)
		}
		cleaned[i] = v.redactor().Output(text)
		hid = hid || cleaned[i] != text
	}
	if slices.Equal(cleaned, event.Output) {
		return nil, false, nil
	}
	return cleaned, hid, nil
}
