package hook_test

import (
	"fmt"
	"strings"
	"testing"

	"gatepost/workspace/agent"
)

func TestVSCodeToolsAreJudgedByWhatTheyDo(t *testing.T) {
	w := trusted(t, `{"defaultPermission": "smart", "permission": {"bash": {"git push *": "deny"}}}`)
	w.Write(".gitignore", ".env\n")
	w.Write(".git/HEAD", "ref: refs/heads/main\n")
	w.Write(".git/objects/keep", "")
	w.Write(".git/refs/keep", "")
	w.Write(".env", "TOKEN=x\n")
	w.Write("package.json", `{"scripts": {"lint": "eslint .", "ship": "git push origin main"}}`)
	w.Write(".vscode/tasks.json", `{"tasks": [ // with a comment
		{"label": "look", "type": "shell", "command": "ls", "args": ["${workspaceFolder}"]},
		{"label": "release", "dependsOn": ["look", "push", "release"]},
		{"label": "push", "type": "process", "command": "git", "args": ["push", "origin"]},
		{"type": "npm", "script": "lint"},
		{"type": "npm", "script": "ship"},
		{"label": "preload", "type": "shell", "command": "ls", "options": {"env": {"LD_PRELOAD": "x.so"}}},
		{"label": "current", "type": "shell", "command": "echo", "args": ["a ${command:x}"]},
		{"label": "other", "type": "gulp", "task": "x"},
	]}`)
	for _, c := range []struct{ tool, input, want string }{
		{"semantic_search", `{"query": "login"}`, "allow"},
		{"get_changed_files", `{}`, "allow"},
		{"get_changed_files", `{"repositoryPath": "/etc"}`, "ask"},
		{"search_workspace_symbols", `{"symbolName": "main"}`, "allow"},
		{"memory", `{"command": "create", "path": "/memories/a.md"}`, ""},
		{"runTests", `{}`, "allow"},
		{"runTests", `{"files": ["ROOT/a_test.go"]}`, "allow"},
		{"runTests", `{"files": ["/opt/a_test.go"]}`, "ask"},
		{"run_task", `{"workspaceFolder": "ROOT", "id": "shell: look"}`, "allow"},
		{"run_task", `{"workspaceFolder": "ROOT", "id": "npm: lint"}`, "allow"},
		{"run_task", `{"workspaceFolder": "ROOT", "id": "npm: 4"}`, "deny"},
		{"run_task", `{"workspaceFolder": "ROOT", "id": "release"}`, "deny"},
		{"run_task", `{"workspaceFolder": "ROOT", "id": "preload"}`, "ask"},
		{"run_task", `{"workspaceFolder": "ROOT", "id": "current"}`, "ask"},
		{"run_task", `{"workspaceFolder": "ROOT", "id": "other"}`, "ask"},
		{"run_task", `{"workspaceFolder": "ROOT", "id": "missing"}`, "ask"},
		{"create_and_run_task", `{"workspaceFolder": "ROOT", "task": {"label": "new", "type": "shell", "command": "ls"}}`, "ask"},
		{"create_and_run_task", `{"workspaceFolder": "ROOT", "task": {"label": "new", "type": "shell", "command": "git", "args": ["push", "-f"]}}`, "deny"},
		{"create_and_run_task", `{"workspaceFolder": "ROOT", "task": {"label": "push", "type": "shell", "command": "ls"}}`, "deny"},
	} {
		if got := answer(w, agent.VSCode, "PreToolUse", c.tool, strings.ReplaceAll(c.input, "ROOT", w.Root), ""); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.tool, c.input, got, c.want)
		}
	}
	w.Write("deploy.pem", "key")
	if got := answer(w, agent.VSCode, "PreToolUse", "semantic_search", `{"query": "keys"}`, ""); got != "ask" {
		t.Errorf("a search of an index that holds a secret: got %q", got)
	}
}

func TestCursorReachesItsOwnFilesAndItsOtherRoots(t *testing.T) {
	w := trusted(t, `{"defaultPermission": "smart"}`)
	for _, name := range []string{"second/a", "untrusted/a", "closed/a", ".cursor/projects/p/terminals/1.txt", ".cursor/projects/p/mcp-auth.json"} {
		w.Write("~/"+name, "text")
	}
	w.Run("", "trust", w.Path("~/second"))
	w.Run("", "trust", w.Path("~/closed"))
	roots := fmt.Sprintf(`[%q, %q, %q, %q]`, w.Root, w.Path("~/second"), w.Path("~/untrusted"), w.Path("~"))
	for _, c := range []struct{ tool, input, want string }{
		{"Read", `{"file_path": "HOME/.cursor/projects/p/terminals/1.txt"}`, "allow"},
		{"Shell", `{"command": "head HOME/.cursor/projects/p/terminals/*.txt"}`, "allow"},
		{"Write", `{"file_path": "HOME/.cursor/projects/p/terminals/1.txt", "content": "x"}`, "deny"},
		{"Read", `{"file_path": "HOME/.cursor/projects/p/mcp-auth.json"}`, "deny"},
		{"Write", `{"file_path": "HOME/second/a", "content": "x"}`, "allow"},
		{"Shell", `{"command": "cp HOME/second/a b"}`, "allow"},
		{"Write", `{"file_path": "HOME/untrusted/a", "content": "x"}`, "deny"},
		{"Write", `{"file_path": "HOME/closed/a", "content": "x"}`, "deny"},
	} {
		payload := fmt.Sprintf("\ufeff"+`{"hook_event_name": "preToolUse", "cursor_version": "2", "conversation_id": "s", "cwd": "",
			"workspace_roots": %s, "tool_name": %q, "tool_input": %s}`+"\r\n", roots, c.tool, strings.ReplaceAll(c.input, "HOME", w.Dirs.Home))
		if got := w.Run(payload, "hook", agent.Cursor); wordOf(got) != c.want {
			t.Errorf("%s %s: got %+v, want %s", c.tool, c.input, got, c.want)
		}
	}
}
