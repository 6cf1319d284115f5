package settings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/workspace/file"
)

func path(dotted string) []string { return strings.Split(dotted, ".") }

func write(t *testing.T, text string) string {
	file := filepath.Join(t.TempDir(), "settings.json")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func read(file string) string {
	data, _ := os.ReadFile(file)
	return string(data)
}

func TestChangesKeepTheRestOfTheText(t *testing.T) {
	deny := Rule{Tool: "bash", Action: "deny", CommandPrefix: []string{"rm"}}
	const rule = `{"tool": "bash", "action": "deny", "commandPrefix": ["rm"]}`
	for _, c := range []struct {
		before string
		change Change
		after  string
	}{
		{"{}\n", Set(path("a.b"), 1), "{\n  \"a\": {\n    \"b\": 1\n  }\n}\n"},
		{"{\n\t\"a\": 1 // why\n}", Set(path("b.c"), 2), "{\n\t\"a\": 1, // why\n\t\"b\": {\n\t\t\"c\": 2\n\t}\n}"},
		{"{\r\n  \"a\": 1,\r\n}\r\n", Set(path("b"), 2), "{\r\n  \"a\": 1,\r\n  \"b\": 2,\r\n}\r\n"},
		{"{\n  // nothing yet\n}", Set(path("b"), 2), "{\n  // nothing yet\n  \"b\": 2\n}"},
		{`{ "a": /* x */ 1 /* y */, "b": 2 }`, Set(path("a"), 3), `{ "a": /* x */ 3 /* y */, "b": 2 }`},
		{`{"p": {"bash": "ask"}}`, Set(path("p.bash.ls"), "allow"), "{\"p\": {\"bash\": {\n  \"*\": \"ask\",\n  \"ls\": \"allow\"\n}}}"},
		{"{\n  // one\n  \"a\": 1, // two\n  \"b\": 2\n}", Unset(path("a")), "{\n  // one\n  // two\n  \"b\": 2\n}"},
		{"{\n  \"a\": 1, // one\n  \"b\": 2\n}", Unset(path("b")), "{\n  \"a\": 1 // one\n}"},
		{"{\n  \"a\": 1,\n  \"b\": 2,\n}", Unset(path("b")), "{\n  \"a\": 1,\n}"},
		{`{"a": [1, 2, 3]}`, Unset(path("a.1")), `{"a": [1, 3]}`},
		{`{"a": ["x"]}`, Append(path("a"), "x", "y", "y"), `{"a": ["x", "y"]}`},
		{"{}", AddRules("", deny), "{\n  \"rules\": [\n    " + rule + "\n  ]\n}"},
		{`{"rules": [` + rule + `]}`, AddRules("", deny), `{"rules": [` + rule + `]}`},
		{`{"projectConfig": {"/a": {"rules": [` + rule + `]}}}`, RemoveRule("/a", deny), `{"projectConfig": {"/a": {"rules": []}}}`},
	} {
		if got, err := Rewrite(c.before, c.change); got != c.after {
			t.Errorf("%s\nbecame\n%s\n%v; want\n%s", c.before, got, err, c.after)
		}
	}
}

func TestAddingThenRemovingRestoresStrictJSON(t *testing.T) {
	for _, before := range []string{`{"a":[]}`, `{"a":[0]}`, `{ "a": [ 0 ] }`, "{\r\n\t\"a\": [\r\n\t\t0\r\n\t]\r\n}\r\n", "{\"a\": [\n 0]}"} {
		added, err := Rewrite(before, Append(path("a"), Raw(`{"x": [{"y": 1}]}`)), Set(path("b"), true))
		if err != nil || !jsontext.Value(added).IsValid() {
			t.Errorf("%q became %q, %v", before, added, err)
		}
		after, _ := Rewrite(added, Unset(path("b")), Unset(path(fmt.Sprint("a.", strings.Count(before, "0")))))
		equal(t, after, before)
	}
}

func TestEditKeepsTheEncoding(t *testing.T) {
	for _, mark := range []string{"", "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		before, _ := file.EncodeLike([]byte(mark), "{\r\n  // é\r\n}\r\n")
		want, _ := file.EncodeLike([]byte(mark), "{\r\n  // é\r\n  \"loginShell\": true\r\n}\r\n")
		file := write(t, string(before))
		equal(t, Edit(file, Set(path("loginShell"), true)), nil)
		equal(t, read(file), string(want))
	}
}

func TestEditRefuses(t *testing.T) {
	ok := Set(path("loginShell"), true)
	for _, c := range []struct {
		text   string
		change Change
		want   string
	}{
		{`{"rules": [`, ok, "settings.json:1: the text ends too early; nothing was changed"},
		{``, ok, "empty"},
		{`{"version": 2}`, ok, "newer Gatepost"},
		{`{"loginShell": false, "loginShell": false}`, ok, "appears twice"},
		{`{}`, Set(path("loginShell"), "yes"), "true or false"},
		{`{}`, Set(path("shellCommandPrefix"), strings.Repeat("x", MaxSize)), "limit of 1 MiB"},
		{`{}`, Set(path("rules"), Raw(`[], "loginShell": true`)), "not JSON"},
		{`{"rules": [{"tool": "bash", "action": "deny"}]}`, RemoveRule("/a", Rule{Tool: "bash", Action: "deny"}), "not found"},
	} {
		file := write(t, c.text)
		if err := Edit(file, Append(path("presets"), "a"), c.change); err == nil || !strings.Contains(err.Error(), c.want) || read(file) != c.text {
			t.Errorf("%s: got %v and %.100s", c.text, err, read(file))
		}
	}
	// A fault that was there already does not block other changes.
	equal(t, Edit(write(t, `{"colour": 1}`), ok), nil)
}

func anything(string, string) error { return nil }

func TestProposals(t *testing.T) {
	const before = `{"permission": {"bash": {"a": "allow", "b": "deny"}}, "presets": ["x"], "secrets": {"words": ["hunter2"]}} // mine`
	for patch, want := range map[string]string{
		`{"defaultPermission": "full", "presets": null}`:                       `defaultPermission: (none) -> "full"|presets[]: "x" -> (none)`,
		`{"permission.bash.b": "ask"}`:                                         `permission.bash.b: "deny" -> "ask"`,
		`{"permission": {"bash": {"b": "deny", "a": "allow"}}}`:                `permission.bash.a: "allow" -> "allow" (moved to the end)`,
		`{"permission": {"bash": {"a": "allow", "*": "allow", "b": "deny"}}}`:  `permission.bash.*: (none) -> "allow" (before permission.bash.b)`,
		`{"secrets.words": ["hunter3"]}`:                                       `secrets.words[]: (none) -> "[hidden]"|secrets.words[]: "[hidden]" -> (none)`,
		`{"projectConfig": {"/a": {"proxy": {"url": "http://me:hunter2@p"}}}}`: `projectConfig./a.proxy.url: (none) -> "http://[hidden]@p"`,
	} {
		file := write(t, before)
		p, err := Propose(file, patch, anything)
		if err != nil {
			t.Fatalf("%s: %v", patch, err)
		}
		equal(t, strings.Join(p.Lines, "|"), want)
		equal(t, read(file), before)
		equal(t, Edit(file, p.Change()), nil)
		if _, err := Propose(file, patch, anything); !errors.Is(err, ErrNoChange) || !strings.HasSuffix(read(file), "// mine") {
			t.Errorf("%s, after applying it: %v, %s", patch, err, read(file))
		}
	}

	var many []string
	for i := range maxLines + 1 {
		many = append(many, fmt.Sprintf(`"p%d"`, i))
	}
	for patch, want := range map[string]string{
		`[]`: "JSON object", `{"preset": []}`: `did you mean "presets"`, `{"sandbox": {"mode": "on"}}`: "must be one of",
		`{"permissionAllow": [` + strings.Join(many, ",") + `]}`: "limit of 24",
	} {
		if _, err := Propose(write(t, before), patch, anything); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", patch, err)
		}
	}
}

func TestAProposalDoesNotOverwriteALaterChange(t *testing.T) {
	file := write(t, "{}")
	p, _ := Propose(file, `{"rules": []}`, anything)
	equal(t, Edit(file, AddRules("", Rule{Tool: "bash", Action: "deny"})), nil)
	equal(t, Edit(file, p.Change()), ErrOutdated)
}
