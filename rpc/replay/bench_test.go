package replay

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"gatepost/policy"
	"gatepost/rpc/check"
	"gatepost/workspace"
	"gatepost/workspace/fixture"
)

// BenchmarkReplay replays 5,000 calls, each with 4 KB of output. The floor only decodes the same lines.
func BenchmarkReplay(b *testing.B) {
	w := fixture.New(b)
	commands := []string{"go test ./pkg%d/...", "sed -n 1,%dp main.go | head", "git log -n %d --oneline", "git commit -m 'Step %d'", "ls -la src%d"}
	output := `{"type":"user","message":{"content":[{"type":"tool_result","content":"` + strings.Repeat(`ok  \tshop/cart\n`, 240) + `"}]}}` + "\n"
	var text strings.Builder
	for i := range 5000 {
		text.WriteString(claudeLine(w.Root, fmt.Sprint(i/50), i, fmt.Sprintf(commands[i%len(commands)], i)) + output)
	}
	file := w.Write("~/big.jsonl", text.String())
	b.Run("floor", func(b *testing.B) {
		b.SetBytes(int64(text.Len()))
		for b.Loop() {
			data, _ := os.ReadFile(file)
			for line := range bytes.Lines(data) {
				if err := decode(line, new(any)); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
	b.Run("replay", func(b *testing.B) {
		b.SetBytes(int64(text.Len()))
		for b.Loop() {
			ws, _ := workspace.Open(workspace.Options{Dirs: w.Dirs, Trusted: new(true), ReadOnly: true})
			if _, err := Run(&check.Checker{Workspace: ws, Engine: policy.New(ws), Cwd: w.Root}, Options{Paths: []string{file}}); err != nil {
				b.Fatal(err)
			}
		}
	})
}
