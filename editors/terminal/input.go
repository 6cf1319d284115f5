package terminal

import (
	"slices"
	"time"

	"gatepost/rpc/wire"
)

// settleTime is how long a question must have been on screen, with no stray
// key, before a key can answer it. It keeps typing that was meant for another
// pane, or for the previous question, from approving anything.
const settleTime = 400 * time.Millisecond

// holdTime is how long a key must stay the last one to count as an answer,
// rather than as the first letter of a word.
const holdTime = 200 * time.Millisecond

// replacementTime is how long after an approval went unanswered the user may
// still take the next one for it.
const replacementTime = 3 * time.Second

// disarm keeps keys from answering for settleTime.
func (in *inbox) disarm() { in.armedAt = time.Now().Add(settleTime) }

func (in *inbox) armed() bool { return !time.Now().Before(in.armedAt) }

func (in *inbox) press(k key) {
	in.presses++
	switch d := in.topDialog(); {
	case k.name == keyInterrupt:
		in.quit = true
	case d != nil:
		in.notice = ""
		if d.press(in, k) {
			in.close(d)
		}
	case !in.navigate(k.name):
		in.pick(k.name)
	}
}

// scrollBy handles the keys that scroll, and reports whether name is one.
func (in *inbox) scrollBy(name string) bool {
	switch name {
	case keyDown:
		in.scroll++
	case keyUp:
		in.scroll--
	case keyPageDown, keySpace:
		in.scroll += in.pageSize
	case keyPageUp:
		in.scroll -= in.pageSize
	default:
		return false
	}
	return true
}

// navigate handles the keys that answer nothing, and reports whether name is one.
func (in *inbox) navigate(name string) bool {
	switch name {
	case "j":
		in.selectApproval(in.selected + 1)
	case "k":
		in.selectApproval(in.selected - 1)
	case "e":
		in.togglePage(explanationPage)
	case "v":
		in.togglePage(subjectPage)
	case "d":
		in.togglePage(previewPage)
	case keyEscape:
		in.togglePage(overviewPage)
	case keyEnter:
		in.replaced = false
		in.disarm()
	case "c":
		in.showChanges()
	case ":":
		in.open(in.mainMenu())
	case "q":
		in.quit = len(in.pending) == 0
		if !in.quit {
			in.open(&question{text: "Quit? What is waiting goes to its agent's own prompt, or is denied if it has none.", yes: func() { in.quit = true }})
		}
	default:
		if !in.scrollBy(name) {
			return false
		}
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
	if approval == nil || in.replaced {
		return
	}
	if name == "m" && approval.Amend != nil && in.armed() {
		// Typing that starts with this letter must not end up in a command.
		in.unlessTyping(func() { in.amend(approval) })
		return
	}
	i := slices.IndexFunc(approval.Choices, func(c wire.Choice) bool { return c.Key == name })
	if i < 0 || !in.armed() {
		in.disarm()
		return
	}
	choice := approval.Choices[i]
	send := func(note string) {
		in.answer(approval, choice.Label, wire.Answer{Choice: choice.ID, Note: note, Confirmed: choice.Confirm != ""})
	}
	switch {
	case choice.Note:
		in.open(&lineEditor{approval: approval.ID, title: "Note for the agent", verb: "send", limit: wire.MaxNote, send: send})
	case choice.Confirm != "":
		in.open(&question{approval: approval.ID, text: choice.Confirm, yes: func() { send("") }})
	default:
		in.unlessTyping(func() { send("") })
	}
}

// answer settles an approval, and then says so under a label.
func (in *inbox) answer(approval *wire.Approval, label string, answer wire.Answer) {
	in.disarm()
	answer.ID = approval.ID
	request(in, wire.MethodAnswer, answer, func(any) { in.notice = label + ": " + approval.Subject.Summary })
}

// unlessTyping runs answer unless another key follows at once.
func (in *inbox) unlessTyping(answer func()) {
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
