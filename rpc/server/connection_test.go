package server_test

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"go.lsp.dev/uri"

	"gatepost/policy"
	"gatepost/workspace/agent"
	"gatepost/workspace/fixture"
)

// rawClient writes frames that no LSP library would.
type rawClient struct {
	t   *testing.T
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func startRaw(t *testing.T, w *fixture.World) *rawClient {
	c := &rawClient{t: t, cmd: w.Command(fixture.Binary(t), "serve", "--stdio")}
	var err error
	c.in, err = c.cmd.StdinPipe()
	must(t, err)
	out, err := c.cmd.StdoutPipe()
	must(t, err)
	c.out = bufio.NewReader(out)
	must(t, c.cmd.Start())
	t.Cleanup(func() {
		c.in.Close()
		_ = c.cmd.Wait()
	})
	return c
}

func (c *rawClient) send(body string) {
	_, err := fmt.Fprintf(c.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	must(c.t, err)
}

// exchange sends a message, and checks that the very next one holds each of want.
func (c *rawClient) exchange(body string, want ...string) {
	c.t.Helper()
	c.send(body)
	var length int
	_, err := fmt.Fscanf(c.out, "Content-Length: %d\n\n", &length)
	must(c.t, err)
	reply := make([]byte, length)
	_, err = io.ReadFull(c.out, reply)
	must(c.t, err)
	for _, piece := range want {
		if !strings.Contains(string(reply), piece) {
			c.t.Errorf("%.100s\ngot  %.300s\nwant %s", body, reply, piece)
		}
	}
}

func (c *rawClient) wantExit(code int) {
	c.t.Helper()
	_, _ = io.Copy(io.Discard, c.out)
	_ = c.cmd.Wait()
	if c.cmd.ProcessState.ExitCode() != code {
		c.t.Errorf("exit status %d, want %d", c.cmd.ProcessState.ExitCode(), code)
	}
}

func request(method, params string) string {
	return `{"jsonrpc":"2.0","id":7,"method":"` + method + `","params":` + params + `}`
}

func notification(method, params string) string {
	return `{"jsonrpc":"2.0","method":"` + method + `","params":` + params + `}`
}

func TestTheConnectionOutlivesBadInput(t *testing.T) {
	w := fixture.New(t)
	c := startRaw(t, w)
	const evaluate, list = "gatepost/evaluate", `{"tool":"shell","input":{"command":"ls"}}`
	c.exchange(request(evaluate, list), "-32002")
	c.exchange(request("initialize", `{"workspaceFolders":7}`), "-32602", "workspaceFolders")
	c.exchange(request("initialize", `{"processId":null,"rootUri":"`+string(uri.File(w.Root))+`","workspaceFolders":null,"capabilities":[],"initializationOptions":[]}`), `"gatepost"`)
	c.exchange(request("initialize", "{}"), "-32600")

	c.exchange(`{"jsonrpc":`, "-32700", `"id":null`)
	c.exchange(``, "-32700")
	c.exchange(`[]`, "-32600")
	c.exchange(`{"jsonrpc":"2.0","id":"x","method":7}`, "-32600", `"id":"x"`)
	c.exchange(request("gatepost/nothing", "{}"), "-32601")
	c.exchange(request(evaluate, `{"tool":"shell","input":{"Command":"ls"}}`), "-32602", "input.command")
	c.exchange(request(evaluate, `{"tool":"shell","input":{"command":7}}`), "-32602", "input.command")
	c.exchange(request(evaluate, `{"tool":"shell","input":{"command":"ls","command":"rm x"}}`), "-32602", "duplicate")
	c.exchange(request(evaluate, `{"tool":"shell","input":{"command":"ls `+"\xff"+`"}}`), "-32602", "UTF-8")
	c.exchange(request(evaluate, `null`), "-32602")
	c.exchange(request(evaluate, strings.Repeat("[", 1<<20)+strings.Repeat("]", 1<<20)), `"error"`)
	c.send(notification("$/cancelRequest", `{"id":{}}`))
	c.send(notification("gatepost/unknown", `7`))
	c.send(`{"jsonrpc":"2.0","id":99,"result":null}`)

	padded := func(size int) string {
		body := request(evaluate, list)
		return body + strings.Repeat(" ", size-len(body))
	}
	c.exchange(padded(policy.MaxMessage+1), "-32600", `"id":7`, "32 MiB")
	c.exchange(padded(policy.MaxMessage), `"decision":"allow"`)

	c.exchange(request("shutdown", "null"), `"result":null`)
	c.exchange(request(evaluate, list), "-32600")
	c.send(notification("exit", "null"))
	c.wantExit(0)
}

func TestTheServerEndsWithItsClient(t *testing.T) {
	w := fixture.New(t)
	t.Run("end of input", func(t *testing.T) {
		c := startRaw(t, w)
		c.in.Close()
		c.wantExit(0)
	})
	t.Run("exit without shutdown", func(t *testing.T) {
		c := startRaw(t, w)
		c.send(notification("exit", "null"))
		c.wantExit(1)
	})
	t.Run("process gone", func(t *testing.T) {
		client := exec.Command(fixture.Need(t, "sleep"), "600")
		must(t, client.Start())
		c := startRaw(t, w)
		c.exchange(request("initialize", fmt.Sprintf(`{"processId":%d}`, client.Process.Pid)), "capabilities")
		must(t, client.Process.Kill())
		_ = client.Wait()
		c.wantExit(0)
	})
	t.Run("no framing", func(t *testing.T) {
		if got := w.Run(request("initialize", "{}")+"\n", "serve"); got.Code != 1 || got.Stdout != "" || !strings.Contains(got.Stderr, "Content-Length") {
			t.Errorf("got %+v", got)
		}
	})
}

func TestAnAgentCannotBeTheEditor(t *testing.T) {
	w := fixture.New(t)
	for _, command := range []string{"serve", "inbox"} {
		cmd := w.Command(fixture.Binary(t), command)
		cmd.Env = append(cmd.Env, agent.ShellVariable+"="+agent.ShellValue(w.Dirs))
		if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "agent") {
			t.Errorf("%s: got %q, %v", command, out, err)
		}
	}
}

func TestOnlyFoldersOnThisDiskAreRoots(t *testing.T) {
	for _, params := range []string{`{}`, `{"rootUri":null}`, `{"workspaceFolders":[{"uri":"vscode-vfs://github/a/b","name":"b"}]}`} {
		c := startRaw(t, fixture.New(t))
		c.exchange(request("initialize", params), "capabilities")
		c.exchange(request("gatepost/status", "null"), `"roots":[]`)
	}
}
