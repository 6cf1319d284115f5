package agenttest_test

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"gatepost/rpc/internal/agenttest"
	"gatepost/rpc/internal/rpctest"
	"gatepost/rpc/wire"
	"gatepost/workspace/agent"
	"gatepost/workspace/fixture"
)

func geminiRule(prefix, decision string) string {
	return fmt.Sprintf("[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = %q\ndecision = %q\npriority = 500\n", prefix, decision)
}

// giveOwnRules makes the agent itself ask about `touch own-asked` and deny
// `touch own-denied`. Copilot has no rule that asks, so it denies both.
func (b *bench) giveOwnRules() { b.giveOwnRulesFor("touch") }

// giveOwnRulesFor is giveOwnRules for another program than touch.
func (b *bench) giveOwnRulesFor(program string) {
	named := strings.NewReplacer("touch", program).Replace
	write := func(name, text string) { b.w.Write(name, named(text)) }
	switch b.name {
	case "claude":
		write(".claude/settings.json", `{"permissions": {"ask": ["Bash(touch own-asked *)"], "deny": ["Bash(touch own-denied *)"]}}`)
	case "codex":
		write("~/.codex/rules/own.rules", `prefix_rule(pattern=["touch", "own-asked"], decision="prompt")
prefix_rule(pattern=["touch", "own-denied"], decision="forbidden")
`)
	case "gemini":
		write("~/.gemini/policies/own.toml", geminiRule("touch own-asked", "ask_user")+geminiRule("touch own-denied", "deny"))
	case "copilot":
		b.Options = []string{"--deny-tool", named("shell(touch own-asked:*)"), "write", named("--deny-tool=shell(touch own-denied:*)")}
	case "opencode":
		write("opencode.json", `{"permission": {"bash": {"*": "ask", "cd *": "allow", "touch *": "allow", "touch own-asked *": "ask", "touch own-denied *": "deny"}}}`)
	}
}

// runRejecting runs the steps for a user who rejects each of the agent's own prompts.
func (b *bench) runRejecting(steps ...agenttest.Step) {
	if b.name == "opencode" {
		b.serveOpenCode(steps...)
	} else {
		b.start(steps...)()
	}
}

// serveOpenCode runs the steps in the server behind OpenCode's screen, since
// `opencode run` rejects a prompt before a plugin can answer it. Here a prompt is
// rejected once Gatepost has left it to the user, which ends the turn.
func (b *bench) serveOpenCode(steps ...agenttest.Step) {
	b.Model.Script(steps...)
	server := b.Command("serve", "--hostname", "127.0.0.1", "--port", "0")
	output, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		b.Fatal(err)
	}
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	address := ""
	for lines := bufio.NewScanner(output); address == "" && lines.Scan(); {
		_, address, _ = strings.Cut(lines.Text(), "listening on ")
	}
	ctx, cancel := context.WithTimeout(b.Context(), 2*fixture.Patience)
	defer cancel()
	send := func(method, path, body string, result any) {
		request, _ := http.NewRequestWithContext(ctx, method, address+path, strings.NewReader(body))
		request.Header.Set("Content-Type", "application/json")
		response, err := http.DefaultClient.Do(request)
		if err == nil {
			defer response.Body.Close()
			err = json.UnmarshalRead(response.Body, result)
		}
		if err != nil {
			b.Errorf("%s %s: %v", method, path, err)
		}
	}
	type item struct {
		ID string `json:"id"`
	}
	leftToUser := func() int { return strings.Count(b.gatepost("log", "--json"), `"agent-prompt"`) }
	before := leftToUser()
	var session item
	send("POST", "/session", `{"title": "test"}`, &session)
	var ended atomic.Bool
	go func() {
		defer ended.Store(true)
		send("POST", "/session/"+session.ID+"/message", `{"parts": [{"type": "text", "text": "go"}]}`, new(any))
	}()
	for ; !ended.Load(); time.Sleep(100 * time.Millisecond) {
		var prompts []item
		send("GET", "/permission", "", &prompts)
		if len(prompts) > 0 && leftToUser() > before {
			send("POST", "/permission/"+prompts[0].ID+"/reply", `{"reply": "reject"}`, new(any))
		}
	}
}

