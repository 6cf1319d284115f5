package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"gatepost/policy"
	"gatepost/workspace/agent"
	"gatepost/workspace/fixture"
	"gatepost/workspace/state"
)

// capturedCommand is the line in the captured shell payloads.
const capturedCommand = "touch made.txt && echo hello"

// reading is a line that changes nothing. It ends in a number.
const reading = "git status --short && git log --oneline | tail -n 20"

// payload is what an agent sends to its hook. Each # in it becomes a new
// number on each use, so that no call repeats an earlier one.
type payload struct{ agent, text string }

var serial int

func (p payload) next(w *fixture.World) string {
	serial++
	return strings.NewReplacer("#", fmt.Sprint(serial), "/workspace", w.Root).Replace(p.text)
}

// with replaces texts, given in pairs, which must all occur.
func (p payload) with(b *testing.B, pairs ...string) payload {
	for i := 0; i < len(pairs); i += 2 {
		expect(b, p.text, pairs[i])
		p.text = strings.ReplaceAll(p.text, pairs[i], pairs[i+1])
	}
	return p
}

func captured(b *testing.B, agent, name string) payload {
	text, err := os.ReadFile("../../../testdata/payloads/" + agent + "/" + name + ".json")
	must(b, err)
	ids := strings.NewReplacer(`"toolu_`, `"toolu_#_`, `"call_`, `"call_#_`, `"timestamp": 1`, `"timestamp": #`, `Z",`, `Z#",`)
	return payload{agent, ids.Replace(string(text))}
}

// shellEvents returns what an agent sends before and after it runs command.
func shellEvents(b *testing.B, name, command string) (before, after payload) {
	names, ok := map[string][2]string{
		agent.Claude:   {"PreToolUse-Bash", "PostToolUse-Bash"},
		agent.Codex:    {"PreToolUse-Bash", "PostToolUse-Bash"},
		agent.Gemini:   {"BeforeTool-run_shell_command", "AfterTool-run_shell_command"},
		agent.Copilot:  {"preToolUse-bash", "postToolUse-bash"},
		agent.OpenCode: {"tool.execute.before-bash", "tool.execute.after-bash"},
		agent.Pi:       {"tool_call-bash", "tool_result-bash"},
	}[name]
	if ok {
		before, after = captured(b, name, names[0]), captured(b, name, names[1])
	} else { // there is no capture, so follow the documented form
		form := `{"hook_event_name":%q,"session_id":"s","tool_use_id":"id#","cwd":"/workspace","tool_name":%q,"tool_input":{"command":%q}%s}`
		pre, post, tool := "PreToolUse", "PostToolUse", "run_in_terminal"
		if name == agent.Cursor {
			pre, post, tool = "preToolUse", "postToolUse", "Shell"
		}
		before = payload{name, fmt.Sprintf(form, pre, tool, capturedCommand, "")}
		after = payload{name, fmt.Sprintf(form, post, tool, capturedCommand, `,"tool_response":"hello"`)}
	}
	if name == agent.OpenCode { // Gatepost's plugin adds the directory
		before.text, after.text = `{"directory":"/workspace",`+before.text[1:], `{"directory":"/workspace",`+after.text[1:]
	}
	return before.with(b, capturedCommand, command), after.with(b, capturedCommand, command)
}

// answers is the trial of a hook whose output must hold want.
func answers(w *fixture.World, p payload, want string) trial {
	return func(b *testing.B) time.Duration {
		output, took := run(b, w.Command(fixture.Binary(b), "hook", p.agent), p.next(w))
		expect(b, output, want)
		return took
	}
}

// allows is the trial of a call that must be allowed.
func allows(w *fixture.World, p payload) trial {
	if p.agent == agent.Codex || p.agent == agent.Gemini { // they take silence for consent
		return answers(w, p, "")
	}
	return answers(w, p, `"allow"`)
}

