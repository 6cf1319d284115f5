package replay

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"gatepost/workspace/fixture"
)

func run(t *testing.T, w *fixture.World, args ...string) (report Report) {
	t.Helper()
	result := w.Run("", append([]string{"replay", "--json", "--trusted"}, args...)...)
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatalf("%v: %+v", err, result)
	}
	return report
}

// claudeLine is one shell call in Claude Code's format.
func claudeLine(dir, session string, n int, command string) string {
	type object = map[string]any
	block := object{"type": "tool_use", "id": fmt.Sprintf("toolu_%s%020d", session, n), "name": "Bash", "input": object{"command": command}}
	data, _ := json.Marshal(object{"type": "assistant", "cwd": dir, "sessionId": session, "timestamp": "2026-03-01T10:00:00Z", "message": object{"content": []any{block}}})
	return string(data) + "\n"
}

func history(w *fixture.World, session string, commands ...string) string {
	var text strings.Builder
	for i, command := range commands {
		text.WriteString(claudeLine(w.Root, session, i, command))
	}
	return w.Write("~/.claude/projects/p/"+session+".jsonl", text.String())
}

func snapshot(w *fixture.World) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(w.Base, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		files[path] = string(data)
		return nil
	})
	return files
}

// The captures come from the real CLIs, with long texts cut and /workspace for the project.
func TestEachAgentsTranscripts(t *testing.T) {
	w := fixture.New(t)
	for from, to := range map[string]string{"claude": ".claude", "codex": ".codex", "gemini": ".gemini", "opencode": ".local/share/opencode"} {
		if err := os.CopyFS(w.Path("~/"+to), os.DirFS(filepath.Join("testdata", "home", from))); err != nil {
			t.Fatal(err)
		}
	}
	w.Write("~/.gemini/tmp/project/.project_root", "/workspace")
	w.Write("~/.codex/sessions/old.jsonl.zst", "")
	deny := w.Write("~/other.json", `{"permission": {"edit": {"/workspace/sub/*": "deny"}}}`)
	before := snapshot(w)
	got := run(t, w, "--settings", deny)
	if want := map[string]int{"claude": 4, "codex": 4, "gemini": 6, "opencode": 6}; !maps.Equal(got.Agents, want) {
		t.Errorf("calls by agent: %v", got.Agents)
	}
	// Two agents touch a file in sub, and one reads a file in the home directory.
	if got.Denied != 2 || got.Prompts != 1 || got.Unreadable != 0 || len(got.Skipped) != 1 {
		t.Errorf("%+v", got)
	}
	if got := run(t, w, "--agent", "codex"); got.Calls != 4 {
		t.Errorf("--agent: %+v", got)
	}
	if !maps.Equal(before, snapshot(w)) {
		t.Error("replay changed a file")
	}
}

func TestCodexTools(t *testing.T) {
	w := fixture.New(t)
	text := fmt.Sprintf(`{"type":"session_meta","payload":{"cwd":%q}}`+"\n", w.Root)
	for _, item := range []string{
		`"type":"custom_tool_call","name":"apply_patch","input":"*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch"`,
		`"type":"function_call","name":"shell","arguments":"{\"command\":[\"bash\",\"-lc\",\"ls | wc\"]}"`,
		`"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"ls\",\"sandbox_permissions\":\"require_escalated\"}"`,
		`"type":"function_call","namespace":"mcp__docs","name":"find","arguments":"{}"`,
	} {
		text += `{"type":"response_item","payload":{` + item + "}}\n"
	}
	if got := run(t, w, w.Write("~/r.jsonl", text)); got.Allowed != 3 || got.Asked != 1 || got.Deferred != 1 || !strings.Contains(fmt.Sprint(got.Causes), "docs:find") {
		t.Errorf("%+v", got)
	}
}

