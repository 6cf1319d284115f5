package server

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"gatepost/rpc/wire"
	"gatepost/workspace/display"
)

// requestFailed is LSP's code for a request that was understood but not done.
const requestFailed jsonrpc2.Code = -32803

// method serves one kind of message.
type method func(ctx context.Context, params []byte) (any, error)

// requests run concurrently.
func (s *server) requests() map[string]method {
	return map[string]method{
		protocol.MethodShutdown:   asRequest(s.shutdown),
		wire.MethodEvaluate:       asRequest(s.evaluate),
		wire.MethodAuthorize:      asRequest(s.authorize),
		wire.MethodFinished:       asRequest(s.finished),
		wire.MethodChanges:        asRequest(s.listChanges),
		wire.MethodChangeDiff:     asRequest(s.changeDiff),
		wire.MethodUndo:           asRequest(s.undo),
		wire.MethodRedo:           asRequest(s.redo),
		wire.MethodMarkReviewed:   asRequest(s.markReviewed),
		wire.MethodPending:        asRequest(s.approvals.list),
		wire.MethodAnswer:         asRequest(s.approvals.answer),
		wire.MethodStatus:         asRequest(s.status),
		wire.MethodSessions:       asRequest(s.sessions),
		wire.MethodSetMode:        asRequest(s.setMode),
		wire.MethodGrants:         asRequest(s.grants),
		wire.MethodRevoke:         asRequest(s.revoke),
		wire.MethodRules:          asRequest(s.rules),
		wire.MethodRemoveRule:     asRequest(s.removeRule),
		wire.MethodLog:            asRequest(s.log),
		wire.MethodRetry:          asRequest(s.retry),
		wire.MethodSetTrust:       asRequest(s.setTrust),
		wire.MethodReviewTrust:    asRequest(s.reviewTrust),
		wire.MethodReviewSettings: asRequest(s.reviewSettings),
		wire.MethodPresets:        asRequest(s.presets),
		wire.MethodSetPresets:     asRequest(s.setPresets),
		wire.MethodAgents:         asRequest(s.agents),
		wire.MethodConnect:        asRequest(s.connect),
		wire.MethodDisconnect:     asRequest(s.disconnect),
		wire.MethodSettingsFile:   asRequest(s.settingsFile),
		wire.MethodSample:         asRequest(s.sample),
		wire.MethodInstructions:   asRequest(s.instructions),
		wire.MethodResources:      asRequest(s.resources),
		wire.MethodExpand:         asRequest(s.expand),
		wire.MethodInForce:        asRequest(s.inForce),
	}
}

// notifications run in order on the read loop, so none may wait for the client.
func (s *server) notifications() map[string]method {
	return map[string]method{
		protocol.MethodWorkspaceDidChangeWorkspaceFolders: asNotification(s.didChangeFolders),
		protocol.MethodTextDocumentDidOpen:                asNotification(s.didOpen),
		protocol.MethodTextDocumentDidChange:              asNotification(s.didChange),
		protocol.MethodTextDocumentDidClose:               asNotification(s.didClose),
		wire.MethodDidChangeTrust:                         asNotification(s.didChangeTrust),
		wire.MethodDidChangeUnsaved:                       asNotification(s.didChangeUnsaved),
		wire.MethodDidFocus:                               asNotification(s.didFocus),
		wire.MethodDidBlur:                                asNotification(s.didBlur),
		wire.MethodDidChangePresence:                      asNotification(s.didChangePresence),
	}
}

// none stands for the parameters of a method that takes none.
type none struct{}

// asRequest makes a method of a function with typed parameters and result.
func asRequest[P, R any](serve func(context.Context, *P) (R, error)) method {
	return func(ctx context.Context, raw []byte) (any, error) {
		params := new(P)
		if err := decode(raw, params); err != nil {
			return nil, invalidParams(describe(err))
		}
		return serve(ctx, params)
	}
}

