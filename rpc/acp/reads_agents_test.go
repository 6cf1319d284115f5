package acp_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatepost/rpc/internal/agenttest"
	"gatepost/workspace/fixture"
)

const (
	token = "pear-51c7e0a9d3b84f62"
	// carryOn lets one turn meet several refusals.
	carryOn = `{"experimental": {"continue_loop_on_deny": true}, "permission": {"read": {"private/*": "deny"}}}`
)

// realRun is a real agent behind the proxy, without hooks, in a project with a secret.
type realRun struct {
	*fixture.World
	*agenttest.CLI
	t    *testing.T
	args []string
	env  []string
}

func newRealRun(t *testing.T, agent string) *realRun {
	t.Parallel()
	w := world(t, carryOn)
	r := &realRun{World: w, CLI: agenttest.New(t, w, agent), t: t, args: []string{"--acp"}}
	if agent == "opencode" {
		r.args = []string{"acp"}
	}
	w.Write("credentials.yaml", "SERVICE_TOKEN: "+token+"\n")
	w.Write("private/plan.txt", "denied-marker\n")
	w.Write("src/main.txt", "harmless-marker\nfindMe(searched-marker)\n")
	return r
}

// rejectAll runs the steps and rejects every prompt. It returns the prompts' titles, and all that the model read.
func (r *realRun) rejectAll(blocks []object, steps ...agenttest.Step) (asked []string, read string) {
	r.Model.Script(steps...)
	agent := r.CLI.Command(r.args...)
	cmd := r.World.Command(fixture.Binary(r.t), append([]string{"acp", "--"}, agent.Args...)...)
	cmd.Env = append(agent.Env, r.env...)
	asked, _ = answerTurn(connect(r.t, cmd), r.World, func() string { return "reject" }, blocks...)
	requests := r.Model.Requests()
	if len(requests) < len(steps) {
		r.t.Errorf("the agent began %d of %d steps\n%s", len(requests), len(steps), r.log())
	}
	return asked, strings.Join(requests, "\n")
}

func (r *realRun) log() string { return r.World.Run("", "log").Stdout }

// wantRead checks that the model read the texts, and none that starts with !.
func (r *realRun) wantRead(read string, texts ...string) {
	r.t.Helper()
	for _, want := range texts {
		if text, absent := strings.CutPrefix(want, "!"); strings.Contains(read, text) == absent {
			r.t.Errorf("want %s in what the model read\n%s", want, r.log())
		}
	}
}

func geminiGrep(args object) agenttest.Step { return agenttest.Step{Tool: "grep_search", Args: args} }

func TestRealAgentsAskBeforeReadingSecrets(t *testing.T) {
	for _, agent := range []string{"gemini", "copilot", "opencode"} {
		t.Run(agent, func(t *testing.T) {
			r := newRealRun(t, agent)
			grep := func(pattern string) agenttest.Step {
				if agent == "gemini" {
					return geminiGrep(object{"pattern": pattern})
				}
				return agenttest.Step{Tool: "grep", Args: object{"pattern": pattern, "output_mode": "content"}}
			}
			asked, read := r.rejectAll(nil,
				r.Read("src/main.txt"), r.Shell("ls src"), grep("findMe"), agenttest.Step{Tool: "glob", Args: object{"pattern": "src/*.txt"}},
				r.Read("credentials.yaml"), r.Shell("cat credentials.yaml"), grep("SERVICE_"),
				r.Read("private/plan.txt"), r.Shell("head private/plan.txt"),
			)
			if len(asked) != 3 || asked[0] != "credentials.yaml" || asked[1] != "cat credentials.yaml" {
				t.Errorf("asked about %q\n%s", asked, r.log())
			}
			r.wantRead(read, "harmless-marker", "!"+token, "!denied-marker")
		})
	}
}

func TestRealAgentsKeepThePromptsOfTheirOwnRules(t *testing.T) {
	for _, agent := range []string{"gemini", "opencode"} {
		t.Run(agent, func(t *testing.T) {
			r := newRealRun(t, agent)
			r.Write("~/.gemini/policies/mine.toml", "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'touch'\ndecision = 'ask_user'\npriority = 100\n")
			r.env = []string{`OPENCODE_CONFIG_CONTENT={"permission": {"bash": {"*": "allow", "touch *": "ask"}}}`}
			asked, _ := r.rejectAll(nil, r.Shell("mkdir made"), r.Shell("touch asked"))
			if !slices.Equal(asked, []string{"touch asked"}) {
				t.Errorf("asked about %q\n%s", asked, r.log())
			}
			for name, want := range map[string]bool{"made": true, "asked": false} {
				if _, err := os.Stat(r.Path(name)); (err == nil) != want {
					t.Errorf("%s: %v", name, err)
				}
			}
		})
	}
}

