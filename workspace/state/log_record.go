package state

import (
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// LogVersion is the format version of a Record.
const LogVersion = 1

// MaxRecord is the size limit of one line of the log, in bytes.
const MaxRecord = 4 << 10

// The events of a Record.
const (
	EventDecided     = "decision"
	EventAsked       = "asked"      // an approval began; an EventDecided record with its id ends it
	EventSuperseded  = "superseded" // an approval gave way to a newer one
	EventGranted     = "grant"
	EventRevoked     = "revoke"
	EventRuleSaved   = "rule-saved"
	EventRuleRemoved = "rule-removed"
	EventModeSet     = "mode"
	EventDirectory   = "directory"
	EventRetry       = "retry"
	EventServerTrust = "mcp-trust"
	EventSettings    = "settings" // a change to the user's settings file
)

// The statuses that a reader gives to EventAsked and EventGranted records.
const (
	Pending   = "pending"
	Answered  = "answered"
	Cancelled = "cancelled" // the process that asked ended first
	Active    = "active"
	Inactive  = "inactive"
)

// Record is one line of the log. Its texts must be redacted already.
type Record struct {
	Version  int       `json:"v"`
	Time     time.Time `json:"time"`
	Event    string    `json:"event"`
	Agent    string    `json:"agent,omitempty"`
	Session  string    `json:"session,omitempty"` // the agent's own id
	Key      string    `json:"key,omitempty"`     // Gatepost's id for the session
	Root     string    `json:"root,omitempty"`
	Cwd      string    `json:"cwd,omitempty"`
	Tool     string    `json:"tool,omitempty"`
	Subject  string    `json:"subject,omitempty"`
	Shell    string    `json:"shell,omitempty"` // for a command that is not for a POSIX shell
	Decision string    `json:"decision,omitempty"`
	Risk     string    `json:"risk,omitempty"`
	Rule     string    `json:"rule,omitempty"`
	Mode     string    `json:"mode,omitempty"`
	By       string    `json:"by,omitempty"` // who or what decided
	Reason   string    `json:"reason,omitempty"`
	// ID names the approval or the grant that the record is about.
	ID string `json:"id,omitempty"`
	// Fingerprint identifies the action, and Authority the user's words that a reviewer saw.
	Fingerprint string `json:"fingerprint,omitempty"`
	Authority   string `json:"authority,omitempty"`
	// Owner is the process with which the approval or grant ends.
	Owner  Process `json:"owner,omitzero"`
	Cut    bool    `json:"cut,omitzero"` // a text was shortened to fit MaxRecord
	Status string  `json:"status,omitempty"`
}

// recordStart begins every line, and occurs nowhere else.
const recordStart = `{"v":`

// line encodes r within MaxRecord, shortening its longest texts as needed.
// It avoids reflection, whose first use would cost a hook more than its verdict.
func (r *Record) line() []byte {
	owner := ""
	if r.Owner != (Process{}) {
		owner = r.Owner.String()
	}
	fields := [...]struct{ name, text string }{
		{"event", r.Event}, {"agent", r.Agent}, {"session", r.Session}, {"key", r.Key}, {"root", r.Root},
		{"cwd", r.Cwd}, {"tool", r.Tool}, {"subject", r.Subject}, {"shell", r.Shell}, {"decision", r.Decision}, {"risk", r.Risk},
		{"rule", r.Rule}, {"mode", r.Mode}, {"by", r.By}, {"reason", r.Reason}, {"id", r.ID},
		{"fingerprint", r.Fingerprint}, {"authority", r.Authority}, {"owner", owner},
	}
	line := make([]byte, 0, 768)
	for limit := MaxRecord; ; limit = limit * 3 / 4 {
		line = strconv.AppendInt(append(line[:0], recordStart...), LogVersion, 10)
		line = append(line, `,"time":"`...)
		line = r.Time.UTC().AppendFormat(line, time.RFC3339Nano)
		line = append(line, '"')
		cut := false
		for _, field := range fields {
			if len(field.text) > limit {
				field.text = strings.ToValidUTF8(field.text[:limit], "") + "…"
				cut = true
			}
			if field.text != "" {
				line = append(line, `,"`+field.name+`":`...)
				line, _ = jsontext.AppendQuote(line, field.text) // invalid UTF-8 becomes U+FFFD
			}
		}
		if cut {
			line = append(line, `,"cut":true`...)
		}
		line = append(line, "}\n"...)
		if len(line) <= MaxRecord {
			return line
		}
	}
}
