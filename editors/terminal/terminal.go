// Package terminal is the inbox: an editor client for a terminal pane. Like
// the other clients it only presents what the server sends.
package terminal

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"
)

const (
	// The alternate screen without cursor or line wrap, with marked pastes and focus reports.
	enterScreen = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h\x1b[?1004h"
	leaveScreen = "\x1b[?1004l\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l"
	bell        = "\a"
)

// Options say what an inbox is connected to.
type Options struct {
	// Server is the standard input and output of `gatepost serve`.
	Server io.ReadWriteCloser
	// Roots are the absolute paths of the project folders.
	Roots []string
	// In and Out are the terminal.
	In, Out *os.File
	// Quiet leaves out the bell.
	Quiet bool
}

// Run shows the inbox until the user quits, and restores the terminal.
func Run(ctx context.Context, opts Options) error {
	if !term.IsTerminal(int(opts.In.Fd())) || !term.IsTerminal(int(opts.Out.Fd())) {
		return errors.New("the inbox needs a terminal: run it in a window or tmux pane of its own")
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	in := &inbox{ctx: ctx, events: make(chan func(), 256)}
	if err := in.connect(opts.Server, opts.Roots); err != nil {
		return err
	}
	saved, err := term.MakeRaw(int(opts.In.Fd()))
	if err != nil {
		return err
	}
	defer term.Restore(int(opts.In.Fd()), saved) //nolint:errcheck // the terminal may be gone
	_, _ = io.WriteString(opts.Out, enterScreen)
	defer io.WriteString(opts.Out, leaveScreen) //nolint:errcheck // as above

	go func() {
		readKeys(opts.In, func(k key) { in.post(func() { in.press(k) }) })
		stop()
	}()
	return in.loop(opts)
}

// loop runs every change to the inbox, and draws it whenever none is waiting.
func (in *inbox) loop(opts Options) error {
	resized := make(chan os.Signal, 1)
	notifyResize(resized)
	defer signal.Stop(resized)
	for !in.quit {
		var armed <-chan time.Time
		if len(in.events) == 0 {
			if err := in.show(opts); err != nil {
				return err
			}
		}
		if !in.armed() {
			armed = time.After(time.Until(in.armedAt))
		}
		select {
		case event := <-in.events:
			event()
		case <-resized:
		case <-armed:
		case <-in.ctx.Done():
			return nil
		case <-in.conn.Done():
			return errors.New("the server stopped, so waiting calls were denied; start the inbox again")
		}
	}
	return nil
}

func (in *inbox) show(opts Options) error {
	width, height, err := term.GetSize(int(opts.Out.Fd()))
	if err != nil || width == 0 {
		width, height = 80, 24
	}
	frame := in.draw(width, height)
	if in.ring && !opts.Quiet {
		frame += bell
	}
	in.ring = false
	_, err = io.WriteString(opts.Out, frame)
	return err
}
