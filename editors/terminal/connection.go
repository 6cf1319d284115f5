package terminal

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"gatepost/rpc/wire"
	"gatepost/workspace/display"
)

func (in *inbox) connect(server io.ReadWriteCloser, roots []string) error {
	in.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(server))
	in.conn.Go(in.ctx, in.receive)
	var folders []protocol.WorkspaceFolder
	for _, root := range roots {
		folders = append(folders, protocol.WorkspaceFolder{URI: uri.File(root), Name: filepath.Base(root)})
	}
	_, err := in.conn.Call(in.ctx, protocol.MethodInitialize, map[string]any{
		"processId":             os.Getpid(),
		"workspaceFolders":      folders,
		"initializationOptions": wire.Options{AllProjects: len(roots) == 0},
		"capabilities": map[string]any{"experimental": map[string]any{
			"gatepost": wire.Capabilities{Approval: true, TrustPrompt: true},
		}},
	}, nil)
	if err != nil {
		return fmt.Errorf("starting the server: %w", err)
	}
	return in.conn.Notify(in.ctx, protocol.MethodInitialized, struct{}{})
}

// receive hands the server's messages to Update, in order. An approval gets
// null, which leaves it pending until gatepost/answer.
func (in *inbox) receive(_ context.Context, req *jsonrpc2.Request) (any, error) {
	switch req.Method() {
	case wire.MethodApproval:
		deliver(in, req, in.add)
	case wire.MethodDidWithdraw:
		deliver(in, req, in.withdraw)
	case wire.MethodDidPreview:
		deliver(in, req, func(u *wire.PreviewUpdate) { in.update(u.ID, func(a *wire.Approval) { a.Preview = u.Preview }) })
	case wire.MethodDidChangeWarnings:
		deliver(in, req, func(u *wire.WarningsUpdate) { in.update(u.ID, func(a *wire.Approval) { a.Warnings = u.Warnings }) })
	case wire.MethodDidChangeChanges:
		in.post(in.refreshChanges)
	case wire.MethodDidChangeStatus:
		deliver(in, req, func(status *wire.Status) { in.status = *status })
	case wire.MethodDidReload, protocol.MethodWindowShowMessage:
		deliver(in, req, func(notice *wire.Outcome) { in.notice = notice.Message })
	}
	return nil, nil
}

func deliver[P any](in *inbox, req *jsonrpc2.Request, use func(*P)) {
	params := new(P)
	if json.Unmarshal(req.Params(), params) == nil {
		in.post(func() { use(params) })
	}
}

// request calls the server in the background, and then has Update run use.
func request[R any](in *inbox, method string, params any, use func(R)) {
	go func() {
		var result R
		_, err := in.conn.Call(in.ctx, method, params, &result)
		in.post(func() {
			if err != nil {
				in.notice = display.Visible(err.Error())
			} else {
				use(result)
			}
		})
	}()
}

// change makes a request that returns an Outcome, confirming it if the server asks.
func (in *inbox) change(method string, params map[string]any) {
	request(in, method, params, func(outcome wire.Outcome) {
		in.notice = outcome.Message
		if outcome.Confirm != "" {
			details := func(width int) []string { return previewRows(outcome.Preview, width) }
			in.open(&question{text: outcome.Confirm, details: details, yes: func() {
				params["token"] = outcome.Token
				in.change(method, params)
			}})
		}
	})
}
