package agent_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatepost/workspace/agent"
)

// covers reports whether a descriptor's place is one of the listed paths, or lies in one.
func covers(list []string, place string) bool {
	place = strings.ToLower(strings.TrimPrefix(place, "~/"))
	return slices.ContainsFunc(list, func(path string) bool { return strings.HasPrefix(place+"/", path+"/") })
}

func TestEveryDescriptorIsComplete(t *testing.T) {
	for _, d := range agent.All() {
		files, hooks := d.Files, d.Hooks
		parts := map[string]bool{
			"a name, a title and an order":       d.Name != "" && d.Title != "" && d.Order > 0,
			"Programs":                           len(d.Programs) > 0,
			"Folders":                            len(d.Folders) > 0,
			"a UserFile in the home directory":   strings.HasPrefix(hooks.UserFile, "~/"),
			"a ProjectFile among Files.Hooks":    covers(files.Hooks, hooks.ProjectFile),
			"a ProjectFile among Files.ReadOnly": covers(files.ReadOnly, hooks.ProjectFile),
			"either Entries or a Plugin":         (hooks.Entries == nil) != (hooks.Plugin == nil),
			"both ShellFile and ShellTable":      (hooks.ShellFile == "") == (hooks.ShellTable == ""),
			"Hooks.Next":                         hooks.Next != "",
			"Servers":                            len(d.Servers) > 0,
			"Instructions.Names":                 len(d.Instructions.Names) > 0,
			"a UserFile among any agent's Files.Hooks": slices.ContainsFunc(agent.All(), func(other *agent.Descriptor) bool {
				return covers(other.Files.Hooks, hooks.UserFile)
			}),
		}
		// An agent that is only part of an editor has no process, and keeps these in the editor.
		if len(d.Processes)+len(d.InstallDirs) > 0 {
			parts["both Processes and InstallDirs"] = len(d.Processes) > 0 && len(d.InstallDirs) > 0
			parts["Files.Config"] = len(files.Config) > 0
			parts["Files.Tokens"] = len(files.Tokens) > 0
			parts["Files.Readable"] = len(files.Readable) > 0
		}
		if entries := hooks.Entries; entries != nil {
			parts["Entries.Gates"] = len(entries.Gates) > 0
			parts["a key and a unit for the timeout"] = entries.TimeoutKey != "" && entries.TimeoutUnit > 0
			parts["both FailKey and FailValue"] = (entries.FailKey == "") == (entries.FailValue == nil)
		}
		if plugin := hooks.Plugin; plugin != nil {
			parts["a plugin that starts with its Header"] = plugin.Header != "" && strings.HasPrefix(plugin.Source, plugin.Header)
			parts["a plugin with its setup line"] = strings.Contains(plugin.Source, "\nconst setup = {}\n")
		}
		matched := strings.Join(slices.Concat(files.Config, files.Hooks, files.Readable, files.Plans), " ")
		parts["lower case in the Files that are matched"] = matched == strings.ToLower(matched)
		for part, present := range parts {
			if !present {
				t.Errorf("the descriptor of %s needs %s", d.Name, part)
			}
		}
	}
}

func TestAgentsHaveTheirOwnNameAndOrder(t *testing.T) {
	all := agent.All()
	for i, d := range all {
		if agent.Named(d.Name) != d {
			t.Errorf("two agents are named %s", d.Name)
		}
		if i > 0 && all[i-1].Order >= d.Order {
			t.Errorf("%s must come after %s", d.Name, all[i-1].Name)
		}
	}
}

func TestAnUnknownAgentHasOnlyItsName(t *testing.T) {
	if d := agent.Named("robot"); d.Title != "robot" || d.Folders != nil || agent.CheckName("robot") == nil {
		t.Errorf("got %+v", d)
	}
}

func TestPlacesFollowTheirFolder(t *testing.T) {
	home, project, moved := t.TempDir(), t.TempDir(), t.TempDir()
	d := agent.Descriptor{Folders: []agent.Location{
		{Usual: ".robot", Variable: "ROBOT_HOME", Below: "settings"},
		{Usual: ".robot-data", Variable: "ROBOT_DATA", Tilde: true},
	}}
	for _, c := range []struct{ value, place, want string }{
		{"", "~/.robot/a", filepath.Join(home, ".robot", "a")},
		{"relative", "~/.robot/a", filepath.Join(home, ".robot", "a")},
		{moved, "~/.robot/a", filepath.Join(moved, "settings", "a")},
		{moved, "~/.robot-data/a", filepath.Join(moved, "a")},
		{moved, "~/.robots/a", filepath.Join(home, ".robots", "a")},
		{moved, ".robot/a", filepath.Join(project, ".robot", "a")},
		{"~/x", "~/.robot/a", filepath.Join(home, ".robot", "a")},
		{"~/x", "~/.robot-data/a", filepath.Join(home, "x", "a")},
	} {
		t.Setenv("ROBOT_HOME", c.value)
		t.Setenv("ROBOT_DATA", c.value)
		if got := d.Path(c.place, home, project); got != c.want {
			t.Errorf("%s with %q: got %s, want %s", c.place, c.value, got, c.want)
		}
	}
}
