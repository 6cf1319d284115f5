package acp

import (
	"cmp"
	"crypto/rand"
	"errors"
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

// openCodeConfig holds settings that OpenCode lays over those in its files.
const openCodeConfig = "OPENCODE_CONFIG_CONTENT"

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
	gemini *geminiPolicy
}

func newSetup(dirs file.Dirs, argv []string) (*setup, error) {
	s := &setup{dirs: dirs, dir: filepath.Join(dirs.State, "acp", rand.Text()), argv: slices.Clone(argv)}
	s.agent, s.options = recognize(argv)
	var err error
	switch {
	case s.agent == agent.Gemini:
		err = s.addGeminiPolicy()
	case s.agent == "" || hasHooks(dirs, s.agent):
	case s.agent == agent.Copilot:
		err = s.addCopilotHooks()
	case s.agent == agent.OpenCode:
		err = s.addOpenCodePlugin()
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

// recognize finds a known agent in a command line, also behind a launcher such
// as npx or node, and the index at which that agent's options end.
func recognize(argv []string) (agentName string, options int) {
	for _, known := range []struct {
		name, module string
		switches     []string
	}{
		{agent.Gemini, "@google/gemini-cli", []string{"--acp", "--experimental-acp"}},
		{agent.Copilot, "@github/copilot", []string{"--acp"}},
		{agent.OpenCode, "opencode-ai", []string{"acp"}},
	} {
		at := slices.IndexFunc(argv, func(word string) bool { return slices.Contains(known.switches, word) })
		names := func(word string) bool {
			word = strings.ToLower(filepath.ToSlash(word))
			program, _, _ := strings.Cut(filepath.Base(word), ".")
			return program == known.name || strings.Contains(word+"/", known.module+"/") || strings.HasPrefix(word, known.module+"@")
		}
		if at < 0 || !slices.ContainsFunc(argv[:at], names) {
			continue
		}
		if end := slices.Index(argv[at:], "--"); end >= 0 {
			return known.name, at + end
		}
		return known.name, len(argv)
	}
	return "", 0
}

func hasHooks(dirs file.Dirs, name string) bool {
	registration, _ := agent.Inspect(agent.InstallOptions{Dirs: dirs}, name) // an unreadable file registers nothing
	return registration != nil
}

func (s *setup) addOption(name, value string) {
	s.argv = slices.Insert(s.argv, s.options, name, value)
	s.options += 2
}

func (s *setup) addCopilotHooks() error {
	hooks, err := agent.ForOneRun(s.dirs, agent.Copilot)
	s.files = map[string]string{
		filepath.Join(s.dir, "plugin.json"): `{"name": "gatepost", "hooks": "hooks.json"}`,
		filepath.Join(s.dir, "hooks.json"):  hooks,
	}
	s.addOption("--plugin-dir", s.dir)
	return err
}

func (s *setup) addOpenCodePlugin() error {
	plugin, err := agent.ForOneRun(s.dirs, agent.OpenCode)
	if err != nil {
		return err
	}
	path := filepath.Join(s.dir, "gatepost.js")
	s.files = map[string]string{path: plugin}
	// The order of the user's permission rules matters, so their text is only added to.
	given := cmp.Or(strings.TrimSpace(os.Getenv(openCodeConfig)), "{}")
	config, err := settings.Rewrite(given, settings.Append([]string{"plugin"}, string(uri.File(path))))
	if err != nil {
		return fmt.Errorf("%s: %w", openCodeConfig, err)
	}
	s.env = append(s.env, openCodeConfig+"="+config)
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
	if name == agent.Gemini && s.agent != agent.Gemini {
		return errors.New("this command hides Gemini CLI's options, so it cannot be made to ask before it reads secrets; " +
			"start it as `gatepost acp -- gemini --acp`, with npx, node or env in between if you need them")
	}
	if s.gemini != nil {
		files, err := s.gemini.files(cwd)
		if err != nil {
			return err
		}
		s.files = files
	}
	return s.write()
}

// gap says what the agent, as it names itself, can still read unseen; "" if nothing.
func (s *setup) gap(name string) string {
	if name != agent.Copilot && name != agent.OpenCode || name == s.agent || hasHooks(s.dirs, name) {
		return ""
	}
	return fmt.Sprintf("This command hides %s, so its reads cannot be judged. Run `gatepost install %s`.", agent.Title(name), name)
}

func (s *setup) remove() { os.RemoveAll(s.dir) }
