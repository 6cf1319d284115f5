package server

import (
	"context"
	"slices"
	"time"

	"gatepost/policy"
	"gatepost/rpc/control"
	"gatepost/rpc/gate"
	"gatepost/rpc/wire"
	"gatepost/workspace/undo"
)

// historyCheck is how often to look for an undo from the command line.
const historyCheck = time.Second

func (s *server) listChanges(ctx context.Context, p *wire.ChangeSelector) (wire.Changes, error) {
	return s.control.Changes(ctx, control.Viewer{}, p)
}

func (s *server) changeDiff(ctx context.Context, p *wire.ChangeSelector) (wire.ChangeDiff, error) {
	return s.control.ChangeDiff(ctx, control.Viewer{}, p)
}

func (s *server) undo(ctx context.Context, p *wire.UndoRequest) (wire.UndoResult, error) {
	return s.control.Undo(context.WithoutCancel(ctx), control.Viewer{}, p, undo.Undo)
}

func (s *server) redo(ctx context.Context, p *wire.UndoRequest) (wire.UndoResult, error) {
	return s.control.Undo(context.WithoutCancel(ctx), control.Viewer{}, p, undo.Redo)
}

func (s *server) markReviewed(ctx context.Context, p *wire.ChangeSelector) (any, error) {
	return nil, s.control.MarkReviewed(ctx, control.Viewer{}, p)
}

// finished ends a call that authorize allowed.
func (s *server) finished(ctx context.Context, call *policy.Call) (any, error) {
	if err := call.Validate(); err != nil {
		return nil, invalidParams(err.Error())
	}
	_, err := s.gate.Report(ctx, &gate.Event{
		Caller: gate.Caller{Agent: call.Agent, Session: call.Session, Turn: call.Turn, Cwd: call.Cwd},
		Kind:   gate.ToolEnd, Calls: []policy.Call{*call},
	})
	return nil, err
}

// reportChanges tells a client that knows Gatepost's methods when the timeline is out of date.
func (s *server) reportChanges() {
	if s.client == nil {
		return
	}
	tick := time.NewTicker(historyCheck)
	defer tick.Stop()
	shown := s.control.HistoryStamp()
	for s.ctx.Err() == nil {
		due := false
		select {
		case <-s.historyChanged:
			due = true
		case <-tick.C:
		case <-s.ctx.Done():
			return
		}
		s.guard(func() {
			now := s.control.HistoryStamp()
			if due || !slices.Equal(now, shown) {
				shown = now
				s.notify(wire.MethodDidChangeChanges, none{})
			}
		})
		s.pause(statusGap)
	}
}
