package check_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"gatepost/policy"
	"gatepost/workspace"
	"gatepost/workspace/fixture"
)

const (
	managed = `{"maxMode": "smart", "locked": ["presets"], "permission": {"bash": {"tidyup *": "ask"}}}`
	// loose tries to lift each of those.
	loose = `{"defaultPermission": "full", "presets": ["git-local"], "rules": [
		{"tool": "bash", "action": "allow", "commandPrefix": ["tidyup"], "clears": ["unlisted-command"]}]}`
)

func TestAManagedFileCanBeTested(t *testing.T) {
	w := fixture.New(t)
	w.Write(".gatepost/settings.json", `{"permission": {"bash": {"tidyup *": "allow"}}}`)
	w.Write("e.txt", "mode full\nask rm -r src\nask tidyup all\n")
	want(t, w.Run("", "test", "e.txt"), 1, "0 passed")
	want(t, w.Run("", "test", "--managed", w.Write("~/managed.json", managed), "e.txt"), 0, "2 passed")
}

// A private /etc lets the real hook find the administrator's file where it always looks.
func TestManagedSettingsHoldInTheRealHook(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs a mount namespace")
	}
	bwrap, w := fixture.Need(t, "bwrap"), fixture.New(t)
	w.Write(w.Dirs.Settings(), loose)
	w.Run("", "trust", w.Root)
	for _, step := range [][2]string{{`{}`, "allow"}, {managed, "ask"}} {
		w.Write(w.Dirs.ManagedSettings(), step[0])
		for _, command := range []string{"rm -r src", "git commit -m x", "tidyup all"} {
			payload := fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s","cwd":%q,"tool_name":"Bash","tool_input":{"command":%q}}`, w.Root, command)
			cmd := w.Command(bwrap, "--dev-bind", "/", "/", "--tmpfs", "/etc", "--ro-bind", w.Dirs.Managed, "/etc/gatepost", fixture.Binary(t), "hook", "claude")
			cmd.Stdin, cmd.Stderr = strings.NewReader(payload), os.Stderr
			out, _ := cmd.Output()
			want(t, fixture.Result{Stdout: command + string(out)}, 0, `"permissionDecision":"`+step[1]+`"`)
		}
	}
}

func TestAManagedAskOffersNoSavedRule(t *testing.T) {
	w := fixture.New(t)
	w.Write(w.Dirs.ManagedSettings(), managed)
	ws, err := workspace.Open(workspace.Options{Dirs: w.Dirs, Trusted: new(true)})
	if err != nil {
		t.Fatal(err)
	}
	engine := policy.New(ws)
	for command, rules := range map[string]int{"tidyup all": 0, "sweep all": 1} {
		call := &policy.Call{Tool: policy.Shell, Cwd: w.Root, Input: policy.Input{Command: command}}
		if offers := engine.Offers(call, &policy.Session{}, engine.Evaluate(call, nil)); len(offers.Rules) != rules {
			t.Errorf("%s: %+v", command, offers)
		}
	}
}
