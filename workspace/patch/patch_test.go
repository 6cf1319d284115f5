package patch_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"gatepost/workspace/fixture"
	"gatepost/workspace/patch"
)

func describe(files []patch.File, err error) string {
	if err != nil {
		return err.Error()
	}
	var parts []string
	for _, f := range files {
		text := fmt.Sprintf("%s %s>%s", [...]string{"modify", "create", "delete", "rename", "copy"}[f.Op], f.Old, f.New)
		if len(f.Also) > 0 {
			text += fmt.Sprintf(" also %q", f.Also)
		}
		parts = append(parts, text+map[bool]string{true: " link"}[f.Link()]+map[bool]string{true: " binary"}[f.Binary])
	}
	return strings.Join(parts, "; ")
}

func envelope(body string) string { return "*** Begin Patch\n" + body + "*** End Patch\n" }

const (
	change = "@@ -1 +1 @@\n-a\n+b\n"
	first  = "--- a/x\n+++ b/x\n" + change
	other  = " of the patch starts a change that is not a plain unified diff"
)

var names = []struct{ text, want string }{
	{"a message\n\n" + first + "-- \n2.39\n", "modify x>x"},
	{"--- x.orig\t2020-01-01\n+++ x\t2020-01-02\n" + change, `modify x>x also ["x.orig"]`},
	{"--- old/x\n+++ new/x\n" + change, `modify new/x>new/x also ["old/x" "x"]`},
	{"--- a/x y\n+++ b/x y\n" + change, `modify x y>x y also ["x"]`},
	{"--- a/x\t2020-01-01\n+++ b/x\t1970-01-01 00:00:00 +0000\n@@ -1 +0,0 @@\n-a\n", "delete x>"},
	{"Index: z\n====\n" + first, `modify x>x also ["z"]`},
	{"diff --git a/x b/y\n" + first, `modify x>x also ["y"]`},
	{"--- a/x\n+++ b/x\n@@ -1,9 +1,9 @@\n-a\n+b\n--- a/y\n+++ b/y\n" + change, "modify x>x; modify y>y"},
	{"--- a/x\n+++ b/x\n@@ -1 +1 @@\n--- a/y\n+++ b/y\n" + change, `modify x>x also ["y"]`},
	{first + " --- a/y\n +++ b/y\n", "line 6" + other},
	{first + "*** a/y\n--- b/y\n***************\n", "line 6" + other},
	{first + "Index: y\n1c1\n< a\n", "line 7" + other},
	{first + "- --- a/y\n", "line 6" + other},
	{first + envelope("*** Delete File: y\n"), "line 6" + other},
	{"diff --git a/x y b/z w\nold mode 100644\n", "the patch has a change without a file name"},
	{"--- \"a/x\n+++ b/x\n", "line 1 of the patch has file names that cannot be read"},
	{"--- \"a/x\\000\"\n+++ b/x\n", "a file name in the patch holds a NUL or a carriage return"},
	{"only words\n", "the patch names no file"},
	{envelope("*** Add File: a b\n+x\n  *** Delete File: /c \n*** Update File: d\n*** Move to: e\n@@ f\n-x\n*** End of File\n"), "create >a b; delete /c>; rename d>e"},
	{"<<'EOF'\n" + envelope("*** Delete File: x\n") + "EOF\n", "delete x>"},
	{envelope("*** Update File: x\n-a\n *** Delete File: y\n"), `modify x>x also ["y"]`},
	{envelope("*** Delete File:  x\n"), `delete x> also [" x"]`},
	{envelope("*** Delete File: x\n") + envelope("*** Delete File: y\n"), "delete x>; delete y>"},
	{envelope("*** Delete File: x\n*** Copy File: y\n"), "line 3 of the patch is neither a file header nor part of a change"},
	{envelope("*** Add File: x\n*** Move to: y\n"), "line 3 of the patch has a Move to without an Update File"},
}

func TestNames(t *testing.T) {
	for _, c := range names {
		for _, text := range []string{c.text, "\ufeff" + strings.ReplaceAll(c.text, "\n", "\r\n")} {
			if got := describe(patch.Parse(text)); got != c.want {
				t.Errorf("%q\n got %s\nwant %s", text, got, c.want)
			}
		}
	}
	if got := describe(patch.ParseStrip(first, 0)); got != `modify b/x>b/x also ["a/x"]` {
		t.Error(got)
	}
}

