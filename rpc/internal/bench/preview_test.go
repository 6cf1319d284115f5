package bench

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"gatepost/workspace/fixture"
	"gatepost/workspace/preview"
)

// BenchmarkPreview times what a prompt shows of an edit and of a deletion.
func BenchmarkPreview(b *testing.B) {
	w := fixture.New(b)
	source := slices.Collect(strings.Lines(string(fixture.GoSource(b, 1e6))))
	for _, c := range []struct {
		name         string
		lines, every int
	}{
		{"100 lines with one change", 100, 100},
		{"10000 lines with 10 changes", 10_000, 1000},
		{"10000 lines with 1000 changes", 10_000, 10},
		{"10000 lines with 5000 changes", 10_000, 2},
	} {
		lines := slices.Clone(source[:c.lines])
		before := w.Write("before", strings.Join(lines, ""))
		for i := c.every / 2; i < len(lines); i += c.every {
			lines[i] = source[len(source)-1-i] + "// changed\n" // partly lines that occur elsewhere
		}
		after := w.Write("after", strings.Join(lines, ""))
		git := floor{"git diff --no-index", func(b *testing.B) time.Duration {
			var output []byte
			took := timed(func() { output, _ = w.Command("git", "diff", "--no-index", before, after).Output() }) // exits with 1
			expect(b, string(output), "\n+// changed\n")
			return took
		}}
		compare(b, "diff of "+c.name, 2, git, func(b *testing.B) time.Duration {
			var diff preview.Diff
			took := timed(func() {
				text, _ := os.ReadFile(after)
				diff = preview.Write(before, string(text))
			})
			expect(b, diff.Unified, "\n+// changed\n")
			return took
		})
	}

	for _, files := range []int{10, 900} {
		dir := fmt.Sprint("out-", files)
		for i := range files {
			w.Write(fmt.Sprintf("%s/%d/%d.o", dir, i/10, i), "object")
		}
		compare(b, fmt.Sprint("rm -r of ", files, " files"), noAim, floor{"du", prints(w, dir, "du", "-s", dir)}, func(b *testing.B) time.Duration {
			var impact preview.Impact
			took := timed(func() { impact, _ = preview.Blast(b.Context(), w.Root, []string{"rm", "-r", dir}) })
			expect(b, fmt.Sprint(impact), fmt.Sprint(files, " files"))
			return took
		})
	}
}
