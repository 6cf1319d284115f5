package acp

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/uri"

	"gatepost/workspace/agent"
	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

// setup makes one run of an agent put its reads to the gate, which no agent
// does by itself under ACP. It changes none of the user's files.
type setup struct {
	dirs  file.Dirs
	agent string // empty if the command line shows no known agent
	dir   string // holds the files that the agent is handed
	argv  []string
	env   []string // variables to add
	// options is where the agent's own options end in argv.
	options int

	files  map[string]string // by path
	policy *runPolicy        // nil unless the agent is handed one
}

func newSetup(dirs file.Dirs, argv []string) (*setup, error) {
	s := &setup{dirs: dirs, dir: filepath.Join(dirs.State, "acp", rand.Text()), argv: slices.Clone(argv)}
	d, optionsEnd := recognize(argv)
	s.agent, s.options = d.Name, optionsEnd
	var err error
	switch {
	case d.ACP.Policy != nil:
		err = s.addPolicy(d.ACP.Policy(dirs.Home))
	case !d.ACP.TakesHooks() || hasHooks(dirs, d.Name):
	case d.ACP.PluginFolder:
		err = s.addPluginFolder()
	default:
		err = s.addPluginSetting(d.ACP.SettingsVariable)
	}
	if err == nil {
		err = s.write()
	}
	if err != nil {
		s.remove()
		return nil, fmt.Errorf("cannot make %s ask before it reads: %w", agent.Title(s.agent), err)
	}
	return s, nil
}

func hasHooks(dirs file.Dirs, name string) bool {
	registration, _ := agent.Inspect(agent.InstallOptions{Dirs: dirs}, name) // an unreadable file registers nothing
	return registration != nil
}

func (s *setup) addOption(name, value string) {
	s.argv = slices.Insert(s.argv, s.options, name, value)
	s.options += 2
}

// addPluginFolder hands the agent its hooks as a plugin, named by an option.
func (s *setup) addPluginFolder() error {
	hooks, err := agent.ForOneRun(s.dirs, s.agent)
	s.files = map[string]string{
		filepath.Join(s.dir, "plugin.json"): `{"name": "gatepost", "hooks": "hooks.json"}`,
		filepath.Join(s.dir, "hooks.json"):  hooks,
	}
	s.addOption("--plugin-dir", s.dir)
	return err
}

// addPluginSetting hands the agent its plugin through a variable that holds settings.
func (s *setup) addPluginSetting(variable string) error {
	plugin, err := agent.ForOneRun(s.dirs, s.agent)
	if err != nil {
		return err
	}
	path := filepath.Join(s.dir, "gatepost.js")
	s.files = map[string]string{path: plugin}
	// The order of the user's permission rules matters, so their text is only added to.
	given := cmp.Or(strings.TrimSpace(os.Getenv(variable)), "{}")
	config, err := settings.Rewrite(given, settings.Append([]string{"plugin"}, string(uri.File(path))))
	if err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	s.env = append(s.env, variable+"="+config)
	return nil
}

func (s *setup) write() error {
	for path, text := range s.files {
		if err := file.WriteCache(path, []byte(text)); err != nil {
			return err
		}
	}
	return nil
}

// admit is called before the agent, as it names itself, opens a session in cwd.
// The agent reads its files again then, and passes over a missing one.
func (s *setup) admit(name, cwd string) error {
	if d := agent.Named(name); d.ACP.Policy != nil && s.agent != name {
		return fmt.Errorf("this command hides %s's options, so it cannot be made to ask before it reads secrets; "+
			"start it as `gatepost acp -- %s %s`, with npx, node or env in between if you need them", d.Title, name, d.ACP.Switches[0])
	}
	if s.policy != nil {
		files, err := s.policy.files(cwd)
		if err != nil {
			return err
		}
		s.files = files
	}
	return s.write()
}

// unjudgedReads says what the agent, as it names itself, can still read unseen; "" if nothing.
func (s *setup) unjudgedReads(name string) string {
	if !agent.Named(name).ACP.TakesHooks() || name == s.agent || hasHooks(s.dirs, name) {
		return ""
	}
	return fmt.Sprintf("This command hides %s, so its reads cannot be judged. Run `gatepost install %s`.", agent.Title(name), name)
}

func (s *setup) remove() { os.RemoveAll(s.dir) }
