package redact_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gatepost/policy/redact"
	"gatepost/workspace/fixture"
)

func BenchmarkNewAndShortString(b *testing.B) {
	for b.Loop() {
		redact.New([]string{"blue heron"}, nil).String("git commit -m 'Parse the token list' && go test ./...")
	}
}

// goSource returns size bytes of the Go distribution's own source.
func goSource(t testing.TB, size int) []byte {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	var text []byte
	for _, pattern := range []string{"net/http/*.go", "go/*/*.go", "crypto/*/*.go", "cmd/go/internal/*/*.go"} {
		files, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "src", pattern))
		for _, file := range files {
			if data, err := os.ReadFile(file); err == nil && !strings.HasSuffix(file, "_test.go") {
				text = append(text, data...)
			}
		}
	}
	if len(text) == 0 {
		t.Skip("the Go distribution has no source")
	}
	return bytes.Repeat(text, size/len(text)+1)[:size]
}

func TestSourceCodeIsLeftAlone(t *testing.T) {
	var r *redact.Redactor
	for line := range strings.Lines(string(goSource(t, 8<<20))) {
		expect(t, r.Output(line), line)
	}
}

// BenchmarkStream cleans 100 MB; grep -F with the same words is the floor.
func BenchmarkStream(b *testing.B) {
	grep, file := fixture.Need(b, "grep"), filepath.Join(b.TempDir(), "text")
	if err := os.WriteFile(file, goSource(b, 100e6), 0o600); err != nil {
		b.Fatal(err)
	}
	for _, count := range []int{1, 5, 50} {
		var words []string
		for i := range count {
			words = append(words, fmt.Sprintf("%s%x", noise[i%20:i%20+12], i*7919))
		}
		b.Run(fmt.Sprintf("words=%d/redact", count), func(b *testing.B) {
			b.SetBytes(100e6)
			b.ReportAllocs()
			for b.Loop() {
				in, err := os.Open(file)
				if err != nil {
					b.Fatal(err)
				}
				w := redact.New(words, nil).NewWriter(io.Discard)
				_, _ = io.Copy(w, in)
				w.Close()
				in.Close()
			}
		})
		b.Run(fmt.Sprintf("words=%d/grep", count), func(b *testing.B) {
			b.SetBytes(100e6)
			for b.Loop() {
				if out, _ := exec.Command(grep, "-acF", strings.Join(words, "\n"), file).Output(); string(out) != "0\n" {
					b.Fatalf("grep printed %q", out)
				}
			}
		})
	}
}