// decode takes an empty list for an empty object, since Lua cannot tell them apart.
func decode(raw []byte, into any) error {
	if len(raw) == 0 || string(raw) == "[]" {
		return nil
	}
	return json.Unmarshal(raw, into)
}

// orEmpty is an object within parameters that may likewise come as an empty list.
type orEmpty[T any] struct{ value T }

func (o *orEmpty[T]) UnmarshalJSON(raw []byte) error { return decode(raw, &o.value) }

// asNotification is asRequest for a function without a result.
func asNotification[P any](take func(*P) error) method {
	return asRequest(func(_ context.Context, params *P) (any, error) { return nil, take(params) })
}

// describe names what is wrong with parameters, without quoting their values.
func describe(err error) string {
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		if wrong.JSONPointer == "" {
			return "the parameters are not an object of the expected shape"
		}
		return fmt.Sprintf("%q has the wrong type", strings.ReplaceAll(string(wrong.JSONPointer[1:]), "/", "."))
	}
	return "the parameters are not strict JSON: " + err.Error()
}

func invalidParams(message string) error {
	return jsonrpc2.NewError(jsonrpc2.InvalidParams, display.Visible(message))
}

// handler keeps the connection alive through whatever a message does.
func (s *server) handler() jsonrpc2.Handler {
	requests, notifications := s.requests(), s.notifications()
	cancellable := protocol.CancelHandler(func(ctx context.Context, req *jsonrpc2.Request) (any, error) {
		if req.IsCall() {
			return s.handleCall(ctx, req, requests[req.Method()])
		}
		s.handleNotification(ctx, req, notifications[req.Method()])
		return nil, nil
	})
	return func(ctx context.Context, req *jsonrpc2.Request) (any, error) {
		if req.IsCall() {
			return cancellable(ctx, req)
		}
		_, _ = cancellable(jsonrpc2.DetachContext(ctx), req) // an error would end the connection
		return nil, nil
	}
}

func (s *server) handleCall(ctx context.Context, req *jsonrpc2.Request, serve method) (any, error) {
	// Every call must release the read loop exactly once; initialize does so
	// last, so that what follows it finds the server ready.
	if s.phase == starting && req.Method() == protocol.MethodInitialize {
		defer jsonrpc2.Async(ctx)
		return run(ctx, asRequest(s.initialize), req.Params())
	}
	err := s.admit(req.Method())
	jsonrpc2.Async(ctx)
	if err != nil {
		return nil, err
	}
	if serve == nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "%.80q is not a method of Gatepost", req.Method())
	}
	result, err := run(ctx, serve, req.Params())
	if ctx.Err() != nil {
		return nil, protocol.ErrRequestCancelled
	}
	return result, err
}

func (s *server) handleNotification(ctx context.Context, req *jsonrpc2.Request, take method) {
	if req.Method() == protocol.MethodExit {
		s.exit()
	} else if s.admit(req.Method()) == nil && take != nil {
		if _, err := run(ctx, take, req.Params()); err != nil {
			s.warn(req.Method() + ": " + err.Error())
		}
	}
}

// run serves a message, and gives each failure a JSON-RPC code.
func run(ctx context.Context, serve method, params []byte) (result any, err error) {
	defer func() {
		if r := recover(); r != nil {
			result, err = nil, jsonrpc2.NewError(jsonrpc2.InternalError, fault(r))
		}
	}()
	result, err = serve(ctx, params)
	if _, coded := errors.AsType[*jsonrpc2.Error](err); err != nil && !coded {
		return nil, jsonrpc2.NewError(requestFailed, displayed(err.Error()))
	}
	return result, err
}

// codec is the default one, except that it replaces invalid UTF-8 in what it
// sends, such as a file's name, instead of failing.
type codec struct{ jsonrpc2.JSONCodec }

func (codec) Marshal(v any) ([]byte, error) { return json.Marshal(v, jsontext.AllowInvalidUTF8(true)) }
