package bench

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"mvdan.cc/sh/v3/syntax"

	"gatepost/policy"
	"gatepost/workspace/fixture"
)

// BenchmarkReplay times whole `gatepost replay` processes on a Claude Code
// transcript in which each call has 2 kB of output.
func BenchmarkReplay(b *testing.B) {
	const (
		use = `{"type":"assistant","sessionId":"s","cwd":%q,"timestamp":"2026-01-02T15:04:05.000Z","message":{"role":"assistant",` +
			`"content":[{"type":"tool_use","id":"call_%d","name":"Bash","input":%s}]}}` + "\n"
		result = `{"type":"user","sessionId":"s","cwd":%q,"message":{"role":"user",` +
			`"content":[{"type":"tool_result","tool_use_id":"call_%d","content":"%s"}]}}` + "\n"
	)
	w := project(b, 0)
	lines, output := commands(b, w), strings.Repeat(`ok   example/pkg/store   0.412s\n`, 64)
	for _, calls := range []int{100, 10_000} {
		var text []byte
		for i := range calls {
			input, err := json.Marshal(policy.Input{Command: lines[i%len(lines)]})
			must(b, err)
			text = fmt.Appendf(fmt.Appendf(text, use, w.Root, i, input), result, w.Root, i, output)
		}
		file, parser := w.Write("~/.claude/projects/project/s.jsonl", string(text)), syntax.NewParser()
		read := floor{"decoding and parsing", func(b *testing.B) time.Duration {
			return timed(func() {
				text, err := os.ReadFile(file)
				must(b, err)
				for line := range bytes.Lines(text) {
					var entry struct {
						Message struct {
							Content [1]struct {
								Input policy.Input `json:"input"`
							} `json:"content"`
						} `json:"message"`
					}
					if err := json.Unmarshal(line, &entry); err != nil {
						b.Fatal(err)
					} else if command := entry.Message.Content[0].Input.Command; command != "" {
						_, _ = parser.Parse(strings.NewReader(command), "")
					}
				}
			})
		}}
		compare(b, fmt.Sprint(calls, " calls"), noAim, read, func(b *testing.B) time.Duration {
			printed, took := run(b, w.Command(fixture.Binary(b), "replay", "--json", file), "")
			var report struct {
				Calls   int `json:"calls"`
				Allowed int `json:"allowed"`
			}
			must(b, json.Unmarshal([]byte(printed[max(0, strings.Index(printed, "{")):]), &report)) // after any progress
			mostlyAllowed(b, report.Allowed, calls)
			if report.Calls != calls {
				b.Fatalf("replayed %d of %d calls", report.Calls, calls)
			}
			return took
		})
	}
}
