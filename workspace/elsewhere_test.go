package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatepost/workspace/fixture"
)

// verdictIn runs the real hook on a command, with variables added to the environment.
func verdictIn(t *testing.T, w *fixture.World, command string, env ...string) string {
	t.Helper()
	cmd := w.Command(fixture.Binary(t), "hook", "claude")
	cmd.Env = append(cmd.Env, env...)
	cmd.Stdin = strings.NewReader(`{"hook_event_name":"PreToolUse","cwd":"` + w.Root + `","tool_name":"Bash","tool_input":{"command":"` + command + `"}}`)
	out, err := cmd.Output()
	must(t, err)
	_, rest, _ := strings.Cut(string(out), `"permissionDecision":"`)
	verdict, _, _ := strings.Cut(rest, `"`)
	return verdict
}

func TestRestrictionsHoldInEveryEnvironment(t *testing.T) {
	w := fixture.New(t)
	w.Run("", "trust")
	first, second := "XDG_CONFIG_HOME="+w.Path("~/first"), "XDG_CONFIG_HOME="+w.Path("~/second")
	expect := func(want, command string, env ...string) {
		t.Helper()
		if got := verdictIn(t, w, command, env...); got != want {
			t.Errorf("%s with %v: got %q, want %q", command, env, got, want)
		}
	}

	w.Write(w.Dirs.Settings(), `{"permission": {"bash": {"pwd": "deny", "mine *": "allow"}}}`)
	expect("deny", "pwd", first)
	expect("allow", "mine now", first)

	w.Write("~/first/gatepost/settings.json", `{"defaultPermission": "full", "permission": {"bash": {"date": "deny"}},
		"projectConfig": {"`+w.Root+`": {"permission": {"bash": {"whoami": "deny"}}}}}`)
	expect("deny", "pwd", first)
	expect("allow", "sudo ls", first)
	for _, env := range [][]string{nil, {second}, {second, "XDG_STATE_HOME=" + w.Path("~/state")}} {
		expect("deny", "date", env...)
		expect("deny", "whoami", env...)
		expect("ask", "sudo ls", env...)
		expect("deny", "touch ~/first/gatepost/settings.json", env...)
	}
	expect("allow", "date", "GATEPOST_HOME="+w.Path("~/apart"))

	must(t, os.RemoveAll(w.Path("~/first")))
	expect("allow", "date")

	list := w.Write(filepath.Join(w.Dirs.Common, "settings-files.json"), `{"version": 2}`)
	expect("ask", "date")
	sample, err := os.ReadFile("../testdata/formats/settings-files-1.json")
	must(t, err)
	w.Write(list, string(sample))
	if stored, err := settingsListOf(w.Dirs).Load(); err != nil || len(stored.Files) != 1 {
		t.Errorf("the sample reads as %v, %v", stored, err)
	}
}

func TestABrokenLinkAboveSettingsLiftsNothing(t *testing.T) {
	for link, file := range map[string]string{"~/.config": "gatepost/settings.json", "~/.config/gatepost": "settings.json", ".gatepost": "settings.json"} {
		w := fixture.New(t)
		w.Link(link, w.Path("~/dotfiles"))
		if !broken(open(t, w, Options{}).At(w.Root)) {
			t.Errorf("%s leads nowhere, and counts as no settings", link)
		}
		w.Write("~/dotfiles/"+file, denyRm)
		if v := open(t, w, Options{}).At(w.Root); broken(v) || !denies(v) {
			t.Errorf("the settings behind %s do not apply", link)
		}
		must(t, os.RemoveAll(w.Path("~/dotfiles")))
		if !denies(open(t, w, Options{}).At(w.Root)) {
			t.Errorf("the last good settings behind %s lapsed", link)
		}
	}
}
