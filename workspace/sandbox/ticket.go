package sandbox

import (
	"encoding/base64"
	"fmt"

	"github.com/go-json-experiment/json"

	"gatepost/workspace"
	"gatepost/workspace/settings"
)

const ticketVersion = 1

// Ticket carries what the gate knew to the process that runs the command.
type Ticket struct {
	Version     int               `json:"version"`
	Roots       []string          `json:"roots,omitempty"`
	Dir         string            `json:"dir,omitempty"`
	Directories []string          `json:"directories,omitempty"`
	Trusted     *bool             `json:"trusted,omitzero"`
	Sandbox     *settings.Sandbox `json:"sandbox,omitzero"`
	ReportDir   bool              `json:"reportDir,omitzero"`
	Original    string            `json:"original,omitempty"` // the call's command, if it is not the line that runs
	Identity    *Identity         `json:"identity,omitzero"`
}

// Identity is a fingerprint, with what else it was made from.
type Identity struct {
	Digest      string `json:"digest"`
	Tool        string `json:"tool"`
	Shell       string `json:"shell,omitempty"`
	Environment string `json:"environment,omitempty"`
	Path        string `json:"path"`
}

// NewTicket returns the ticket for a command that was judged in a view and runs in dir.
func NewTicket(view *workspace.View, dir string) Ticket {
	t := Ticket{Roots: view.Roots, Dir: dir, Trusted: &view.Trusted, Sandbox: &view.Settings.Sandbox}
	if len(t.Roots) == 0 {
		t.Roots = []string{view.Root}
	}
	return t
}

// ParseTicket reads the argument of --ticket. An empty one is the zero Ticket.
func ParseTicket(text string) (t Ticket, err error) {
	if text == "" {
		return t, nil
	}
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err == nil {
		err = json.Unmarshal(data, &t, json.RejectUnknownMembers(true))
	}
	if err == nil && t.Version != ticketVersion {
		err = fmt.Errorf("its format is %d, not %d", t.Version, ticketVersion)
	}
	if err != nil {
		return t, fmt.Errorf("--ticket is damaged or from another version of Gatepost; restart the editor: %w", err)
	}
	return t, nil
}
