package bench

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"gatepost/workspace/fixture"
)

// converse starts a program, and returns a function that times its answer to a line.
func converse(b *testing.B, cmd *exec.Cmd) func(b *testing.B, line, want string) time.Duration {
	in, err := cmd.StdinPipe()
	must(b, err)
	out, err := cmd.StdoutPipe()
	must(b, err)
	cmd.Stderr = os.Stderr
	must(b, cmd.Start())
	b.Cleanup(func() {
		in.Close()
		must(b, cmd.Wait())
	})
	answers := bufio.NewReaderSize(out, 64<<10)
	return func(b *testing.B, line, want string) time.Duration {
		var answer string
		line += "\n"
		took := timed(func() {
			go func() { _, _ = io.WriteString(in, line) }() // the answer may start before a long line ends
			answer, err = answers.ReadString('\n')
		})
		must(b, err)
		expect(b, answer, want)
		return took
	}
}

// BenchmarkACP times round trips through the proxy. The agent is cat, so it
// says whatever the editor says, and each round trip crosses the proxy twice.
func BenchmarkACP(b *testing.B) {
	w := project(b, 0)
	direct, proxied := converse(b, w.Command("cat")), converse(b, w.Command(fixture.Binary(b), "acp", "--", "cat"))
	proxied(b, fmt.Sprintf(`{"jsonrpc":"2.0","id":0,"method":"session/new","params":{"cwd":%q,"mcpServers":[]}}`, w.Root), "session/new")
	proxied(b, `{"jsonrpc":"2.0","id":0,"result":{"sessionId":"s"}}`, `"sessionId":"s"`)

	roundTrip := func(name, message, want string) {
		p := payload{text: message}
		compare(b, name, noAim, floor{"no proxy", func(b *testing.B) time.Duration { return direct(b, p.next(w), "jsonrpc") }},
			func(b *testing.B) time.Duration { return proxied(b, p.next(w), want) })
	}
	const chunk = `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":` +
		`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"%s The end."}}}}`
	roundTrip("a short message there and back", fmt.Sprintf(chunk, "Running the tests."), "The end.")
	roundTrip("1 MB there and back", fmt.Sprintf(chunk, strings.Repeat(`Some more words, and a line end.\n`, 30_000)), "The end.")
	roundTrip("an allowed read", `{"jsonrpc":"2.0","id":#,"method":"fs/read_text_file","params":{"sessionId":"s","path":"/workspace/src/#.go"}}`,
		`"method":"fs/read_text_file"`)
	roundTrip("an allowed permission request", `{"jsonrpc":"2.0","id":#,"method":"session/request_permission","params":{"sessionId":"s",`+
		`"toolCall":{"toolCallId":"call-#","kind":"execute","title":"Run tests","rawInput":{"command":"`+typical+`#"}},`+
		`"options":[{"optionId":"yes","name":"Allow","kind":"allow_once"},{"optionId":"no","name":"Reject","kind":"reject_once"}]}}`,
		`"result":{"outcome":{"optionId":"yes"`)
}
