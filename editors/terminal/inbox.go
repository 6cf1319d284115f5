package terminal

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"go.lsp.dev/jsonrpc2"

	"gatepost/rpc/wire"
)

// inbox is the state on screen, and Bubble Tea's model. Other goroutines change
// it only through post.
type inbox struct {
	ctx    context.Context
	conn   jsonrpc2.Conn
	events chan event
	opts   Options

	status   wire.Status
	pending  []*wire.Approval
	selected int // an index into pending
	page     page
	scroll   int      // the rows of the page that are above the pane
	dialogs  []dialog // the last one takes the keys
	notice   string

	width, height int // of the pane, in cells
	pageSize      int // the rows of the page at the last drawing
	pageCache     pageCache

	armedAt time.Time // no key answers anything before then
	// replaced is set while the selected approval stands where the user was reading
	// another, which went unanswered. No key answers it until they acknowledge that.
	replaced bool
	lostAt   time.Time // when the selected approval last went unanswered
	presses  int       // how many keys have been pressed

	commands      []tea.Cmd // for Bubble Tea to run after this update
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
	if !in.opts.Quiet {
		in.commands = append(in.commands, tea.Raw(bell))
	}
	if len(in.pending) == 1 {
		in.selectApproval(0)
		in.replaced = time.Since(in.lostAt) < replacementTime
		if !in.replaced {
			in.notice = ""
		}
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
	in.dialogs = slices.DeleteFunc(in.dialogs, func(d dialog) bool { return d.approvalID() == w.ID })
	switch {
	case i < in.selected:
		in.selected--
	case i == in.selected:
		in.selectApproval(i)
		if !w.Answered {
			in.replaced, in.lostAt = true, time.Now()
		}
	}
}

// update changes a pending approval. If it is on screen, the user gets time to see how.
func (in *inbox) update(id string, change func(*wire.Approval)) {
	i := in.index(id)
	if i < 0 {
		return
	}
	changed := *in.pending[i] // pageCache tells approvals apart by their address
	change(&changed)
	in.pending[i] = &changed
	if i == in.selected {
		in.disarm()
	}
}

// selectApproval shows the start of the pending approval that is nearest to index i.
func (in *inbox) selectApproval(i int) {
	in.selected = max(0, min(i, len(in.pending)-1))
	in.page = overviewPage
	in.scroll = 0
	in.replaced = false
	in.disarm()
}

// togglePage shows a page, or the overview if that page is already shown.
func (in *inbox) togglePage(to page) {
	if in.page == to {
		to = overviewPage
	}
	in.page = to
	in.scroll = 0
}

// open puts a dialog on top, unless it is about an approval that is over.
func (in *inbox) open(d dialog) {
	if id := d.approvalID(); id == "" || in.index(id) >= 0 {
		in.dialogs = append(in.dialogs, d)
		in.scroll = 0
		in.disarm()
	}
}

func (in *inbox) close(d dialog) {
	in.dialogs = slices.DeleteFunc(in.dialogs, func(other dialog) bool { return other == d })
	in.scroll = 0
	in.disarm()
}

// topDialog returns nil if none is open.
func (in *inbox) topDialog() dialog {
	if len(in.dialogs) == 0 {
		return nil
	}
	return in.dialogs[len(in.dialogs)-1]
}