func TestSuggestionsAreSafeAndDoWhatTheySay(t *testing.T) {
	w := fixture.New(t)
	w.WriteSmartSettings("")
	w.Write(".env", "A=b\n")
	for _, session := range []string{"a", "b", "c"} {
		history(w, session, "ls", "git commit -m one", "git commit -m two", "git commit -m two", "tidyup check",
			"rm -r src", "git push --force", "git reset --hard", "cat .env", "curl https://example.com")
	}
	got := run(t, w)
	if got.Calls != 30 || got.Asked != 27 || got.Prompts != 21 || got.PromptsPer100 != 70 || got.Causes[0].Cause != "destructive" {
		t.Errorf("%+v", got)
	}
	if s := got.Suggestions; len(s) != 2 || s[0].Removes != 3 || s[1].Removes != 3 || fmt.Sprint(s[1].Rule.CommandPrefix) != "[tidyup check]" {
		t.Fatalf("%+v", s)
	}
	_, advice, _ := strings.Cut(w.Run("", "replay", "--trusted").Stdout, "its command does.\n")
	if after := run(t, w, "--mode", "smart", "--settings", w.Write("~/new.json", "{"+advice+"}")); after.PromptsPer100 != got.Suggestions[1].PromptsPer100 {
		t.Errorf("with %s there are %v prompts", advice, after.PromptsPer100)
	}
	if out := w.Run("", "replay", "--mode", "full").Stdout; !strings.Contains(out, "27 allowed, 3 asked") {
		t.Error(out)
	}
}

func TestOutputIsRedactedAndEscaped(t *testing.T) {
	const secret = "plum-7f3a9c1e5b2d4086"
	w := fixture.New(t)
	w.Write(".env", "SERVICE_TOKEN="+secret+"\n")
	history(w, "a", secret+" 1", secret+" 2", "x\x1b[2J\u202e 1", "x\x1b[2J\u202e 2", "y\u009b 1", "y\u009b 2")
	for _, format := range []string{"--json", "--json=false"} {
		out := w.Run("", "replay", "--trusted", "--mode", "smart", format).Stdout
		if strings.Contains(out, secret) || strings.ContainsAny(out, "\x1b\u202e\u009b") || !strings.Contains(out, "[REDACTED]") {
			t.Errorf("%q", out)
		}
	}
}

func TestTheDecisionLog(t *testing.T) {
	w := fixture.New(t)
	for i, use := range []string{
		`"Bash","tool_input":{"command":"git push"}`, `"Read","tool_input":{"file_path":".env"}`,
		`"Grep","tool_input":{"pattern":"a \"b\"","path":"."}`, `"WebFetch","tool_input":{"url":"https://example.com/a"}`,
	} {
		w.Run(fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s","tool_use_id":"%d","cwd":%q,"tool_name":%s}`, i, w.Root, use), "hook", "claude")
	}
	if got := run(t, w, "--log"); got.Allowed != 1 || got.Asked != 3 || got.Denied != 0 || got.Sessions != 1 {
		t.Errorf("%+v", got)
	}
}

func TestUntidyInput(t *testing.T) {
	w := fixture.New(t)
	line := claudeLine(w.Root, "a", 0, "ls")
	text := "\uFEFF" + strings.ReplaceAll(line+"\n"+line+claudeLine("/elsewhere", "b", 1, "ls")+line[:len(line)-2], "\n", "\r\n")
	file := w.Write("~/t.jsonl", text)
	if got := run(t, w, file); got.Calls != 2 || got.Unreadable != 1 || got.FolderGone != 1 {
		t.Errorf("%+v", got)
	}
	if got := run(t, w, "--root", ".", file); got.Calls != 1 {
		t.Errorf("--root: %+v", got)
	}
	for want, args := range map[string][]string{
		"no tool call to replay":  {},
		"without --agent":         {"--since", "2026-04-01", file},
		"format that Gatepost":    {w.Write("notes.txt", "hello")},
		"no such file":            {"missing"},
		"the database is damaged": {w.Write("x.db", sqliteMagic)},
	} {
		if got := w.Run("", append([]string{"replay"}, args...)...); got.Code != 1 || !strings.Contains(got.Stderr, want) {
			t.Errorf("%v: %+v", args, got)
		}
	}
}