func TestReadsWhatGitWrites(t *testing.T) {
	w := fixture.New(t)
	long := func(word string) string { return strings.Repeat(word+"\n", 30) }
	before := map[string]string{
		"copied": long("c"), "gone": "g\n", "mode it": "m\n", "moved from": long("m"), "no end": "a\nb", "sql": "-- a\nx\n", "é\t\"": "a\r\nb\r\n",
	}
	for name, text := range before {
		w.Write(name, text)
	}
	w.Git("add", ".")
	w.Git("commit", "-qm", "first")
	w.Git("rm", "-q", "gone", "moved from")
	for name, text := range map[string]string{
		"copy": long("c") + "more\n", "moved é": long("m"), "no end": "a\nb\nc", "sql": "++ b\nx\n", "é\t\"": "a\r\nB\r\n", "empty": "", "image": "\x00\x01",
	} {
		w.Write(name, text)
	}
	w.Link("link", "../target")
	w.Git("add", ".")
	w.Git("update-index", "--chmod=+x", "mode it")
	w.Git("commit", "-qm", "second")
	for _, command := range []string{"show --format=", "show --format= -U0", "format-patch --stdout -1"} {
		files, err := patch.Parse(w.Git(append(strings.Fields(command), "--binary", "--find-copies-harder")...))
		want := "copy copied>copy; create >empty; delete gone>; create >image binary; create >link link; modify mode it>mode it; " +
			"rename moved from>moved é; modify no end>no end; modify sql>sql; modify é\t\">é\t\""
		if got := describe(files, err); got != want {
			t.Fatalf("%s: %s", command, got)
		}
		for _, f := range files {
			want, _ := os.ReadFile(w.Path(f.New))
			if f.Link() {
				want = []byte("../target")
			}
			if got, err := f.Apply(before[f.Old]); (err != nil) != f.Binary || err == nil && got != string(want) {
				t.Errorf("%s: %s became %q, %v", command, f.New, got, err)
			}
		}
	}
}

func TestApply(t *testing.T) {
	update := func(body string) string { return envelope("*** Update File: x\n" + body) }
	for _, c := range []struct{ before, patch, want string }{
		{"new\nnew\na\n", first, "new\nnew\nb\n"},
		{"z\r\na\r\n", first, "z\r\nb\r\n"},
		{"a\nc\n", "--- x\n+++ x\n@@ -1 +1 @@\n-a\n+b\n-c\n+d\n", "b\nd\n"},
		{"z\n", first, "hunk 1 does not match the file"},
		{"x\nf\nx\n", update("@@ f\n-x\n+y\n"), "x\nf\ny\n"},
		{"x\nx\n", update("-x\n+y\n*** End of File\n"), "x\ny\n"},
		{"  x\nx\n", update("-x\n+y\n"), "  x\ny\n"},
		{"  a\u2014b\nc", update(" a-b\n+y\n"), "  a\u2014b\ny\nc\n"},
		{"a\n", update("-a\n+b\n\n"), "b\n"},
		{"a\nb", update("@@\n+end\n@@\n-a\n+A\n"), "A\nb\nend\n"},
		{"a\n", update("@@ missing\n-a\n"), "hunk 1 does not match the file"},
		{strings.Repeat("a\n", 50_000), update(strings.Repeat(" a\n", 20_000) + "-b\n"), "the patch takes too long to match with the file"},
	} {
		files, err := patch.Parse(c.patch)
		if err != nil {
			t.Fatal(err)
		}
		got, err := files[0].Apply(c.before)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%.80q: got %.80q, want %q", c.patch, got, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range names {
		f.Add(c.text, "a\nx\n")
	}
	f.Fuzz(func(t *testing.T, text, before string) {
		files, err := patch.Parse(text)
		if (err == nil) == (len(files) == 0) {
			t.Fatalf("%d files, with error %v", len(files), err)
		}
		for _, file := range files {
			if (file.Old == "") != (file.Op == patch.Create) || (file.New == "") != (file.Op == patch.Delete) {
				t.Errorf("names do not fit the operation: %+v", file)
			}
			_, _ = file.Apply(before)
		}
	})
}
