package bench

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"gatepost/policy/redact"
	"gatepost/workspace/fixture"
)

// counter counts what is written to it.
type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

// BenchmarkRedact times the search for the built-in formats and some words,
// beside grep's search for the words alone.
func BenchmarkRedact(b *testing.B) {
	w, grep := project(b, 0), fixture.Need(b, "grep")
	words := []string{secret}
	for i := range byte(49) {
		sum := sha256.Sum256([]byte{i})
		words = append(words, base32.StdEncoding.EncodeToString(sum[:10]))
	}

	short := func(holds func() bool) trial {
		return each(100, func(b *testing.B) time.Duration {
			return timed(func() {
				for range 100 {
					if holds() {
						b.Fatal("found a secret in", typical)
					}
				}
			})
		})
	}
	few := words[:5]
	r := redact.New(few, nil)
	contains := floor{"strings.Contains for 5 words", short(func() bool {
		return slices.ContainsFunc(few, func(word string) bool { return strings.Contains(typical, word) })
	})}
	compare(b, "a command", noAim, contains, short(func() bool { return r.String(typical) != typical }))
	compare(b, "a command with a new redactor", noAim, contains, short(func() bool { return redact.New(few, nil).String(typical) != typical }))

	const size = 100_000_000
	file := w.Write("~/text", string(fixture.GoSource(b, size))+"\n"+secret+"\n")
	redacted := counter(size + len("\n"+redact.Mark+"\n"))
	for _, count := range []int{1, 5, 50} {
		search := floor{"grep -cF", prints(w, "1\n", grep, "-acF", strings.Join(words[:count], "\n"), file)}
		compare(b, fmt.Sprint("100 MB/words=", count), 2, search, func(b *testing.B) time.Duration {
			in, err := os.Open(file)
			must(b, err)
			defer in.Close()
			var written counter
			took := timed(func() {
				out := redact.New(words[:count], nil).NewWriter(&written)
				_, err = io.Copy(out, in)
				out.Close()
			})
			must(b, err)
			if written != redacted {
				b.Fatalf("wrote %d bytes, want %d", written, redacted)
			}
			return took
		})
	}

	filter := func(want counter, program string, args ...string) trial {
		return func(b *testing.B) time.Duration {
			in, err := os.Open(file)
			must(b, err)
			defer in.Close()
			var written counter
			cmd := w.Command(program, args...)
			cmd.Stdin, cmd.Stdout = in, &written
			took := timed(func() { err = cmd.Run() })
			must(b, err)
			if written != want {
				b.Fatalf("%s wrote %d bytes, want %d", program, written, want)
			}
			return took
		}
	}
	compare(b, "100 MB through the command/words=1", 2,
		floor{"grep -vF", filter(size+1, grep, "-avF", secret)}, filter(redacted, fixture.Binary(b), "redact"))

	once(b, "peak memory of the command on 100 MB", func(b *testing.B) {
		in, err := os.Open(file)
		must(b, err)
		defer in.Close()
		cmd := w.Command(fixture.Binary(b), "redact")
		feed, err := cmd.StdinPipe()
		must(b, err)
		must(b, cmd.Start())
		defer func() {
			feed.Close()
			must(b, cmd.Wait())
		}()
		_, err = io.Copy(feed, in)
		must(b, err)
		memory(b, cmd.Process, "VmHWM", noAim)
	})
}
