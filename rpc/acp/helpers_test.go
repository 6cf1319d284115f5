package acp_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"

	"gatepost/rpc/internal/agenttest"
	"gatepost/workspace/fixture"
)

func TestMain(m *testing.M) { agenttest.Main(m) }

type object = map[string]any

// line is one message, as it arrived.
type line struct {
	text  string
	value object
}

// at follows member names and list indexes.
func (l line) at(path ...any) (value any) {
	value = l.value
	for _, step := range path {
		if list, ok := value.([]any); ok && step.(int) < len(list) {
			value = list[step.(int)]
		} else {
			members, _ := value.(object)
			value = members[fmt.Sprint(step)]
		}
	}
	return value
}

// side is the editor or the agent, played by the test.
type side struct {
	testing.TB
	w     io.WriteCloser
	lines chan line
}

func newSide(t testing.TB, r io.Reader, w io.WriteCloser) *side {
	s := &side{t, w, make(chan line, 4096)}
	go func() {
		defer close(s.lines)
		for in := bufio.NewReader(r); ; {
			text, err := in.ReadString('\n')
			if err != nil {
				return
			}
			l := line{text: strings.TrimSuffix(text, "\n")}
			_ = json.Unmarshal([]byte(text), &l.value)
			s.lines <- l
		}
	}()
	return s
}

func (s *side) raw(text string) { _, _ = io.WriteString(s.w, text+"\n") }

func (s *side) send(fields object) {
	fields["jsonrpc"] = "2.0"
	data, _ := json.Marshal(fields)
	s.raw(string(data))
}

// call sends a request about the session "s", unless params name another.
func (s *side) call(id any, method string, params object) {
	if params["sessionId"] == nil {
		params["sessionId"] = "s"
	}
	fields := object{"method": method, "params": params}
	if id != nil {
		fields["id"] = id
	}
	s.send(fields)
}

func (s *side) reply(to line, result object) { s.send(object{"id": to.at("id"), "result": result}) }

func (s *side) choose(prompt line, option any) {
	s.reply(prompt, object{"outcome": object{"outcome": "selected", "optionId": option}})
}

func (s *side) any() line {
	s.Helper()
	select {
	case l, ok := <-s.lines:
		if !ok {
			s.Fatal("the connection ended")
		}
		if strings.Contains(l.text, `"gatepost-`) || strings.Contains(l.text, "GATEPOST_") {
			s.conforms(l)
		}
		return l
	case <-time.After(2 * time.Minute):
		s.Fatal("no message came")
		panic("unreachable")
	}
}

// next returns the next message but for updates. It must hold the texts, or lack those that start with !.
func (s *side) next(texts ...string) line {
	s.Helper()
	l := s.any()
	for l.at("method") == "session/update" {
		l = s.any()
	}
	s.holds(l.text, texts...)
	return l
}

func (s *side) holds(text string, texts ...string) {
	s.Helper()
	for _, want := range texts {
		if part, absent := strings.CutPrefix(want, "!"); strings.Contains(text, part) == absent {
			s.Fatalf("want %s in %.3000s", want, text)
		}
	}
}

var definitions = sync.OnceValues(func() (map[string]*jsonschema.Schema, error) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/coder/acp-go-sdk").Output()
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema", "schema.json"))
	if err != nil {
		return nil, err
	}
	var schema jsonschema.Schema
	err = schema.UnmarshalJSON(data)
	return schema.Defs, err
})

var schemas sync.Map

// conforms checks a message that the proxy made against the protocol's schema.
func (s *side) conforms(l line) {
	s.Helper()
	name := map[any]string{
		"session/request_permission": "RequestPermissionRequest", "session/update": "SessionNotification",
		"terminal/create": "CreateTerminalRequest", "$/cancel_request": "CancelRequestNotification",
	}[l.at("method")]
	if name != "" {
		s.valid(name, l.at("params"))
	}
}

