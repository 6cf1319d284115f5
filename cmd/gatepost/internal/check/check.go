// Package check answers calls for a person or a script, and changes nothing.
package check

import (
	"bytes"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatepost/policy"
	"gatepost/policy/redact"
	"gatepost/workspace"
)

// Checker judges calls outside any session.
type Checker struct {
	Workspace *workspace.Workspace
	Engine    *policy.Engine
	// Cwd is the directory of a call that names none.
	Cwd     string
	Session policy.Session

	redactor *redact.Redactor
	built    time.Time
}

// Judge decides one call. The decision is not yet redacted.
func (c *Checker) Judge(call *policy.Call) policy.Decision {
	c.place(call)
	return c.Engine.Evaluate(call, &c.Session)
}

func (c *Checker) place(call *policy.Call) {
	if call.Cwd == "" {
		call.Cwd = c.Cwd
	}
}

// Redactor hides the secrets of the checked root. It is read again every second.
func (c *Checker) Redactor() *redact.Redactor {
	if time.Since(c.built) > time.Second {
		view := c.Workspace.At(c.Cwd)
		// An answer quotes only the call, and goes back to whoever wrote that.
		c.redactor, _ = c.Engine.Redactor(view, policy.SecretSearch{Known: true, Deadline: time.Now().Add(time.Second)})
		c.built = time.Now()
	}
	return c.redactor
}

// AppendJSON appends a decision as one redacted line.
func AppendJSON(line []byte, d policy.Decision, r *redact.Redactor) []byte {
	d = d.Redacted(r)
	buffer := bytes.NewBuffer(line)
	// Nothing in a decision can fail to encode, once invalid UTF-8 is allowed for.
	_ = json.MarshalWrite(buffer, &d, jsontext.AllowInvalidUTF8(true))
	return append(buffer.Bytes(), '\n')
}
