package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"gatepost/rpc/wire"
	"gatepost/workspace/display"
)

// previewPatience is how long a plain prompt waits to say what a call would destroy.
const previewPatience = time.Second

// present shows a question in the form that the client knows, until it is over.
func (s *server) present(q *question) {
	select {
	case <-s.ready:
	case <-q.over:
		return
	}
	go s.guard(func() { s.alert(q) })
	ctx, withdraw := context.WithCancel(s.ctx)
	defer withdraw()
	if s.client == nil || !s.client.Approval {
		go s.askWithMessage(ctx, q)
		<-q.over
		return
	}
	shown := s.approvals.current(q)
	sent := make(chan struct{})
	markSent := sync.OnceFunc(func() { close(sent) })
	go func(first *wire.Approval) {
		defer markSent()
		s.askWithApproval(afterWrite(ctx, markSent), q, first)
	}(shown)
	<-sent
	for {
		select {
		case <-q.updated:
			now := s.approvals.current(q)
			if !slices.Equal(now.Warnings, shown.Warnings) {
				s.notify(wire.MethodDidChangeWarnings, wire.WarningsUpdate{ID: q.id, Warnings: now.Warnings})
			}
			if now.Preview != shown.Preview {
				s.notify(wire.MethodDidPreview, wire.PreviewUpdate{ID: q.id, Preview: now.Preview})
			}
			shown = now
		case <-q.over:
			s.notify(wire.MethodDidWithdraw, withdrawal(q, s.approvals.current(q)))
			return
		}
	}
}

func withdrawal(q *question, shown *wire.Approval) wire.Withdrawal {
	if q.err == nil {
		return wire.Withdrawal{ID: q.id, Answered: true}
	}
	why := strings.TrimSuffix(q.err.Error(), ".")
	if errors.Is(q.err, context.Canceled) {
		why = "No longer needed"
	}
	return wire.Withdrawal{ID: q.id, Message: displayed(why) + ": " + shown.Subject.Summary}
}

// askWithApproval uses Gatepost's own request, which the client has declared.
func (s *server) askWithApproval(ctx context.Context, q *question, shown *wire.Approval) {
	var answer *wire.Answer
	if _, err := s.conn.Call(ctx, wire.MethodApproval, shown, &answer); err != nil {
		s.approvals.end(q, wire.Answer{}, fmt.Errorf("the editor could not ask: %w", err))
	} else if answer != nil {
		if err := s.approvals.settle(q, *answer); err != nil && !errors.Is(err, errOver) {
			s.warn("The approval is still pending: " + err.Error())
		}
	}
}

// askWithMessage uses the one prompt that every LSP client has.
func (s *server) askWithMessage(ctx context.Context, q *question) {
	approval := s.withPreview(q)
	choices := slices.DeleteFunc(slices.Clone(approval.Choices), func(c wire.Choice) bool { return c.Note || c.Confirm != "" })
	prompt := &protocol.ShowMessageRequestParams{Type: protocol.MessageTypeWarning, Message: plainMessage(approval)}
	for _, c := range choices {
		prompt.Actions = append(prompt.Actions, protocol.MessageActionItem{Title: c.Label})
	}
	var picked *protocol.MessageActionItem
	err := protocol.Call(ctx, s.conn, protocol.MethodWindowShowMessageRequest, prompt, &picked)
	if err == nil && picked != nil {
		if i := slices.Index(prompt.Actions, *picked); i >= 0 {
			err = s.approvals.settle(q, wire.Answer{Choice: choices[i].ID})
		} else {
			err = errors.New("its answer is none of the actions")
		}
	}
	if err != nil {
		s.approvals.end(q, wire.Answer{}, fmt.Errorf("the editor could not ask: %w", err))
	}
}

// withPreview waits a moment for an approval's preview, since a plain prompt cannot be updated.
func (s *server) withPreview(q *question) *wire.Approval {
	patience := time.After(previewPatience)
	for {
		approval := s.approvals.current(q)
		if approval.Preview == nil || !approval.Preview.Pending {
			return approval
		}
		select {
		case <-q.updated:
		case <-patience:
			return s.approvals.current(q)
		}
	}
}

// plainMessage holds the whole subject, since such a client has no other way to show it.
func plainMessage(a *wire.Approval) string {
	parts := slices.Concat([]string{a.Title + ": " + a.Subject.Full, a.Reason}, a.Warnings)
	if a.Preview != nil && !a.Preview.Pending && a.Preview.Summary != "" {
		parts = append(parts, a.Preview.Summary)
	}
	if a.Purpose != "" {
		parts = append(parts, a.Purpose)
	}
	// Editors merge notifications that read alike.
	parts = append(parts, fmt.Sprintf("#%d", a.Number))
	return display.Visible(strings.Join(parts, " — "))
}
