package acp

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The methods that the proxy looks at.
const (
	methodInitialize = "initialize"
	methodNew        = "session/new"
	methodLoad       = "session/load"
	methodResume     = "session/resume"
	methodFork       = "session/fork"
	methodClose      = "session/close"
	methodDelete     = "session/delete"
	methodPrompt     = "session/prompt"
	methodCancel     = "session/cancel"
	methodSetMode    = "session/set_mode"
	methodSetOption  = "session/set_config_option"
	methodUpdate     = "session/update"
	methodPermission = "session/request_permission"
	methodRead       = "fs/read_text_file"
	methodWrite      = "fs/write_text_file"
	methodCreate     = "terminal/create"
	methodOutput     = "terminal/output"
	methodWait       = "terminal/wait_for_exit"
	methodKill       = "terminal/kill"
	methodRelease    = "terminal/release"
	methodWithdraw   = "$/cancel_request"
)

// JSON-RPC error codes.
const (
	codeInvalid   = -32600
	codeNoMethod  = -32601
	codeParams    = -32602
	codeRefused   = -32603
	codeCancelled = -32800
)

// message is one line of the protocol.
type message struct {
	ID     jsontext.Value `json:"id"`
	Method string         `json:"method"`
	Params jsontext.Value `json:"params"`
	Result jsontext.Value `json:"result"`

	line []byte // as it came, with its line end
}

type object = map[string]any

// decode matches names in any letter case, as some editors do. A name that is
// given twice is an error, so the editor cannot read another value than the gate.
func decode(data []byte, into any) error {
	return json.Unmarshal(data, into, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))
}

func encode(value any) jsontext.Value {
	data, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // plain data always encodes
	return data
}

// members is a JSON object whose values stay as they were written.
type members map[string]jsontext.Value

// withMembers returns a JSON object with some members replaced, or removed by nil.
func withMembers(value jsontext.Value, changes object) jsontext.Value {
	all := members{}
	_ = decode(value, &all) // the caller has decoded it before
	for name, change := range changes {
		for old := range all {
			if strings.EqualFold(old, name) {
				delete(all, old)
			}
		}
		if change != nil {
			all[name] = encode(change)
		}
	}
	return encode(all)
}

// change replaces members of the message's params, or of a response's result.
func (m *message) change(changes object) {
	name, part := "params", &m.Params
	if m.Method == "" {
		name, part = "result", &m.Result
	}
	*part = withMembers(*part, changes)
	m.line = append(withMembers(m.line, object{name: *part}), '\n')
}

// canonicalJSON is the same for every spelling of an id.
func canonicalJSON(id jsontext.Value) string {
	id = id.Clone()
	_ = id.Canonicalize()
	return string(id)
}

// readHead reads the id and the method from the start of a line that is unusable as a whole.
func readHead(line []byte) (m message) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(line), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if start, _ := dec.ReadToken(); start.Kind() != '{' {
		return m
	}
	for dec.PeekKind() == '"' {
		token, err := dec.ReadToken()
		if err != nil {
			break
		}
		name := token.String()
		value, _ := dec.ReadValue()
		if name == "id" && (value.Kind() == '"' || value.Kind() == '0') {
			m.ID = value.Clone()
		} else if name == "method" {
			_ = decode(value, &m.Method)
		}
		if value == nil {
			break
		}
	}
	return m
}

// peer is the editor or the agent.
type peer struct {
	name string

	mu sync.Mutex
	w  io.Writer

	// awaited holds, by id, what to do with this peer's response. proxy.mu guards it.
	awaited map[string]func(*message)
}

// write ignores a peer that has gone: the end of its own output tells that.
func (p *peer) write(line []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, _ = p.w.Write(line)
}

func (p *peer) send(fields object) {
	fields["jsonrpc"] = "2.0"
	p.write(append(encode(fields), '\n'))
}

func (p *peer) fail(id jsontext.Value, code int, format string, args ...any) {
	p.send(object{"id": id, "error": object{"code": code, "message": fmt.Sprintf(format, args...)}})
}