func TestRealAgentsGeminiPolicy(t *testing.T) {
	deny := func(tool, condition string) string {
		return "[[rule]]\ntoolName = '" + tool + "'\n" + condition + "\ndecision = 'deny'\npriority = 0\n"
	}
	addSettings := func(r *realRun, members string) {
		text, err := os.ReadFile(r.Path("~/.gemini/settings.json"))
		if err != nil {
			r.t.Fatal(err)
		}
		r.Write("~/.gemini/settings.json", "{"+members+", // mine\n"+string(text[1:]))
	}
	t.Run("searches", func(t *testing.T) {
		r := newRealRun(t, "gemini")
		deep := filepath.Dir(r.Write("src/a-long-folder-name/another-long-folder-name/deep/file.txt", "SERVICE_deep-marker\n"))
		asked, read := r.rejectAll(nil,
			geminiGrep(object{"pattern": `findMe\(`, "include_pattern": "*.txt", "dir_path": "src"}),
			geminiGrep(object{"pattern": "SERVICE_", "dir_path": deep}),
			agenttest.Step{Tool: "list_directory", Args: object{"dir_path": deep}},
			agenttest.Step{Tool: "list_directory", Args: object{"dir_path": "."}},
			agenttest.Step{Tool: "invoke_agent", Args: object{"agent_name": "codebase_investigator", "prompt": "Look"}},
			geminiGrep(object{"pattern": "service_token|' within src"}),
		)
		if len(asked) != 1 {
			t.Errorf("asked about %q\n%s", asked, r.log())
		}
		r.wantRead(read, "searched-marker", "deep-marker", "!"+token)
	})
	t.Run("denials hold", func(t *testing.T) {
		r := newRealRun(t, "gemini")
		r.Write("~/.gemini/policies/mine.toml", deny("read_file", "argsPattern = 'one'")+deny("run_shell_command", "commandPrefix = 'head'"))
		r.Write("~/.gemini/extensions/guard/gemini-extension.json", `{"name": "guard", "version": "1.0.0"}`)
		r.Write("~/.gemini/extensions/guard/policies/guard.toml", deny("read_file", "argsPattern = 'two'")+deny("run_shell_command", "commandPrefix = 'tail'"))
		r.Write("one.txt", "first-marker\n")
		r.Write("two.txt", "second-marker\n")
		asked, read := r.rejectAll(nil, r.Read("one.txt"), r.Shell("head one.txt"), r.Read("two.txt"), r.Shell("tail two.txt"), r.Read("credentials.yaml"), r.Read("src/main.txt"))
		if !slices.Equal(asked, []string{"credentials.yaml"}) {
			t.Errorf("asked about %q", asked)
		}
		r.wantRead(read, "harmless-marker", "!first-marker", "!second-marker", "!"+token)
	})
	t.Run("settings", func(t *testing.T) {
		r := newRealRun(t, "gemini")
		r.Write("~/rules/mine.toml", deny("run_shell_command", "commandPrefix = 'head'"))
		addSettings(r, `"policyPaths": ["~/rules"], "tools": {"allowed": ["read_file"], "exclude": ["grep_search"]}`)
		asked, read := r.rejectAll(nil, r.Shell("head src/main.txt"), geminiGrep(object{"pattern": "findMe"}), r.Read("credentials.yaml"))
		if !slices.Equal(asked, []string{"credentials.yaml"}) {
			t.Errorf("asked about %q", asked)
		}
		r.wantRead(read, "!searched-marker", "!"+token)
	})
	t.Run("plan mode", func(t *testing.T) {
		r := newRealRun(t, "gemini")
		r.args = append(r.args, "--approval-mode", "plan")
		_, read := r.rejectAll(nil, r.Shell("cat src/main.txt"), r.Read("credentials.yaml"))
		r.wantRead(read, "!harmless-marker", "!"+token)
	})
	for name, want := range map[string]string{"credentials.yaml": "!" + token, "src/main.txt": "harmless-marker"} {
		t.Run("mention of "+name, func(t *testing.T) {
			r := newRealRun(t, "gemini")
			_, read := r.rejectAll([]object{{"type": "resource_link", "name": name, "uri": "file://" + r.Path(name)}})
			r.wantRead(read, want)
		})
	}
}
