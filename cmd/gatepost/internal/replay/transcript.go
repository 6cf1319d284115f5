package replay

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatepost/policy"
	"gatepost/rpc/hook"
)

// use is one tool call of the past.
type use struct {
	hook.ToolUse
	session, id string
	time        time.Time
	calls       []policy.Call // from the log, which has no ToolUse input
	escalated   bool          // it asked to leave the agent's sandbox
	workdir     string        // where it ran, if the agent was elsewhere
}

// transcript is a file of JSON lines, with what its earlier lines have said.
type transcript struct {
	path, session, cwd string
}

// lineHeader holds the fields that the agents' lines have in common.
type lineHeader struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Cwd       string    `json:"cwd"`
	SessionID string    `json:"sessionId"`
}

// newUse returns a call of the line with this header, in the transcript's
// folder and session unless the line names its own.
func (t *transcript) newUse(header lineHeader, id string, tool hook.ToolUse) use {
	tool.Cwd = cmp.Or(header.Cwd, t.cwd)
	return use{ToolUse: tool, session: cmp.Or(header.SessionID, t.session), id: id, time: header.Timestamp}
}

// uses returns the tool calls of one line, by the first reader that finds any.
// It fails if none does and one of them could not decode the line.
func (t *transcript) uses(readers []*reader, line []byte) ([]use, error) {
	if bytes.HasPrefix(line, []byte(`{"v":`)) {
		return logged(line)
	}
	inLine := func(mark string) bool { return bytes.Contains(line, []byte(mark)) }
	var failure error
	for _, r := range readers {
		if !slices.ContainsFunc(r.marks, inLine) {
			continue
		}
		uses, err := r.readLine(t, line)
		if err != nil {
			failure = err
		} else if len(uses) > 0 {
			return uses, nil
		}
	}
	return nil, failure
}

func decode(data []byte, into any) error {
	return json.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}
