package socket

import (
	"testing"

	"gatepost/rpc/gate"
)

// A hook looks for the mark that a window of an earlier release may have made.
func TestSessionMarkKeepsItsName(t *testing.T) {
	if got := sessionMark(&gate.Caller{Agent: "claude", Session: "abc"}); got != "session-3kq3te6ww6ny3" {
		t.Errorf("got %s", got)
	}
}