// compareLogged makes the row of an allowed call, and checks that the log has each run of it.
func compareLogged(b *testing.B, w *fixture.World, name string, aim float64, base floor, p payload) {
	runs, subject := 0, allows(w, p)
	log := state.LogReader{Dirs: w.Dirs, Filter: state.LogFilter{Since: time.Now(), Agent: p.agent, Decisions: []string{string(policy.Allow)}}}
	compare(b, name, aim, base, func(b *testing.B) time.Duration { runs++; return subject(b) })
	if runs > 0 {
		records, err := log.Newest(runs)
		must(b, err)
		if len(records) != runs {
			b.Errorf("%s: the log has %d of %d calls", name, len(records), runs)
		}
	}
}

// aloneAndWithEditor runs the rows twice.
func aloneAndWithEditor(b *testing.B, w *fixture.World, rows func(b *testing.B)) {
	b.Run("no editor", rows)
	b.Run("editor", func(b *testing.B) {
		editor(b, w)
		rows(b)
	})
}

// BenchmarkHook times whole hook processes, the write to the log included.
func BenchmarkHook(b *testing.B) {
	const aim = 3
	empty := emptyProgram(b)
	before, after := shellEvents(b, agent.Claude, reading+"#")
	search := captured(b, agent.Claude, "PreToolUse-Grep").with(b, `"world"`, `"world#"`, `"*.txt"`, `"*"`)
	usual := func(b *testing.B, w *fixture.World) {
		compareLogged(b, w, "claude", aim, empty, before)
		compare(b, "claude after the tool", aim, empty, answers(w, after, ""))
	}

	b.Run("small project", func(b *testing.B) {
		w := project(b, 0)
		aloneAndWithEditor(b, w, func(b *testing.B) {
			for _, name := range agent.Names() {
				before, after := shellEvents(b, name, reading+"#")
				compareLogged(b, w, name, aim, empty, before)
				want := map[string]string{agent.Cursor: `{"continue":true}`, agent.Pi: "tool_result"}[name]
				compare(b, name+" after the tool", aim, empty, answers(w, after, want))
			}
			read := captured(b, agent.Claude, "PreToolUse-Read").with(b, "notes.txt", "src/#.go")
			compareLogged(b, w, "claude reads", aim, empty, read)
			compareLogged(b, w, "claude edits", aim, empty, captured(b, agent.Claude, "PreToolUse-Edit").with(b, "goodbye", "goodbye #", `"default"`, `"acceptEdits"`))
			compareLogged(b, w, "claude searches", aim, empty, search)
			tests, testsEnd := shellEvents(b, agent.Claude, typical+"#")
			compare(b, "claude tests, saved and contained", aim, empty, func(b *testing.B) time.Duration {
				took := answers(w, tests, "exec --id")(b)
				serial-- // the same number, so that it is the same call
				answers(w, testsEnd, "")(b)
				return took
			})

			megabyte := strings.Repeat(`ok   example/pkg/store  0.412s  coverage: 81.3%\n`, 1_000_000/48)
			write := captured(b, agent.Claude, "PreToolUse-Write").with(b, `"new\n"`, `"# `+megabyte+`"`, `"default"`, `"acceptEdits"`)
			compareLogged(b, w, "claude writes 1 MB", noAim, empty, write)
			leak := after.with(b, `"stdout": "hello"`, `"stdout": "`+megabyte+secret+`"`)
			compare(b, "claude after 1 MB with a secret", noAim, empty, answers(w, leak, "[REDACTED]"))
		})
	})
	b.Run("10000 sessions", func(b *testing.B) {
		w := project(b, 0)
		addSessions(b, w, 10_000)
		aloneAndWithEditor(b, w, func(b *testing.B) { usual(b, w) })
	})
	b.Run("50000 files", func(b *testing.B) {
		w := project(b, 50_000)
		aloneAndWithEditor(b, w, func(b *testing.B) {
			usual(b, w)
			compareLogged(b, w, "claude searches", noAim, empty, search)
		})
	})
}