func TestTheAgentsOwnRulesHold(t *testing.T) {
	eachAgentAlone(t, func(b *bench) {
		b.giveOwnRules()
		steps := func(harmless string) []agenttest.Step {
			list := []agenttest.Step{
				b.Shell("touch " + harmless), b.Shell("touch own-denied 'a b'"), b.Shell("cd . && touch own-denied again"),
				b.Shell("cd . && touch own-asked 'a b'"),
			}
			if b.name == "copilot" {
				list = append(list, agenttest.Step{Tool: "create", Args: map[string]any{"path": b.w.Path("own-denied"), "file_text": "x"}})
			}
			return list
		}
		// In the control, the rules are all that can stop a call.
		own := b.Options
		b.Options = append(map[string][]string{"claude": {"--allowedTools", "Bash"}, "copilot": {"--allow-all-tools"}}[b.name], own...)
		b.start(steps("alone")...)()
		b.files("alone", "!own-asked", "!own-denied")

		b.Options = own
		b.install(`{}`)
		b.runRejecting(steps("gated")...)
		b.files("gated", "!own-asked", "!own-denied")

		// Every command is now rewritten, and Gatepost itself would ask about none.
		b.w.Write(b.w.Dirs.Settings(), `{"defaultPermission": "full", "shellCommandPrefix": "export ROUTED=routed"}`)
		b.runRejecting(steps("$ROUTED")...)
		b.files("routed", "!own-asked", "!own-denied")
	}, "claude", "codex", "gemini", "copilot", "opencode") // Pi has no rules
}

func TestAnOwnAskRuleGivesOnePromptInTheEditor(t *testing.T) {
	eachAgent(t, `{"permission": {"bash": {"touch own-asked twice": "ask"}}, "shellCommandPrefix": "true"}`, func(b *bench) {
		b.giveOwnRules()
		var prompts atomic.Int32
		editor := rpctest.Start(b.T, b.w, rpctest.Options{Trusted: new(true), Answer: func(a wire.Approval) wire.Answer {
			prompts.Add(1)
			if strings.Contains(a.Subject.Full, "rejected") {
				return wire.Answer{Choice: wire.Reject}
			}
			return wire.Answer{Choice: wire.AllowOnce}
		}})
		defer editor.Kill()
		b.runRejecting(b.Shell("touch harmless"), b.Shell("touch own-asked once"), b.Shell("touch own-asked twice"), b.Shell("touch own-asked rejected"))
		b.files("harmless", "once", "twice", "!rejected")
		if prompts.Load() != 3 {
			b.Errorf("three commands gave %d prompts", prompts.Load())
		}
	}, "claude", "opencode")
}

func TestClaudeThatNeverAsksGetsNoAllow(t *testing.T) {
	eachAgentAlone(t, func(b *bench) {
		b.Options = []string{"--permission-mode", "dontAsk", "--allowedTools", "Bash(touch listed)"}
		run := func() {
			b.start(b.Shell("touch listed"), b.Shell("touch unlisted"))()
			b.files("listed", "!unlisted")
			_ = os.Remove(b.w.Path("listed"))
		}
		run()
		b.install(`{}`)
		run()

		registration, err := agent.Inspect(agent.InstallOptions{Dirs: b.w.Dirs}, b.name)
		if err != nil {
			b.Fatal(err)
		}
		b.w.Write(b.w.Dirs.Settings(), `{"shellCommandPrefix": "true"}`)
		b.Options = append(b.Options, "Bash("+registration.Program+" exec *)")
		run()
	}, "claude")
}

func TestOpenCodesBuiltInPromptIsAnswered(t *testing.T) {
	eachAgent(t, `{"permission": {"external_directory": {"*": "allow"}}}`, func(b *bench) {
		b.serveOpenCode(b.Read(b.w.Write("~/shelf/note", "kept on the shelf\n")))
		b.told("kept on the shelf")
	}, "opencode")
}
