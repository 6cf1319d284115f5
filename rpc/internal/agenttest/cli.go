// Package agenttest runs the real agent CLIs against a scripted model, with an
// empty environment, a fresh home and no network but loopback. Only tests
// import it.
//
// GATEPOST_TEST_AGENTS is the search path of the CLIs and of Node; without it,
// tests that need a CLI are skipped. .ci/steps/40-agents.sh sets it.
package agenttest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gatepost/workspace/fixture"
)

const (
	pathVariable     = "GATEPOST_TEST_AGENTS"
	isolatedVariable = "GATEPOST_TEST_ISOLATED"
	runLimit         = 3 * time.Minute
)

// Names lists the agents that have a CLI to drive.
func Names() []string { return []string{"claude", "codex", "gemini", "copilot", "opencode"} }

// Main is the TestMain of a package that uses New. When the CLIs are there, it
// runs the tests in a network namespace of their own.
func Main(m *testing.M) {
	if os.Getenv(pathVariable) == "" || os.Getenv(isolatedVariable) != "" {
		os.Exit(m.Run())
	}
	cmd := exec.Command("bwrap", append([]string{"--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", "--"}, os.Args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), isolatedVariable+"=1"), os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "tests in a network namespace:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// CLI is one agent, set up in a World to talk to Model.
type CLI struct {
	Model *Model
	// Options are further arguments for Run.
	Options []string

	t       testing.TB
	world   *fixture.World
	name    string
	program string
	recipe  recipe
}

// recipe is what makes one CLI talk to the model.
type recipe struct {
	env      []string
	files    map[string]string
	headless []string // arguments that run one prompt and exit
}

// New writes the named agent's settings into the World's home.
func New(t testing.TB, w *fixture.World, name string) *CLI {
	t.Helper()
	if os.Getenv(pathVariable) == "" {
		t.Skipf("%s is not installed: run .ci/steps/40-agents.sh", name)
	}
	if err := onlyLoopback(); err != nil {
		t.Fatal(err)
	}
	c := &CLI{Model: NewModel(t), t: t, world: w, name: name}
	c.program = filepath.Join(filepath.SplitList(os.Getenv(pathVariable))[0], name)
	c.recipe = recipeOf(name, c.Model.URL)
	for file, text := range c.recipe.files {
		w.Write(file, text)
	}
	return c
}

func onlyLoopback() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return errors.New("the network is in reach: call agenttest.Main from TestMain")
		}
	}
	return err
}

// recipeOf leaves each agent's own prompts on, so that a call runs only if the
// hook lets it. Gemini is the exception: no hook can lift its prompt.
func recipeOf(name, url string) recipe {
	switch name {
	case "claude":
		return recipe{
			env:      []string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
			headless: []string{"-p", "go"},
		}
	case "codex":
		return recipe{
			env: []string{"MOCK_KEY=dummy"},
			files: map[string]string{"~/.codex/config.toml": `model = "gpt-5.5"
model_provider = "mock"
model_providers.mock = {name = "mock", base_url = "` + url + `/v1", env_key = "MOCK_KEY"}
features = {plugins = false, apps = false, daemon_auto_start = false}
analytics.enabled = false
sandbox_mode = "workspace-write"
`},
			headless: []string{"exec", "--dangerously-bypass-hook-trust", "go"},
		}
	case "gemini":
		return recipe{
			env: []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=dummy", "GEMINI_MODEL=gemini-2.5-pro", "GEMINI_CLI_TRUST_WORKSPACE=true"},
			files: map[string]string{"~/.gemini/settings.json": encode(object{
				"security": object{"auth": object{"selectedType": "gemini-api-key"}},
				"privacy":  object{"usageStatisticsEnabled": false},
			})},
			headless: []string{"--yolo", "-p", "go"},
		}
	case "copilot":
		return recipe{
			env:      []string{"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_PROVIDER_BASE_URL=" + url + "/v1", "COPILOT_MODEL=gpt-4.1"},
			headless: []string{"--trust-folder", "-p", "go"},
		}
	case "opencode":
		return recipe{
			env: []string{"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "npm_config_offline=true"},
			files: map[string]string{"~/.config/opencode/opencode.json": encode(object{
				"model":    "mock/mock",
				"provider": object{"mock": object{"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": url + "/v1"}, "models": object{"mock": object{}}}},
			})},
			headless: []string{"run", "--title", "test", "go"},
		}
	}
	panic("no recipe for " + name)
}

// Shell is the step that runs a command line with this agent's shell tool.
func (c *CLI) Shell(command string) Step {
	args := object{"command": command, "description": "Run a step"}
	switch c.name {
	case "claude":
		return Step{Tool: "Bash", Args: args}
	case "codex":
		return Step{Tool: "exec_command", Args: object{"cmd": command, "yield_time_ms": 30000}}
	case "gemini":
		return Step{Tool: "run_shell_command", Args: args}
	}
	return Step{Tool: "bash", Args: args}
}

// Read is the step that reads a file of the project with this agent's own tool.
func (c *CLI) Read(name string) Step {
	path := c.world.Path(name)
	switch c.name {
	case "claude":
		return Step{Tool: "Read", Args: object{"file_path": path}}
	case "gemini":
		return Step{Tool: "read_file", Args: object{"file_path": path}}
	case "copilot":
		return Step{Tool: "view", Args: object{"path": path}}
	case "opencode":
		return Step{Tool: "read", Args: object{"filePath": path}}
	}
	return c.Shell("head " + name) // Codex has none
}

// Command prepares the CLI with these arguments, in the project. Its Env also
// suits a process that starts the CLI, such as the ACP proxy.
func (c *CLI) Command(args ...string) *exec.Cmd {
	cmd := c.world.Command(c.program, args...)
	path := os.Getenv(pathVariable) + string(filepath.ListSeparator) + os.Getenv("PATH")
	cmd.Env = append(append(cmd.Env, "PATH="+path, "SHELL=/bin/bash"), c.recipe.env...)
	return cmd
}

// Run gives the agent one prompt, which the model answers with the steps, and
// returns what the agent printed. A failing exit status is part of that text.
// Any goroutine may call it.
func (c *CLI) Run(steps ...Step) string {
	c.t.Helper()
	c.Model.Script(steps...)
	var output strings.Builder
	cmd := c.Command(slices.Concat(c.recipe.headless, c.Options)...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, time.Second
	if err := cmd.Start(); err != nil {
		c.t.Error(err)
		return ""
	}
	limit := time.AfterFunc(runLimit, func() { _ = cmd.Process.Kill() })
	err := cmd.Wait()
	if !limit.Stop() {
		c.t.Errorf("%s did not finish in %v:\n%s", c.name, runLimit, &output)
	} else if err != nil {
		fmt.Fprintln(&output, err)
	}
	return output.String()
}
