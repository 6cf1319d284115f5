package acp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"gatepost/policy/redact"
	"gatepost/workspace/fixture"
)

const rules = `{"permission": {"bash": {"touch denied": "deny"}, "edit": {"asked.txt": "ask"}}}`

func TestOtherMessagesPassUntouchedAndInOrder(t *testing.T) {
	r := start(t, rules, "demo", object{})
	var lines []string
	for i := range 300 {
		lines = append(lines,
			fmt.Sprintf(`{ "method":"_x/note", "params":{"n":%d.0,"s":"\u00e9\ud83d"}, "jsonrpc":"2.0" }`, i),
			fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"fs/read_text_file","params":{"sessionId":"s","path":%q}}`, i, r.Path("a.txt")),
			fmt.Sprintf(`{"jsonrpc":"2.0","id":"r%d","error":{"code":1,"message":"%s"}}`+"\r", i, strings.Repeat("x", i*i)))
	}
	for _, way := range [][2]*side{{r.agent, r.editor}, {r.editor, r.agent}} {
		go way[0].raw(strings.Join(lines, "\n"))
		for _, want := range lines {
			if got := way[1].any().text; got != want {
				t.Fatalf("got %.200s\nwant %.200s", got, want)
			}
		}
	}
}

func TestPermissionRequests(t *testing.T) {
	r := start(t, rules, "demo", object{})
	r.permit("1", command("git status"))
	r.outcome("yes")
	r.permit("2", command("touch denied"))
	r.outcome("no")
	r.editor.holds(r.editor.any().text, "Gatepost refused a call")

	for _, id := range []string{"3", "4"} { // once is once
		r.permit(id, command("git push"))
		r.editor.choose(r.prompt("git push", `"toolCallId":"`+id+`"`), "once")
		r.outcome("yes")
		r.permit("after"+id, command("ls"))
		r.outcome("yes")
	}
	r.permit("5", command("git push"))
	r.editor.choose(r.prompt(), "session")
	r.outcome("yes")
	r.permit("6", command("git push"))
	r.outcome("yes")

	r.permit("7", command("rm -r src # ``` [x](https://example.com)"))
	r.editor.choose(r.prompt("\"````\\n"), "reject")
	r.outcome("no")
	r.agent.next("session/cancel")

	r.permit("8", object{"title": "git status", "kind": "execute"}) // a title is no command
	r.editor.choose(r.prompt("unknown-tool"), "invented")
	r.outcome("no")
	r.agent.holds(r.Run("", "log").Stdout, "git push", "touch denied", "demo")
}

func TestCapturedRequests(t *testing.T) {
	for _, agent := range []string{"gemini", "copilot", "opencode"} {
		t.Run(agent, func(t *testing.T) {
			r := start(t, `{"defaultPermission": "ask"}`, agent, object{})
			r.Write("notes.txt", "hello world\n")
			for kind, shown := range map[string]string{"execute": `"title":"touch made.txt"`, "edit": "goodbye world"} {
				data, err := os.ReadFile(filepath.Join("..", "..", "testdata", "payloads", agent, "acp-request_permission-"+kind+".json"))
				var request struct {
					Params object `json:"params"`
				}
				if err != nil || json.Unmarshal([]byte(strings.ReplaceAll(string(data), "/workspace", r.Root)), &request) != nil {
					t.Fatal(err)
				}
				request.Params["sessionId"] = "s"
				r.agent.call(1, "session/request_permission", request.Params)
				r.editor.choose(r.prompt(shown, "!unknown-tool"), "once")
				r.agent.next(`once"`)
			}
		})
	}
}

func TestACommandIsJudgedInItsDirectory(t *testing.T) {
	t.Run("gemini", func(t *testing.T) {
		r := start(t, `{}`, "gemini-cli", object{})
		text := object{"type": "content", "content": object{"type": "text", "text": "[in .git] (tidy [up] (now))"}}
		r.permit("run_shell_command__1", object{"kind": "execute", "title": "touch config", "content": []any{text}})
		r.prompt("git-internals")
	})
	t.Run("opencode", func(t *testing.T) {
		r := start(t, `{}`, "OpenCode", object{})
		r.update(object{"sessionUpdate": "tool_call", "toolCallId": "1", "title": "bash", "kind": "execute", "status": "pending"})
		r.permit("1", command("touch config"))
		r.update(object{"sessionUpdate": "tool_call_update", "toolCallId": "1", "status": "in_progress", "rawInput": object{"command": "touch config", "workdir": ".git"}})
		r.prompt("git-internals")
	})
}

func TestOnePromptForAnEditAndItsWrite(t *testing.T) {
	r := start(t, rules, "demo", object{})
	path := r.Write("asked.txt", "one\ntwo\n")
	write := func(content string) {
		r.agent.call("w", "fs/write_text_file", object{"path": path, "content": content})
	}
	r.permit("1", object{"kind": "edit", "content": []object{{"type": "diff", "path": path, "oldText": "two", "newText": "three"}}})
	r.editor.choose(r.prompt(`"newText":"one\nthree\n","oldText":"one\ntwo\n"`), "once")
	r.outcome("yes")
	write("something else\n")
	r.editor.choose(r.prompt("something else"), "reject")
	r.agent.next("The user rejected")
	r.agent.next("session/cancel")
	write("one\nthree\n")
	r.editor.next("fs/write_text_file")
	write("one\nthree\n")
	r.prompt()
}

func TestOnePromptForAHookAPermissionAndATerminal(t *testing.T) {
	r := start(t, `{}`, "Copilot", object{})
	payload, _ := json.Marshal(object{"sessionId": "s", "cwd": r.Root, "timestamp": 1, "toolName": "bash", "toolArgs": object{"command": "git push"}})
	env, _ := os.ReadFile(filepath.Join(r.Dirs.Temp, "agent.env"))
	hook := r.Command(fixture.Binary(t), "hook", "copilot")
	hook.Env, hook.Stdin = strings.Split(strings.TrimSpace(string(env)), "\n"), strings.NewReader(string(payload))
	answer := make(chan []byte)
	go func() {
		out, _ := hook.Output()
		answer <- out
	}()
	r.editor.choose(r.prompt("git push"), "once")
	r.agent.holds(string(<-answer), `"allow"`)
	r.permit("1", command("git push"))
	r.outcome("yes")
	r.agent.call(2, "terminal/create", object{"command": "git push", "env": []object{{"name": "LD_PRELOAD", "value": "x.so"}}})
	r.prompt("LD_PRELOAD")
	r.agent.call(3, "terminal/create", object{"command": "bash", "args": []string{"-lc", "git push"}})
	r.editor.next("terminal/create", `"id":3`)
	r.agent.call(4, "terminal/create", object{"command": "git push"})
	r.prompt()
}

func TestSecretsAreHiddenAndSurviveAnEdit(t *testing.T) {
	const secret = "plum-7f3a9c1e5b2d4086"
	r := start(t, `{}`, "demo", object{})
	r.Write(".env", "SERVICE_TOKEN="+secret+"\n")
	text := "port = 1\r\nkey = " + secret + "\r\n"
	path := r.Write("app.conf", text)
	r.agent.raw(fmt.Sprintf(`{"id":"\u0061","method":"fs/read_text_file","params":{"sessionId":"s","path":%q}}`, path))
	r.editor.reply(r.editor.next("fs/read_text_file"), object{"content": text})
	shown := r.agent.next("[REDACTED]", "!"+secret).at("result", "content").(string)
	r.agent.call(2, "fs/write_text_file", object{"path": path, "content": strings.Replace(shown, "1", "2", 1)})
	if got := r.editor.next("fs/write_text_file").at("params", "content"); got != strings.Replace(text, "1", "2", 1) {
		t.Errorf("the editor is to write %q", got)
	}
	r.agent.call(3, "fs/write_text_file", object{"path": path, "content": strings.Replace(shown, "key", "name", 1)})
	r.agent.next("in place of a secret")
	r.agent.call(4, "terminal/output", object{"terminalId": "t"})
	r.editor.reply(r.editor.next("terminal/output"), object{"output": text, "truncated": false})
	r.agent.next("[REDACTED]", "!"+secret, `"truncated":false`, redact.Notice)
	r.agent.call(5, "fs/read_text_file", object{"path": r.Path(".env")})
	r.prompt("secrets-file")
}

func TestTerminalsRunInTheSandbox(t *testing.T) {
	fixture.Need(t, "bwrap")
	r := start(t, `{"defaultPermission": "full", "sandbox": {"mode": "workspace-write"}}`, "demo", object{})
	r.Write("probe.sh", "#!/bin/sh\ntouch \"$1-$CI\" ~/outside\n")
	r.agent.call(1, "terminal/create", object{"command": "./probe.sh", "args": []string{"a b"}, "env": []object{{"name": "CI", "value": "it's"}}})
	create := r.editor.next("terminal/create", `!"name":"CI"`)
	out, _ := r.Command(create.at("params", "command").(string), "-c", create.at("params", "args", 1).(string)).CombinedOutput()
	if _, err := os.Stat(r.Path("a b-it's")); err != nil {
		t.Errorf("%v\n%s", err, out)
	} else if _, err := os.Stat(r.Path("~/outside")); err == nil {
		t.Error("the command wrote outside the project")
	}
}

func TestCancellingWithdrawsAPrompt(t *testing.T) {
	r := start(t, `{}`, "demo", object{})
	r.permit("1", command("git push"))
	late := r.prompt()
	r.update(object{"sessionUpdate": "agent_message_chunk"})
	r.editor.holds(r.editor.any().text, "agent_message_chunk") // a prompt holds nothing up
	r.editor.call(nil, "session/cancel", object{})
	r.agent.next("session/cancel")
	r.outcome("cancelled")
	r.editor.next("$/cancel_request")
	r.editor.choose(late, "once")

	r.agent.call(2, "terminal/create", object{"command": "git push"})
	r.prompt()
	r.agent.send(object{"method": "$/cancel_request", "params": object{"requestId": 2}})
	r.agent.next("-32800")
	r.editor.next("$/cancel_request")

	r.permit("3", command("git pull"))
	r.editor.reply(r.prompt(), object{"outcome": object{"outcome": "cancelled"}})
	r.outcome("cancelled")
	r.permit("4", command("git fetch"))
	r.editor.send(object{"id": r.prompt().at("id"), "error": object{"code": -32603, "message": "broken"}})
	r.outcome("no")
}

func TestWhatCannotBeJudgedIsRefused(t *testing.T) {
	r := start(t, `{"defaultPermission": "full"}`, "demo", object{})
	path := fmt.Sprintf(`"sessionId":"s","path":%q`, r.Path("a"))
	for text, want := range map[string]string{
		`{"id":1,"method":"fs/read_text_file","params":{` + path + `,"Path":"/b"}}`:                                      "absolute path",
		`{"id":1,"method":"_x","Method":"fs/read_text_file","params":{` + path + `}}`:                                    "given once",
		`{"id":1,"method":"fs/read_text_file","params":{"sessionId":"s","path":"a"}}`:                                    "absolute path",
		`{"id":1,"method":"fs/read_text_file","params":{"sessionId":"other","path":"/a"}}`:                               "no session",
		`{"id":1,"method":"fs/write_text_file","params":{` + path + `}}`:                                                 "its content",
		`{"id":1,"method":"fs/delete_file","params":{` + path + `}}`:                                                     "-32601",
		`{"id":1,"method":"terminal/create","params":{"sessionId":"s","command":7}}`:                                     "needs a command",
		`{"id":1,"method":"fs/write_text_file","params":{` + path + `,"content":"` + strings.Repeat("x", 32<<20) + `"}}`: "32 MiB",
	} {
		r.agent.raw(text)
		r.agent.next(`"error"`, `"id":1`, want)
	}
	r.agent.raw("Loading...\n" + `{"id":{"a":1,"a":2}}` + "\n" + `[{"id":1,"method":"terminal/create"}]` + "\n" + `{"method":"fs/write_text_file","params":{` + path + `,"content":""}}`)
	r.agent.raw(`{"method":"_end"}`)
	r.editor.next("_end")
}

func modes(current string) object {
	var list, values []object
	for _, id := range []string{"default", "plan", "autoEdit", "yolo", "novel"} {
		list, values = append(list, object{"id": id, "name": id}), append(values, object{"value": id, "name": id})
	}
	return object{"modes": object{"currentModeId": current, "availableModes": list}, "configOptions": []object{
		{"id": "mode", "name": "Mode", "type": "select", "currentValue": current, "options": []object{{"group": "g", "name": "G", "options": values}}},
		{"id": "allow_all", "name": "All", "type": "boolean", "currentValue": false},
		{"id": "thinking", "name": "Think", "type": "select", "currentValue": "on", "options": []object{{"value": "on", "name": "On"}}},
	}}
}

func TestModesAreCapped(t *testing.T) {
	for _, settings := range []string{`{}`, `{"defaultPermission": "full", "maxMode": "smart"}`} {
		r := start(t, settings, "demo", modes("default"))
		r.editor.holds(r.opened.text, "plan", "thinking", "!autoEdit", "!yolo", "!novel", "!allow_all")
		r.editor.valid("NewSessionResponse", r.opened.at("result"))
		r.editor.call(1, "session/set_mode", object{"modeId": "yolo"})
		r.editor.next("wider than Gatepost's mode, smart")
		r.editor.call(2, "session/set_config_option", object{"configId": "allow_all", "type": "boolean", "value": true})
		r.editor.next("wider than")
		for _, step := range [][2]string{{"plan", "no"}, {"default", "yes"}} {
			r.editor.call(3, "session/set_mode", object{"modeId": step[0]})
			r.agent.reply(r.agent.next(step[0]), object{})
			r.editor.next(`"result"`)
			r.permit("4", command("touch a"))
			r.outcome(step[1])
		}
		r.permit("5", object{"kind": "switch_mode"})
		r.editor.next(`"id":"5"`, "allow_once", "!allow_always")
	}
	full := start(t, `{"defaultPermission": "full"}`, "demo", modes("default"))
	full.editor.holds(full.opened.text, "yolo", "novel", "allow_all")

	r := start(t, `{}`, "demo", modes("yolo"))
	r.editor.call(1, "session/prompt", object{"prompt": []any{}})
	r.editor.next("acts without asking")
	r.update(object{"sessionUpdate": "current_mode_update", "currentModeId": "default"})
	r.editor.any()
	r.editor.call(2, "session/prompt", object{"prompt": []any{}})
	r.agent.next("session/prompt")
}

func TestStartingAndEnding(t *testing.T) {
	w := fixture.New(t)
	fixture.Need(t, "sh")
	if got := w.Run("", "acp", "--", "sh", "-c", `printf '{"method":"_bye"}'; exit 7`); got.Code != 7 || got.Stdout != `{"method":"_bye"}`+"\n" {
		t.Errorf("an agent that ends: %+v", got)
	}
	if got := w.Run("", "acp", "sleep", "1000"); got.Code != 0 {
		t.Errorf("an agent that outstays the editor: %+v", got)
	}
	if got := w.Run("", "acp", "--", "no-such-agent"); got.Code != 1 || !strings.Contains(got.Stderr, "cannot start the agent") {
		t.Errorf("a missing agent: %+v", got)
	}
	if got := w.Run("", "acp", "--", fixture.Binary(t), "acp", "true"); !strings.Contains(got.Stderr, "an agent may not") {
		t.Errorf("an agent as the editor: %+v", got)
	}
}
