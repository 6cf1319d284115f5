package terminal

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"gatepost/rpc/wire"
)

const bell = "\a"

// event is a change to the inbox that another goroutine has posted.
type event func()

// serverStoppedMsg reports the end of the connection.
type serverStoppedMsg struct{}

// armedMsg redraws the choices once they can be picked.
type armedMsg struct{}

// post has Update run e. Events run in the order of their posting.
func (in *inbox) post(e event) {
	select {
	case in.events <- e:
	case <-in.ctx.Done():
	}
}

// nextEvent is the command that waits for a posted event.
func (in *inbox) nextEvent() tea.Msg {
	select {
	case e := <-in.events:
		return e
	case <-in.conn.Done():
		return serverStoppedMsg{}
	case <-in.ctx.Done():
		return nil
	}
}

// Init implements tea.Model.
func (in *inbox) Init() tea.Cmd { return in.nextEvent }

// Update implements tea.Model.
func (in *inbox) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	armedAt := in.armedAt
	switch msg := msg.(type) {
	case event:
		msg()
		in.commands = append(in.commands, in.nextEvent)
	case editorDoneMsg:
		msg()
	case serverStoppedMsg:
		in.serverStopped = true
	case tea.KeyPressMsg:
		in.press(typedKey(msg))
	case tea.PasteMsg:
		in.press(pastedKey(msg))
	case tea.FocusMsg:
		_ = in.conn.Notify(in.ctx, wire.MethodDidFocus, nil) // nextEvent notices a lost server
		in.disarm()
	case tea.BlurMsg:
		_ = in.conn.Notify(in.ctx, wire.MethodDidBlur, nil)
	case tea.WindowSizeMsg:
		in.width, in.height = msg.Width, msg.Height
	}
	if in.quit || in.serverStopped {
		return in, tea.Quit
	}
	commands := in.commands
	in.commands = nil
	if !in.armedAt.Equal(armedAt) {
		commands = append(commands, tea.Tick(time.Until(in.armedAt), func(time.Time) tea.Msg { return armedMsg{} }))
	}
	return in, tea.Batch(commands...)
}

// View implements tea.Model.
func (in *inbox) View() tea.View {
	view := tea.View{AltScreen: true, ReportFocus: true}
	if in.width > 0 {
		view.Content = in.draw(in.width, in.height)
	}
	return view
}
