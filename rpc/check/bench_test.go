package check_test

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"mvdan.cc/sh/v3/syntax"

	"gatepost/policy"
	"gatepost/rpc/check"
	"gatepost/workspace"
	"gatepost/workspace/fixture"
)

// calls returns the commands to time as a batch: the built-in ones, or those of
// the JSON Lines file that GATEPOST_BENCH_COMMANDS names, whose lines have a
// "command" and whose project is /workspace.
func calls(b *testing.B, root string) (batch []byte, n int) {
	file := os.Getenv("GATEPOST_BENCH_COMMANDS")
	text, err := os.ReadFile(file)
	if file == "" {
		text, err = os.ReadFile("../../testdata/bench/commands.txt")
		text = bytes.Repeat(text, 100)
	}
	if err != nil {
		b.Fatal(err)
	}
	for line := range strings.Lines(strings.ReplaceAll(string(text), "/workspace", root)) {
		input := policy.Input{Command: strings.TrimSpace(line)}
		if file != "" && json.Unmarshal([]byte(line), &input) != nil {
			b.Fatalf("not a command: %s", line)
		}
		call, _ := json.Marshal(policy.Call{Tool: policy.Shell, Input: policy.Input{Command: input.Command}, Cwd: root})
		batch, n = append(append(batch, call...), '\n'), n+1
	}
	return batch, n
}

// BenchmarkBatch times a batch of decisions beside decoding and parsing the same lines.
func BenchmarkBatch(b *testing.B) {
	w, trusted := fixture.New(b), true
	for _, name := range []string{"README.md", "src/main.go", "src/app.ts", "docs/guide.md", "go.mod"} {
		w.Write(name, "text\n")
	}
	w.Write("package.json", `{"scripts": {"test": "vitest run", "lint": "eslint .", "build": "tsc"}}`)
	w.Write(".env", "BENCH_TOKEN=0a1b2c3d4e5f\n")
	batch, n := calls(b, w.Root)
	perCall := func(b *testing.B) { b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/call") }
	b.Run("decode-and-parse", func(b *testing.B) {
		parser := syntax.NewParser()
		for b.Loop() {
			for line := range bytes.Lines(batch) {
				var call policy.Call
				if err := json.Unmarshal(line, &call); err != nil {
					b.Fatal(err)
				}
				_, _ = parser.Parse(strings.NewReader(call.Input.Command), "")
			}
		}
		perCall(b)
	})
	b.Run("decide", func(b *testing.B) {
		ws, err := workspace.Open(workspace.Options{Dirs: w.Dirs, Roots: []string{w.Root}, Trusted: &trusted, ReadOnly: true})
		if err != nil {
			b.Fatal(err)
		}
		c := &check.Checker{Workspace: ws, Engine: policy.New(ws), Cwd: w.Root}
		for b.Loop() {
			if _, err := c.Batch(bytes.NewReader(batch), io.Discard); err != nil {
				b.Fatal(err)
			}
		}
		perCall(b)
	})
}
