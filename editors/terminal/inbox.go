package terminal

import (
	"context"
	"slices"
	"time"

	"go.lsp.dev/jsonrpc2"

	"gatepost/rpc/wire"
)

// inbox is the state on screen, and Bubble Tea's model. Other goroutines change
// it only through post.
type inbox struct {
	ctx    context.Context
	conn   jsonrpc2.Conn
	events chan event
	quiet  bool // never ring the bell

	status   wire.Status
	pending  []*wire.Approval
	selected int // an index into pending
	page     page
	scroll   int    // the rows of the page that are above the pane
	dialog   dialog // takes the keys while it is open
	notice   string

	width, height int // of the pane, in cells
	pageSize      int // the rows of the page at the last drawing
	pageCache     pageCache

	armedAt time.Time // no key answers anything before then
	presses int       // how many keys have been pressed

	ring          bool // a call has arrived since the last update
	quit          bool
	serverStopped bool
}

func (in *inbox) current() *wire.Approval {
	if len(in.pending) == 0 {
		return nil
	}
	return in.pending[in.selected]
}

func (in *inbox) index(id string) int {
	return slices.IndexFunc(in.pending, func(a *wire.Approval) bool { return a.ID == id })
}

func (in *inbox) add(approval *wire.Approval) {
	in.pending = append(in.pending, approval)
	in.ring = true
	if len(in.pending) == 1 {
		in.notice = ""
		in.selectApproval(0)
		in.disarm()
	}
}

func (in *inbox) withdraw(w *wire.Withdrawal) {
	i := in.index(w.ID)
	if i < 0 {
		return
	}
	if !w.Answered {
		in.notice = w.Message
	}
	in.pending = slices.Delete(in.pending, i, i+1)
	switch {
	case i < in.selected:
		in.selected--
	case i == in.selected:
		if in.dialog != nil && in.dialog.approvalID() == w.ID {
			in.dialog = nil
		}
		in.selectApproval(i)
		in.disarm()
	}
}

func (in *inbox) updatePreview(update *wire.PreviewUpdate) {
	if i := in.index(update.ID); i >= 0 {
		changed := *in.pending[i]
		changed.Preview = update.Preview
		in.pending[i] = &changed
	}
}

// selectApproval shows the start of the pending approval that is nearest to index i.
func (in *inbox) selectApproval(i int) {
	in.selected = max(0, min(i, len(in.pending)-1))
	in.page = overviewPage
	in.scroll = 0
}

// togglePage shows a page, or the overview if that page is already shown.
func (in *inbox) togglePage(to page) {
	if in.page == to {
		to = overviewPage
	}
	in.page = to
	in.scroll = 0
}

func (in *inbox) open(d dialog) {
	in.dialog = d
	in.disarm()
}
