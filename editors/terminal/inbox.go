package terminal

import (
	"context"
	"slices"
	"time"

	"go.lsp.dev/jsonrpc2"

	"gatepost/rpc/wire"
)

// settleTime is how long a question must have been on screen, with no stray
// key, before a key can answer it. It keeps typing that was meant for another
// pane, or for the previous question, from approving anything.
const settleTime = 400 * time.Millisecond

// holdTime is how long a key must stay the last one to count as an answer,
// rather than as the first letter of a word.
const holdTime = 200 * time.Millisecond

// inbox is the state on screen. Only the loop touches it, except for post.
type inbox struct {
	ctx    context.Context
	conn   jsonrpc2.Conn
	events chan func()

	status   wire.Status
	pending  []*wire.Approval
	selected int
	page     page
	scroll   int
	pageSize int // the rows of the page at the last drawing
	layout   layout
	dialog   dialog // takes the keys while it is open
	notice   string
	armedAt  time.Time
	presses  int
	ring     bool
	quit     bool
}

func (in *inbox) post(event func()) {
	select {
	case in.events <- event:
	case <-in.ctx.Done():
	}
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

func (in *inbox) disarm() { in.armedAt = time.Now().Add(settleTime) }

func (in *inbox) armed() bool { return !time.Now().Before(in.armedAt) }

func (in *inbox) add(approval *wire.Approval) {
	in.pending, in.ring = append(in.pending, approval), true
	if len(in.pending) == 1 {
		in.notice = ""
		in.choose(0)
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
		if in.dialog != nil && in.dialog.about() == w.ID {
			in.dialog = nil
		}
		in.choose(i)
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

func (in *inbox) choose(i int) {
	in.selected, in.page, in.scroll = max(0, min(i, len(in.pending)-1)), overviewPage, 0
}

// turn shows a page, or the overview if that page is already shown.
func (in *inbox) turn(to page) {
	if in.page == to {
		to = overviewPage
	}
	in.page, in.scroll = to, 0
}

func (in *inbox) open(d dialog) {
	in.dialog = d
	in.disarm()
}

func (in *inbox) press(k key) {
	if k.name != keyFocus && k.name != keyBlur {
		in.presses++
	}
	switch {
	case k.name == keyFocus:
		_ = in.conn.Notify(in.ctx, wire.MethodDidFocus, nil) // the loop notices a lost server
	case k.name == keyBlur:
	case k.name == keyInterrupt:
		in.quit = true
	case in.dialog != nil:
		d := in.dialog
		if d.press(in, k) && in.dialog == d {
			in.dialog = nil
			in.disarm()
		}
	case !in.navigate(k.name):
		in.pick(k.name)
	}
}

// navigate handles the keys that answer nothing, and reports whether name is one.
func (in *inbox) navigate(name string) bool {
	switch name {
	case "j":
		in.choose(in.selected + 1)
	case "k":
		in.choose(in.selected - 1)
	case "e":
		in.turn(explanationPage)
	case "v":
		in.turn(subjectPage)
	case "d":
		in.turn(previewPage)
	case keyEscape:
		in.turn(overviewPage)
	case keyDown:
		in.scroll++
	case keyUp:
		in.scroll--
	case keyPageDown, " ":
		in.scroll += in.pageSize
	case keyPageUp:
		in.scroll -= in.pageSize
	case ":":
		in.open(in.mainMenu())
	case "q":
		in.quit = len(in.pending) == 0
		if !in.quit {
			in.open(&question{text: "Quit, and deny what is waiting?", yes: func() { in.quit = true }})
		}
	default:
		return false
	}
	// In a run of typing, these letters are as stray as the rest.
	if !in.armed() {
		in.disarm()
	}
	return true
}

// pick answers the selected approval with the choice that has the key.
func (in *inbox) pick(name string) {
	approval := in.current()
	if approval == nil {
		return
	}
	i := slices.IndexFunc(approval.Choices, func(c wire.Choice) bool { return c.Key == name })
	if i < 0 || !in.armed() {
		in.disarm()
		return
	}
	choice := approval.Choices[i]
	send := func(note string) {
		in.disarm()
		answer := wire.Answer{ID: approval.ID, Choice: choice.ID, Note: note, Confirmed: choice.Confirm != ""}
		request(in, wire.MethodAnswer, answer, func(any) { in.notice = choice.Label + ": " + approval.Subject.Summary })
	}
	switch {
	case choice.Note:
		in.open(&note{approval: approval.ID, send: send})
	case choice.Confirm != "":
		in.open(&question{approval: approval.ID, text: choice.Confirm, yes: func() { send("") }})
	default:
		in.hold(func() { send("") })
	}
}

// hold runs answer unless another key follows at once.
func (in *inbox) hold(answer func()) {
	in.disarm()
	presses := in.presses
	time.AfterFunc(holdTime, func() {
		in.post(func() {
			if in.presses == presses {
				answer()
			} else {
				in.notice = "That looked like typing, so nothing was answered. Press the key by itself."
			}
		})
	})
}
