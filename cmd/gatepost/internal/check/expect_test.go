package check_test

import (
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"gatepost/workspace/fixture"
)

func want(t *testing.T, got fixture.Result, code int, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if part, absent := strings.CutPrefix(text, "!"); got.Code != code || strings.Contains(got.Stdout+got.Stderr, part) == absent {
			t.Errorf("want status %d and %q, got %+v", code, text, got)
		}
	}
}

// example returns the first block of a language in the manual.
func example(t *testing.T, language string) string {
	page, err := os.ReadFile("../../../../docs/teams.md")
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(page), "```"+language+"\n")
	text, _, _ = strings.Cut(text, "```")
	return text
}

func TestTheManualsExampleHoweverItIsSaved(t *testing.T) {
	w := fixture.New(t)
	w.Write(".gatepost/settings.json", example(t, "jsonc"))
	w.Write(w.Dirs.Settings(), `{"defaultPermission": "plan"}`)
	text := example(t, "text")
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", " \r\n"), string(wide), strings.ReplaceAll(text, "allow ", "\tALLOW\t")} {
		want(t, w.Run("", "test", w.Write("expected.txt", saved)), 0, "10 passed, 0 failed")
	}
	want(t, w.Run("", "test", "--trusted=false", "expected.txt"), 1, "expected allow, got ask")
	want(t, w.Run("", "test", "--settings", w.Dirs.Settings(), "expected.txt"), 1, "expected allow, got deny")
	if _, err := os.Stat(w.Dirs.State); err == nil {
		t.Error("the run left state behind")
	}
}

func TestFailuresNameTheLineAndTheRule(t *testing.T) {
	const token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	w := fixture.New(t)
	w.Write(".gatepost/settings.json", "{\n\"permission\": {\"bash\": {\"ls *\": \"deny\"}}}")
	w.Write("e.txt", "# first\nallow ls -l\nask(destructive) git push\nallow sudo \x1b[2J "+token+"\ncwd .git\nask touch config")
	want(t, w.Run("", "test", "e.txt"), 1, "e.txt:2: expected allow, got deny", ".gatepost/settings.json:2:",
		"e.txt:3: expected ask (destructive), got ask (network)", "!\x1b", "!"+token, "1 passed, 3 failed")
}

func TestMistakesAreNeverAPass(t *testing.T) {
	w := fixture.New(t)
	w.Write("e.txt", "alow ls\nask raed: .env\nask\nmode turbo\ntrusted maybe\nask {\"tool\": \"read\"}\nask( x) ls\nask mcp: docs\n")
	want(t, w.Run("", "test", "e.txt"), 2, "e.txt:1: a line starts", "e.txt:2: the word before", "e.txt:3: the verdict needs", "e.txt:4: the mode",
		"e.txt:5: trusted", "e.txt:6: a read call needs", "e.txt:7: name the finding", "e.txt:8: name an MCP", "!passed")
	want(t, w.Run("", "test", w.Write("e.txt", "# nothing\n")), 2, "expects nothing")
	want(t, w.Run("", "test", "missing.txt"), 2, "missing.txt")
	want(t, w.Run("", "test"), 2, "name a file")
	w.Write(".gatepost/settings.json", `{"permision": {}}`)
	want(t, w.Run("", "test", w.Write("e.txt", "allow ls")), 2, "settings.json:1", "permision")
}
