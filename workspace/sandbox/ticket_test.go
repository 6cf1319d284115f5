package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gatepost/workspace/file"
)

func TestTicketIsFoundOnlyAsIssued(t *testing.T) {
	dirs := file.DefaultDirs(t.TempDir())
	t.Setenv("GATEPOST_HOME", dirs.State)
	ticket := Ticket{Dirs: dirs, Scope: Code, Trees: []string{"/project"}}
	id, err := ticket.issue("make")
	if err != nil || len(id) != idLength {
		t.Fatal(id, err)
	}
	got, err := LoadTicket(id)
	if err != nil || got.Scope != Code {
		t.Fatalf("got %+v, %v", got, err)
	}
	if path, _ := ticket.issue("HOME=/tmp make"); path != got.File {
		t.Errorf("a line that moves the home names its ticket as %q", path)
	}

	stored, _ := os.ReadFile(got.File)
	if err := os.WriteFile(got.File, []byte(strings.Replace(string(stored), "/project", "/", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := LoadTicket(id); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a changed ticket gives %v", err)
	}
	if _, err := ticket.issue("make"); err != nil || !holdsTicket(got.File) {
		t.Errorf("issuing it again does not repair it: %v", err)
	}

	old := time.Now().Add(-2 * ticketLife)
	if err := os.Chtimes(got.File, old, old); err != nil {
		t.Fatal(err)
	}
	PruneTickets(dirs)
	if exists(filepath.Join(ticketDir(dirs.State), id)) {
		t.Error("an old ticket was kept")
	}
}
