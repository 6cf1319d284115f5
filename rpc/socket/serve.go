package socket

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"gatepost/rpc/gate"
)

// transferTime bounds how long a hook may take to send or to read a frame.
const transferTime = 10 * time.Second

// serve makes one exchange.
func (w *Window) serve(ctx context.Context, conn *net.UnixConn) {
	defer conn.Close()
	if !sameUser(conn) {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	_ = conn.SetReadDeadline(time.Now().Add(transferTime))
	defer context.AfterFunc(ctx, func() { _ = conn.CloseRead() })()

	method, body, err := readFrame(bufio.NewReader(conn))
	var result any
	if err == nil {
		// A window that was frozen finds the calls of hooks that have gone on without it.
		if _, gone := conn.Write(nil); gone != nil {
			return
		}
		stop := startHeartbeats(conn, cancel)
		result, err = w.dispatch(ctx, method, body)
		stop()
	}
	word := replyOK
	if errors.Is(err, errVersion) {
		word, result = replyVersion, ""
	} else if err != nil {
		word, result = replyError, err.Error()
	}
	_ = conn.SetWriteDeadline(time.Now().Add(transferTime))
	_, _ = conn.Write(encodeFrame(word, result)) // a hook that has gone needs no answer
}

// sameUser reports whether the other end of conn belongs to this user.
func sameUser(conn *net.UnixConn) bool {
	raw, err := conn.SyscallConn()
	if err != nil {
		return false
	}
	var peerErr error
	err = raw.Control(func(fd uintptr) { peerErr = checkPeer(fd) })
	return err == nil && peerErr == nil
}

// startHeartbeats sends heartbeats until stop is called, and calls gone when one cannot be sent.
func startHeartbeats(conn *net.UnixConn, gone func()) (stop func()) {
	var mu sync.Mutex
	var timer *time.Timer
	stopped := false
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(heartbeatEvery, func() {
		mu.Lock()
		defer mu.Unlock()
		if stopped {
			return
		}
		_ = conn.SetWriteDeadline(time.Now().Add(transferTime))
		if _, err := conn.Write([]byte{heartbeat}); err != nil {
			gone()
			return
		}
		timer.Reset(heartbeatEvery)
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		stopped = true
		timer.Stop()
	}
}

// dispatch is the whole list of what an agent may do.
func (w *Window) dispatch(ctx context.Context, method string, body []byte) (result any, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = errors.New("a fault in the editor's Gatepost kept it from answering; try again")
		}
	}()
	switch method {
	case methodAuthorize:
		var req gate.Request
		if err := decode(body, &req); err != nil {
			return nil, err
		}
		w.markSession(&req.Caller)
		return w.handler.Authorize(ctx, &req), nil
	case methodPropose:
		var proposal gate.Proposal
		if err := decode(body, &proposal); err != nil {
			return nil, err
		}
		return w.handler.Propose(ctx, &proposal), nil
	case methodReport:
		var event gate.Event
		if err := decode(body, &event); err != nil {
			return nil, err
		}
		if event.Kind == gate.SessionEnd {
			os.Remove(w.path(sessionMark(&event.Caller)))
		} else {
			w.markSession(&event.Caller)
		}
		return w.handler.Report(ctx, &event)
	}
	return nil, fmt.Errorf("%.40q is not a method that agents may use", method)
}

// markSession ties the caller's session to this window. Without the mark, the session
// would only follow the focus.
func (w *Window) markSession(caller *gate.Caller) {
	if caller.Session == "" {
		return
	}
	if mark := sessionMark(caller); !w.has(mark) {
		_ = os.WriteFile(w.path(mark), nil, 0o600)
	}
}
