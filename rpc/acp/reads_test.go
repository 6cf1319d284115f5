package acp_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatepost/workspace/fixture"
)

func TestGeminiReadsAreJudged(t *testing.T) {
	r := start(t, `{}`, "gemini-cli", object{})
	r.Write(".env", "SERVICE_TOKEN="+token+"\nNOTE=call(me\n")
	r.Write("src/main.go", "package main\n")
	for _, title := range []string{"'func main' within ./", "'TOKEN' in *.go within ./", "'TOKEN' within src/.../deep", "'print(' within ./", "'main'"} {
		r.permit("grep_search__"+title, object{"kind": "search", "title": title})
		r.outcome("yes")
	}
	for _, title := range []string{"'token' within ./", "'call(' within ./", "'TOKEN|' within src'", "'TOKEN' within a-lon...g-name", "no quotes"} {
		r.permit("grep_search__"+title, object{"kind": "search", "title": title})
		r.editor.choose(r.prompt(), "once")
		r.outcome("yes")
	}

	// A secret in an ordinary file asks once.
	read := object{"kind": "read", "locations": []object{{"path": r.Write("notes.txt", "key "+token+"\n")}}}
	r.permit("read_file__1", read)
	r.editor.choose(r.prompt("holds a secret", "!"+token), "once")
	r.outcome("yes")
	r.permit("read_file__2", read)
	r.outcome("yes")
}

func TestAnUnaskedSecretEndsGeminisTurn(t *testing.T) {
	r := start(t, `{}`, "gemini-cli", object{})
	begin := func(name string) {
		r.update(object{
			"sessionUpdate": "tool_call", "toolCallId": "read_file__1", "title": name, "kind": "read", "status": "in_progress",
			"locations": []object{{"path": r.Write(name, "A=b\n")}},
		})
	}
	begin("main.go")
	r.permit("1", command("ls"))
	r.outcome("yes")
	begin(".env")
	r.agent.next("session/cancel")
}

func TestAttachmentsAreJudged(t *testing.T) {
	r := start(t, `{"permission": {"read": {"private/*": "deny"}}}`, "demo", object{})
	attach := func(name, suffix string) {
		r.Write(name, "A=b\n")
		block := object{"type": "resource", "resource": object{"uri": "file://" + r.Root + "/" + suffix, "text": "A=b\n"}}
		r.editor.call("turn", "session/prompt", object{"prompt": []object{block}})
	}
	attach("private/plan.txt", "private/plan.txt")
	r.editor.next("refuses an attached file")
	attach(".env", "%2Eenv#L1")
	r.editor.choose(r.prompt("secrets-file"), "reject")
	r.editor.next(`"stopReason":"cancelled"`)
	attach(".env", ".env")
	r.editor.choose(r.prompt("secrets-file"), "once")
	r.agent.reply(r.agent.next("session/prompt", ".env"), object{"stopReason": "end_turn"})
	r.editor.next("end_turn")
	attach("main.go", "main.go")
	r.agent.next("session/prompt", "main.go")
}

func TestGeminiIsRefusedWhereItsRulesWouldNotHold(t *testing.T) {
	for want, args := range map[string][]string{"hides Gemini CLI's options": nil, "policyPaths": {"gemini", "--acp"}} {
		w := world(t, `{}`)
		w.Write(".gemini/settings.json", `{"policyPaths": ["rules"]}`)
		r := wire(t, w, append([]string{fixture.Binary(t), "acp", "--", "sh", "-c", relay}, args...)...)
		r.editor.begin()
		r.agent.reply(r.agent.next("initialize"), object{"protocolVersion": 1, "agentInfo": object{"name": "gemini-cli", "version": "1"}})
		r.editor.next("agentInfo")
		r.editor.open(w)
		r.editor.next(`"error"`, want)
	}
}

func TestAgentsAreKnownBehindLaunchers(t *testing.T) {
	w := world(t, `{}`)
	for line, want := range map[string]string{
		"-y @google/gemini-cli@latest --experimental-acp":          "gatepost.toml",
		"/lib/node_modules/@google/gemini-cli/dist/index.js --acp": "gatepost.toml",
		"/bin/gemini.cmd --acp --policy mine.toml -- rest":         "gatepost.toml -- rest",
		"@github/copilot --acp":                                    "--plugin-dir",
		"/code/gemini/agent.js --acp":                              "--acp\n",
	} {
		result := w.Run("", append([]string{"acp", "--", "sh", "-c", `echo "$@" >&2`, "sh"}, strings.Fields(line)...)...)
		if !strings.Contains(result.Stderr, want) {
			t.Errorf("%s: the agent got %q, want %q", line, result.Stderr, want)
		}
	}
	if left, _ := os.ReadDir(filepath.Join(w.Dirs.State, "acp")); len(left) > 0 {
		t.Errorf("files are left: %v", left)
	}
}

func TestOnlyReadsOfTheSameLinesAreALoop(t *testing.T) {
	r := start(t, `{}`, "gemini-cli", object{})
	path := r.Write("long.txt", "text\n")
	read := func(id string, line int) {
		r.permit("read_file__"+id, object{"kind": "read", "locations": []object{{"path": path, "line": line}}})
		r.update(object{"sessionUpdate": "tool_call_update", "toolCallId": "read_file__" + id, "status": "completed"})
	}
	for line, id := range []string{"a", "b", "c", "d"} {
		read(id, line)
		r.outcome("yes")
	}
	read("e", 3)
	r.outcome("yes")
	read("f", 3)
	r.prompt("doom")
}

func TestGeminisOwnAskRulesPrompt(t *testing.T) {
	r := start(t, `{}`, "gemini-cli", object{})
	r.Write("~/.gemini/extensions/guard/policies/guard.toml", `
[[rule]]
toolName = "read_file"
argsPattern = '"file_path":"docs/'
decision = "ask_user"
priority = 5

[[rule]]
toolName = "run_shell_command"
commandPrefix = ["touch", "git log"]
decision = "ask_user"
priority = 5
`)
	here := object{"type": "content", "content": object{"type": "text", "text": "[current working directory " + r.Root + "]"}}
	shell := func(line string) object { return object{"kind": "execute", "title": line, "content": []object{here}} }
	read := func(name string) object {
		return object{"kind": "read", "locations": []object{{"path": r.Write(name, "text\n")}}}
	}
	for id, call := range map[string]object{"read_file__1": read("src/a.txt"), "run_shell_command__2": shell("ls retouch")} {
		r.permit(id, call)
		r.outcome("yes")
	}
	for id, call := range map[string]object{"read_file__3": read("docs/a.txt"), "run_shell_command__4": shell("ls && touch a")} {
		r.permit(id, call)
		r.editor.choose(r.prompt("agent's own settings"), "once")
		r.outcome("yes")
	}
}
