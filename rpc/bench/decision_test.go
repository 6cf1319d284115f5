package bench

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"mvdan.cc/sh/v3/syntax"

	"gatepost/policy"
	"gatepost/workspace"
	"gatepost/workspace/fixture"
)

// commands returns shell lines, most of them harmless: the built-in ones, or
// those of the JSON Lines file that GATEPOST_BENCH_COMMANDS names, whose lines
// have a "command" and whose project is /workspace.
func commands(b *testing.B, w *fixture.World) (list []string) {
	file := os.Getenv("GATEPOST_BENCH_COMMANDS")
	text, err := os.ReadFile(file)
	if file == "" {
		text, err = os.ReadFile("../../testdata/bench/commands.txt")
	}
	must(b, err)
	for line := range strings.Lines(strings.ReplaceAll(string(text), "/workspace", w.Root)) {
		input := policy.Input{Command: strings.TrimSpace(line)}
		if file != "" {
			must(b, json.Unmarshal([]byte(line), &input))
		}
		list = append(list, input.Command)
	}
	return list
}

// mostlyAllowed fails where a fault has turned the commands into asks or denials.
func mostlyAllowed(b *testing.B, allowed, all int) {
	b.Helper()
	if allowed*2 < all {
		b.Fatalf("only %d of %d commands were allowed", allowed, all)
	}
}

// each turns the trial of n like jobs into that of one.
func each(n int, all trial) trial {
	return func(b *testing.B) time.Duration { return all(b) / time.Duration(n) }
}

func openProject(b *testing.B, w *fixture.World) *workspace.Workspace {
	ws, err := workspace.Open(workspace.Options{Dirs: w.Dirs, Roots: []string{w.Root}})
	must(b, err)
	return ws
}

// BenchmarkDecision times the engine once its caches are filled.
func BenchmarkDecision(b *testing.B) {
	w := project(b, 0)
	engine := policy.New(openProject(b, w))
	decide := func(lines ...string) trial {
		return each(len(lines), func(b *testing.B) time.Duration {
			allowed := 0
			took := timed(func() {
				for _, line := range lines {
					if engine.Evaluate(shell(w, line), nil).Decision == policy.Allow {
						allowed++
					}
				}
			})
			mostlyAllowed(b, allowed, len(lines))
			return took
		})
	}
	lines, parser := commands(b, w), syntax.NewParser()
	parse := each(len(lines), func(*testing.B) time.Duration {
		return timed(func() {
			for _, line := range lines {
				_, _ = parser.Parse(strings.NewReader(line), "") // real traffic has lines that do not parse
			}
		})
	})
	compare(b, "a command", 3, floor{"parsing", parse}, decide(lines...))

	for _, long := range []struct {
		name, start, part, end string
		parts                  int
	}{
		{"commands", "", "wc -l src/%d.go && ", "ls", 200},
		{"operands", "wc -l", " src/%d.go", "", 2000},
		{"lines in a here-document", "cat > notes.txt <<'END'\n", "This is line %d of the notes.\n", "END\n", 20_000},
	} {
		line := func(parts int) string {
			text := []byte(long.start)
			for i := range parts {
				text = fmt.Appendf(text, long.part, i)
			}
			return string(text) + long.end
		}
		// Ten runs of the short line meet as many interruptions as one of the long line.
		short := decide(slices.Repeat([]string{line(long.parts / 10)}, 10)...)
		compare(b, fmt.Sprint(long.parts, " ", long.name), 12, floor{"a tenth as many", short}, decide(line(long.parts)))
	}
}

// BenchmarkBatch times whole `gatepost check --batch` processes, for each line.
func BenchmarkBatch(b *testing.B) {
	w := project(b, 0)
	lines := commands(b, w)
	for _, size := range []struct {
		lines int
		aim   float64
	}{{100, noAim}, {10_000, 3}} {
		var text []byte
		for i := range size.lines {
			call, err := json.Marshal(shell(w, lines[i%len(lines)]))
			must(b, err)
			text = append(append(text, call...), '\n')
		}
		batch, parser := string(text), syntax.NewParser()
		parse := func(b *testing.B) time.Duration {
			return timed(func() {
				for line := range bytes.Lines(text) {
					var call policy.Call
					if err := json.Unmarshal(line, &call); err != nil {
						b.Fatal(err)
					}
					_, _ = parser.Parse(strings.NewReader(call.Input.Command), "")
				}
			})
		}
		decide := func(b *testing.B) time.Duration {
			output, took := run(b, w.Command(fixture.Binary(b), "check", "--batch"), batch)
			if answered := strings.Count(output, "\n"); answered != size.lines {
				b.Fatalf("%d answers to %d calls", answered, size.lines)
			}
			mostlyAllowed(b, strings.Count(output, `{"decision":"allow"`), size.lines)
			return took
		}
		compare(b, fmt.Sprint("each of ", size.lines, " lines"), size.aim, floor{"decoding and parsing", each(size.lines, parse)}, each(size.lines, decide))
	}
}