func (s *side) valid(name string, value any) {
	s.Helper()
	defs, err := definitions()
	if err != nil {
		s.Fatal(err)
	}
	schema, ok := schemas.Load(name)
	if !ok {
		schema, err = (&jsonschema.Schema{Ref: "#/$defs/" + name, Defs: defs}).CloneSchemas().Resolve(nil)
		if err != nil {
			s.Fatal(err)
		}
		schemas.Store(name, schema)
	}
	if err := schema.(*jsonschema.Resolved).Validate(value); err != nil {
		s.Fatalf("%v is no %s: %v", value, name, err)
	}
}

func world(t testing.TB, settings string) *fixture.World {
	w := fixture.New(t)
	w.WriteSmartSettings(settings)
	if result := w.Run("", "trust", w.Root); result.Code != 0 {
		t.Fatal(result)
	}
	return w
}

// connect starts a command, and plays the editor on its standard streams.
func connect(t testing.TB, cmd *exec.Cmd) *side {
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	var stderr strings.Builder
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stdin.Close()
		_ = cmd.Wait()
		if t.Failed() {
			t.Log(stderr.String())
		}
	})
	return newSide(t, stdout, stdin)
}

func (s *side) begin() {
	capabilities := object{"fs": object{"readTextFile": true, "writeTextFile": true}, "terminal": true}
	s.send(object{"id": "init", "method": "initialize", "params": object{"protocolVersion": sdk.ProtocolVersionNumber, "clientCapabilities": capabilities}})
}

func (s *side) open(w *fixture.World) {
	s.send(object{"id": "new", "method": "session/new", "params": object{"cwd": w.Root, "mcpServers": []any{}}})
}

// rig is the real proxy between two sides that the test plays.
type rig struct {
	*fixture.World
	editor, agent *side
	opened        line // the answer to session/new
}

// relay is an agent process that hands its streams to the test, and saves its environment.
const relay = `env >"$TMPDIR/agent.env"; cat <&3 & exec cat >&4`

func wire(t testing.TB, w *fixture.World, argv ...string) *rig {
	fixture.Need(t, "sh")
	says, toRelay, _ := os.Pipe()
	fromRelay, hears, _ := os.Pipe()
	cmd := w.Command(argv[0], argv[1:]...)
	cmd.ExtraFiles = []*os.File{says, hears}
	r := &rig{World: w, editor: connect(t, cmd), agent: newSide(t, fromRelay, toRelay)}
	says.Close()
	hears.Close()
	t.Cleanup(func() { toRelay.Close() })
	return r
}

// start opens the session "s" with an agent of that name, whose answer to session/new is opened.
func start(t testing.TB, settings, name string, opened object) *rig {
	argv := []string{fixture.Binary(t), "acp", "--", "sh", "-c", relay}
	if strings.HasPrefix(name, "gemini") {
		argv = append(argv, "gemini", "--acp") // or it is refused
	}
	r := wire(t, world(t, settings), argv...)
	r.editor.begin()
	r.agent.reply(r.agent.next("initialize"), object{"protocolVersion": 1, "agentInfo": object{"name": name, "version": "1"}})
	r.editor.next("agentInfo")
	r.editor.open(r.World)
	opened["sessionId"] = "s"
	r.agent.reply(r.agent.next("session/new"), opened)
	r.opened = r.editor.next()
	return r
}

// permit sends a permission request for a tool call.
func (r *rig) permit(id string, call object) {
	call["toolCallId"] = id
	r.agent.call(id, "session/request_permission", object{"toolCall": call, "options": []object{
		{"optionId": "forever", "name": "Always", "kind": "allow_always"},
		{"optionId": "yes", "name": "Yes", "kind": "allow_once"},
		{"optionId": "no", "name": "No", "kind": "reject_once"},
	}})
}

func command(text string) object {
	return object{"kind": "execute", "rawInput": object{"command": text}}
}

func (r *rig) update(fields object) { r.agent.call(nil, "session/update", object{"update": fields}) }

// prompt returns the proxy's own permission request.
func (r *rig) prompt(texts ...string) line {
	r.editor.Helper()
	return r.editor.next(append(texts, "session/request_permission", `"id":"gatepost-`)...)
}

// outcome checks the answer to a permission request.
func (r *rig) outcome(want string) {
	r.agent.Helper()
	r.agent.valid("RequestPermissionResponse", r.agent.next(`"`+want+`"`).at("result"))
}
