package preview_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gatepost/workspace/fixture"
	"gatepost/workspace/preview"
)

// mutated returns a text of lines drawn from kinds values, and a copy in which
// about one line in every has changed.
func mutated(random *rand.Rand, lines, kinds, every int) (before, after string) {
	var a, b strings.Builder
	line := func() string { return fmt.Sprintf("\tvalue = compute(%d, options)\n", random.IntN(kinds)) }
	for range lines {
		text := line()
		a.WriteString(text)
		switch random.IntN(every * 3) {
		case 0:
		case 1:
			b.WriteString(line())
		case 2:
			b.WriteString(line() + text)
		default:
			b.WriteString(text)
		}
	}
	return a.String(), b.String()
}

func TestDiffsRebuildTheNewText(t *testing.T) {
	w, random := fixture.New(t), rand.New(rand.NewPCG(3, 4))
	for round := range 120 {
		before, after := mutated(random, random.IntN(1<<(round%12)), 2<<(round%17), 1+round%7)
		if round%5 == 0 {
			before = strings.TrimSuffix(before, "\n")
		}
		if round%3 == 0 {
			after = strings.TrimSuffix(after, "\n")
		}
		d := preview.Text("f", before, after)
		split := func(text string) []string { return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }) }
		lines := split(before)
		for _, h := range slices.Backward(d.Hunks) {
			lines = slices.Replace(lines, h.Line, h.Line+h.Removed, h.Added...)
		}
		if !slices.Equal(lines, split(after)) {
			t.Fatalf("round %d: the hunks give another text", round)
		}
		if before == after {
			continue
		}
		w.Write("f", before)
		w.Git("apply", "-p0", w.Write("change", d.Unified))
		if got, _ := os.ReadFile(w.Path("f")); string(got) != after {
			t.Fatalf("round %d: git apply gives another text from\n%s", round, d.Unified)
		}
	}
}

func TestManyChangesStaySeparate(t *testing.T) {
	for _, kinds := range []int{50, 1 << 30} {
		before, after := mutated(rand.New(rand.NewPCG(5, 6)), 10_000, kinds, 10)
		if d := preview.Text("f", before, after); d.Removed > 900 { // about 670 were
			t.Errorf("with %d kinds of line, %d are shown as removed", kinds, d.Removed)
		}
	}
}

func TestFileChanges(t *testing.T) {
	w := fixture.New(t)
	crlf, twice := w.Write("crlf", "a\r\nb\r\nc\r\n"), w.Write("twice", "x\nx\n")
	wide, image := w.Write("wide", "\xff\xfea\x00\n\x00"), w.Write("image", "\x89PNG\x00")
	large := w.Write("large", strings.Repeat("x", preview.MaxFile+1))
	w.Link("link", "twice")
	w.Write("folder/one", "1")
	edit := func(path, old, replacement string, all bool) preview.Diff {
		return preview.Edit(path, []preview.Replacement{{Old: old, New: replacement, All: all}})
	}
	for _, c := range []struct {
		got  preview.Diff
		want string
	}{
		{preview.Write(w.Path("new"), "a\n"), "create +1 -0 "},
		{preview.Write(w.Path("new"), ""), "create +0 -0 The new file is empty."},
		{preview.Write(crlf, "a\nB\nc\n"), "edit +1 -1 Line ends change from CRLF to LF."},
		{preview.Write(twice, "x\nx\n"), "edit +0 -0 The text does not change."},
		{preview.Write(twice, "\x00"), "edit +0 -0 The new content is binary (1 byte)."},
		{preview.Write(image, "a"), "edit +0 -0 The file is binary, so no diff is shown."},
		{preview.Write(large, "a"), "edit +0 -0 The text is larger than 4 MiB, so no diff is shown."},
		{preview.Write(w.Path("folder"), "a"), "edit +0 -0 This is not a regular file."},
		{preview.Append(wide, "b\n"), "edit +1 -0 "},
		{edit(crlf, "a\nb\n", "a\nB\n", false), "edit +1 -1 "},
		{edit(twice, "x", "y", true), "edit +2 -2 "},
		{edit(twice, "x", "y", false), "edit +0 -0 The edit cannot apply: the text to replace occurs 2 times."},
		{edit(twice, "z", "y", false), "edit +0 -0 The edit cannot apply: the text to replace is not in the file."},
		{edit(twice, "x", strings.Repeat("y", 3<<20), true), "edit +0 -0 The text is larger than 4 MiB, so no diff is shown."},
		{edit(w.Path("new"), "", "y\n", false), "create +1 -0 "},
		{edit(w.Path("new"), "x", "y", false), "edit +0 -0 The edit cannot apply: the file does not exist."},
		{preview.Delete(twice), "delete +0 -2 "},
		{preview.Delete(w.Path("link")), "delete +0 -0 This is a link to twice, which stays."},
		{preview.Delete(w.Path("folder")), "delete +0 -0 This is a folder with 1 file (1 byte)."},
		{preview.Delete(w.Path("new")), "delete +0 -0 The file does not exist."},
	} {
		if got := summary(c.got); got != c.want {
			t.Errorf("%s: got %q, want %q", c.got.Path, got, c.want)
		}
	}
}

func summary(d preview.Diff) string {
	return fmt.Sprintf("%s +%d -%d %s", d.Change, d.Added, d.Removed, d.Note)
}

func TestPatch(t *testing.T) {
	w := fixture.New(t)
	w.Write("old", "a\r\nb\r\n")
	w.Write("taken", "t\n")
	diffs, err := preview.Patch(w.Root, `*** Begin Patch
*** Update File: old
*** Move to: taken
@@
-b
+B
*** Update File: taken
+c
*** Update File: old
-a
*** Add File: sub/new
+n
*** Update File: sub/new
-other
*** Delete File: taken
*** End Patch`)
	var got []string
	for _, d := range diffs {
		got = append(got, summary(d))
	}
	want := []string{
		"rename +1 -1 It replaces a file that exists.", "edit +1 -0 ", "edit +0 -0 The file does not exist.", "create +1 -0 ",
		"edit +0 -0 The change cannot be shown: hunk 1 does not match the file.", "delete +0 -3 ",
	}
	if err != nil || !slices.Equal(got, want) || diffs[0].OldPath != w.Path("old") || diffs[1].After != "a\nB\nc\n" {
		t.Errorf("got %q, %v", got, err)
	}
}
