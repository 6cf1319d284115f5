//go:build unix

package trials

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"
)

// starved runs a hook that gets a fortieth of a processor, as it would among many busy programs.
func (w worker) starved(u toolUse) string {
	var out strings.Builder
	cmd := w.Command(w.binary, "hook", "codex")
	cmd.Stdin, cmd.Stdout = strings.NewReader(w.payload("PreToolUse", u)), &out
	must(w.t, cmd.Start())
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for {
		_ = cmd.Process.Signal(syscall.SIGSTOP)
		time.Sleep(39 * time.Millisecond)
		_ = cmd.Process.Signal(syscall.SIGCONT)
		select {
		case <-done:
			return out.String()
		case <-time.After(time.Millisecond):
		}
	}
}

func TestACallThatRunsOutOfTimeAsks(t *testing.T) {
	if !long() {
		t.Skip("it depends on how the machine schedules it")
	}
	w := undoSite(t, "")
	for i := range 20_000 {
		w.Write(fmt.Sprintf("data/%d.png", i), "")
	}
	u := command("chmod 644 data/*.png")
	if answer := w.starved(u); !strings.Contains(answer, "the machine is busy") || !strings.Contains(answer, "gatepost approve") {
		t.Fatal(answer)
	}
	w.gatepost(0, "chmod 644 data/*.png", "log")
	w.gatepost(0, "", "approve", "--yes")
	if answer := w.starved(command("chmod 644 data/*.png")); strings.Contains(answer, "deny") {
		t.Error(answer)
	}
}
