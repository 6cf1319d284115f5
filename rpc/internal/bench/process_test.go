package bench

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gatepost/workspace/fixture"
)

// run times a process that must succeed, and returns both of its output
// streams as one. Like an agent, it has the input ready at the start.
func run(b *testing.B, cmd *exec.Cmd, input string) (output string, took time.Duration) {
	b.Helper()
	const pipeHolds = 16 << 10
	stdin, feed, err := os.Pipe()
	must(b, err)
	defer stdin.Close()
	write := func() {
		_, _ = feed.WriteString(input) // a process that stops reading fails its own check
		feed.Close()
	}
	if len(input) <= pipeHolds {
		write()
	} else {
		go write()
	}
	printed, stdout, err := os.Pipe()
	must(b, err)
	defer printed.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stdout

	var text strings.Builder
	buffer := make([]byte, 32<<10)
	took = timed(func() {
		must(b, cmd.Start())
		stdout.Close()
		_, _ = io.CopyBuffer(&text, struct{ io.Reader }{printed}, buffer)
		err = cmd.Wait()
	})
	if err != nil {
		b.Fatalf("%v: %v\n%.2000s", cmd.Args, err, text.String())
	}
	return text.String(), took
}

// prints is the trial of a program whose output must hold want.
func prints(w *fixture.World, want, program string, args ...string) trial {
	return func(b *testing.B) time.Duration {
		output, took := run(b, w.Command(program, args...), "")
		expect(b, output, want)
		return took
	}
}

// expect fails unless output holds want. An empty want asks for no output.
func expect(b *testing.B, output, want string) {
	b.Helper()
	if !strings.Contains(output, want) || want == "" && output != "" {
		b.Fatalf("want %q, got %.2000q", want, output)
	}
}

// goProgram builds a program in the way that the release is built.
func goProgram(b *testing.B, source string) string {
	program := filepath.Join(b.TempDir(), "floor")
	must(b, os.WriteFile(program+".go", []byte(source), 0o600))
	build := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w", "-o", program, program+".go")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	run(b, build, "")
	return program
}

func emptyProgram(b *testing.B) floor {
	program := goProgram(b, "package main\n\nfunc main() {}\n")
	return floor{"empty Go program", prints(fixture.New(b), "", program)}
}
