package state_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gatepost/workspace/agent"
	"gatepost/workspace/file"
	"gatepost/workspace/fixture"
	"gatepost/workspace/state"
)

// TestMain lets the test binary play an agent, its hook, a changing subcommand, or a session's writer.
func TestMain(m *testing.M) {
	if dir := os.Getenv("SESSION_WRITER"); dir != "" {
		state.WriteSessionOften(dir)
		return
	}
	dirs, _ := file.DirsFromEnv()
	switch os.Args[len(os.Args)-1] {
	case "hook":
		if err := state.MarkAgent(dirs, state.AgentBehind(state.CallingProcess())); err != nil {
			fmt.Println(err)
		}
	case "change":
		fmt.Println("refused:", state.RefuseAgent(dirs) != nil)
	case "agent":
		for line := range strings.Lines(os.Getenv("LINES_TO_RUN")) {
			out, _ := exec.Command("sh", "-c", strings.TrimSpace(line)+"; :").CombinedOutput()
			fmt.Print(string(out))
		}
	default:
		os.Exit(m.Run())
	}
}

func TestRefuseAgent(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no agent is recognised by descent on Windows")
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name    string
		argv    []string
		lines   string
		refused bool
	}{
		{"an agent's command", []string{"claude"}, "$G hook\n$G change", true},
		{"deep below it", []string{"/opt/bin/codex"}, "$G hook\nenv -i HOME=$HOME sh -c \"$G change; :\"", true},
		{"an agent run by node", []string{"node", "--no-warnings", "/lib/node_modules/@google/gemini-cli/dist/index.js"}, "$G hook\n$G change", true},
		{"with only the state moved", []string{"claude"}, "$G hook\nXDG_STATE_HOME=$TMPDIR $G change", true},
		{"with the settings folder as home", []string{"claude"}, "$G hook\nGATEPOST_HOME=$HOME/.config/gatepost $G change", true},
		{"another Gatepost home", []string{"claude"}, "$G hook\nGATEPOST_HOME=$TMPDIR $G change", false},
		{"an agent that never called the hook", []string{"claude"}, "CLAUDECODE=1 $G change", false},
		{"an editor's terminal", []string{"code"}, "$G hook\n$G change", false},
		{"an editor with a file named like an agent", []string{"nvim", "claude"}, "$G hook\n$G change", false},
		{"the variable", []string{"cron"}, "GATEPOST_AGENT_SHELL=$VALUE $G change", true},
		{"the variable, for another home", []string{"cron"}, "GATEPOST_AGENT_SHELL=$VALUE GATEPOST_HOME=$TMPDIR $G change", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := fixture.New(t)
			cmd := w.Command(self)
			cmd.Args = append(c.argv, "agent")
			cmd.Env = append(cmd.Env, "G="+self, "LINES_TO_RUN="+c.lines, "VALUE="+agent.ShellValue(w.Dirs))
			if out, err := cmd.CombinedOutput(); err != nil || string(out) != fmt.Sprintln("refused:", c.refused) {
				t.Fatalf("%v: %s", err, out)
			}
			if out, _ := w.Command(self, "change").Output(); string(out) != "refused: false\n" {
				t.Errorf("in the user's own terminal: %s", out)
			}
			state.PruneMarks(w.Dirs)
			if marks, _ := filepath.Glob(filepath.Join(w.Dirs.State, "agents", "*")); len(marks) > 0 {
				t.Errorf("the marks of ended agents stay: %v", marks)
			}
		})
	}
}

func TestAReusedIdIsAnotherProcess(t *testing.T) {
	self := state.OwnProcess()
	if earlier := (state.Process{PID: self.PID, Start: self.Start - 1}); !self.Alive() || earlier.Alive() {
		t.Errorf("alive: this process %v, an earlier one %v", self.Alive(), earlier.Alive())
	}
}
