package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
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
		text, err = os.ReadFile("../../../testdata/bench/commands.txt")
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
	lines, parser := commands(b, w), syntax.NewParser()
	parse := each(len(lines), func(*testing.B) time.Duration {
		return timed(func() {
			for _, line := range lines {
				_, _ = parser.Parse(strings.NewReader(line), "") // real traffic has lines that do not parse
			}
		})
	})
	compare(b, "a command", 3, floor{"parsing", parse}, each(len(lines), func(b *testing.B) time.Duration {
		allowed := 0
		took := timed(func() {
			for _, line := range lines {
				if engine.Judge(shell(w, line), nil).Decision == policy.Allow {
					allowed++
				}
			}
		})
		mostlyAllowed(b, allowed, len(lines))
		return took
	}))
}

// BenchmarkGrowth sums up package policy's benchmark of that name, which makes
// each of many shapes of command ten times longer.
func BenchmarkGrowth(b *testing.B) {
	once(b, "a command ten times longer", func(b *testing.B) {
		output, _ := run(b, exec.Command("go", "test", "gatepost/policy", "-run", "^$", "-bench", "^BenchmarkGrowth$", "-benchtime", "20x"), "")
		var ratios []float64
		shapes := map[float64]string{}
		for _, match := range regexp.MustCompile(`(?m)^BenchmarkGrowth/(\w[^-\s]*).*\s([\d.]+) x$`).FindAllStringSubmatch(output, -1) {
			ratio, err := strconv.ParseFloat(match[2], 64)
			must(b, err)
			ratios, shapes[ratio] = append(ratios, ratio), match[1]
		}
		slices.Sort(ratios)
		if len(ratios) == 0 {
			b.Fatalf("no result in:\n%s", output)
		}
		middle, worst := ratios[len(ratios)/2], ratios[len(ratios)-1]
		for _, result := range []struct {
			name  string
			ratio float64
		}{{fmt.Sprint("median of ", len(ratios), " shapes"), middle}, {"worst shape (" + shapes[worst] + ")", worst}} {
			once(b, result.name, func(b *testing.B) {
				b.ReportMetric(result.ratio, "x-floor")
				row(b, "", "2 kB of that shape", digits(result.ratio)+"x", verdict(result.ratio, 12, "x"))
			})
		}
	})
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
