package acp

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"mvdan.cc/sh/v3/shell"

	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

const (
	maxGeminiFile = 8 << 20
	geminiShell   = "run_shell_command"

	// Gemini CLI obeys the matching rule of the highest priority, and of equal
	// ones the first. A policy given with --policy ranks as the user's own.
	lowestPriority  = 0
	highestPriority = 999
	// readPriority lies above the settings that allow a tool, and below tools.exclude.
	readPriority = 399

	extensionsFile = "extensions.toml"
	askFile        = "gatepost.toml"
)

// geminiReaders are the tools with which Gemini CLI reads, also by an older name.
func geminiReaders() []string {
	return []string{"read_file", "read_many_files", "grep_search", "search_file_content", "glob", "list_directory"}
}

// geminiRule is one rule of a policy file. A field of type any is a text or a list of texts.
type geminiRule struct {
	ToolName      any      `toml:"toolName"`
	Decision      string   `toml:"decision"`
	Priority      int      `toml:"priority"`
	ArgsPattern   string   `toml:"argsPattern,omitempty"`
	CommandPrefix any      `toml:"commandPrefix,omitempty"`
	CommandRegex  string   `toml:"commandRegex,omitempty"`
	Modes         []string `toml:"modes,omitempty"`
	Interactive   *bool    `toml:"interactive,omitempty"`
	DenyMessage   string   `toml:"denyMessage,omitempty"`
	// A rule with one of these is for other tools than the main agent's own.
	MCPName     string         `toml:"mcpName,omitempty"`
	SubAgent    string         `toml:"subagent,omitempty"`
	Annotations map[string]any `toml:"toolAnnotations,omitempty"`
}

type geminiRules struct {
	Rules []geminiRule `toml:"rule,omitempty"`
}

func texts(value any) (list []string) {
	if text, ok := value.(string); ok {
		return []string{text}
	}
	_ = decode(encode(value), &list) // Gemini loads no rule with another type
	return list
}

// among returns those of the built-in tools that the rule is about.
func (r *geminiRule) among(tools ...string) []string {
	if r.MCPName != "" || r.SubAgent != "" || len(r.Annotations) > 0 {
		return nil
	}
	named := texts(r.ToolName)
	return slices.DeleteFunc(slices.Clone(tools), func(tool string) bool {
		return !slices.Contains(named, tool) && !slices.Contains(named, "*")
	})
}

// geminiPolicy makes Gemini CLI ask about its reads and about the commands that
// it deems safe. It never outranks a rule that denies.
type geminiPolicy struct {
	dirs file.Dirs
	dir  string   // where its files go
	own  []string // the user's policy files and folders
	// fromOptions is set when the command line names own, so that no setting does.
	fromOptions bool
}

// addGeminiPolicy also names the user's own policies, which --policy would displace.
func (s *setup) addGeminiPolicy() (err error) {
	g := &geminiPolicy{dirs: s.dirs, dir: s.dir, own: policyOptions(s.argv[:s.options])}
	g.fromOptions = len(g.own) > 0
	var paths []string
	if !g.fromOptions {
		g.own, err = g.configured(g.settingsFiles()...)
		if err != nil {
			return err
		}
		if len(g.own) == 0 {
			g.own = []string{g.userPath("policies")}
		}
		paths = slices.Clone(g.own)
	}
	for _, path := range append(paths, filepath.Join(g.dir, extensionsFile), filepath.Join(g.dir, askFile)) {
		if strings.Contains(path, ",") {
			return fmt.Errorf("its --policy option cannot name %s, which has a comma", path)
		}
		s.addOption("--policy", path)
	}
	s.gemini = g
	s.files, err = g.files("")
	return err
}

func policyOptions(args []string) (paths []string) {
	for i, arg := range args {
		value, ok := strings.CutPrefix(arg, "--policy=")
		if !ok && (i == 0 || args[i-1] != "--policy") {
			continue
		}
		for path := range strings.SplitSeq(value, ",") {
			paths = append(paths, strings.TrimSpace(path))
		}
	}
	return paths
}

func (g *geminiPolicy) userPath(name string) string {
	return filepath.Join(agent.Folder(agent.Gemini, g.dirs.Home), name)
}

// settingsFiles lists the settings that apply in every project.
func (g *geminiPolicy) settingsFiles() []string {
	system := "/etc/gemini-cli/settings.json"
	switch runtime.GOOS {
	case "darwin":
		system = "/Library/Application Support/GeminiCli/settings.json"
	case "windows":
		system = `C:\ProgramData\gemini-cli\settings.json`
	}
	system = cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), system)
	defaults := cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(system), "system-defaults.json"))
	return []string{defaults, g.userPath("settings.json"), system}
}

// readGeminiJSON leaves into as it is when there is no such file.
func readGeminiJSON(path string, into any) error {
	text, err := file.ReadText(path, maxGeminiFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := file.UnmarshalJSONC(text, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// configured returns the policyPaths of settings files.
func (g *geminiPolicy) configured(files ...string) (paths []string, err error) {
	for _, file := range files {
		var doc struct {
			Paths []string `json:"policyPaths"`
		}
		if err := readGeminiJSON(file, &doc); err != nil {
			return nil, err
		}
		for _, path := range doc.Paths {
			if strings.Contains(path, "$") {
				path, err = shell.Expand(filepath.ToSlash(path), nil)
				if err != nil {
					return nil, fmt.Errorf("%s: policyPaths: %w", file, err)
				}
			}
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// readRules reads policy files and folders. complete is false if one of them could not be read.
func (g *geminiPolicy) readRules(paths ...string) (rules []geminiRule, complete bool) {
	complete = true
	for _, path := range paths {
		path = g.dirs.Expand(path)
		entries, _ := os.ReadDir(path) // a file has none
		files := []string{path}
		for _, entry := range entries {
			files = append(files, filepath.Join(path, entry.Name()))
		}
		for _, name := range files {
			if filepath.Ext(name) != ".toml" {
				continue
			}
			var doc geminiRules
			text, err := file.ReadText(name, maxGeminiFile)
			if err != nil || toml.Unmarshal([]byte(text), &doc) != nil {
				complete = false
				continue
			}
			rules = append(rules, doc.Rules...)
		}
	}
	return rules, complete
}

// extensionRules restates what extensions forbid or ask about. As theirs, those
// rules rank below any of Gatepost's.
func (g *geminiPolicy) extensionRules() (restated []geminiRule) {
	var folders []string
	entries, _ := os.ReadDir(g.userPath("extensions")) // most users have none
	for _, entry := range entries {
		dir := filepath.Join(g.userPath("extensions"), entry.Name())
		var installed struct {
			Type   string `json:"type"`
			Source string `json:"source"`
		}
		if readGeminiJSON(filepath.Join(dir, ".gemini-extension-install.json"), &installed) == nil && installed.Type == "link" {
			dir = installed.Source
		}
		folders = append(folders, filepath.Join(dir, "policies"))
	}
	rules, _ := g.readRules(folders...) // Gemini skips a broken file too
	slices.SortStableFunc(rules, func(a, b geminiRule) int { return b.Priority - a.Priority })
	for _, rule := range rules {
		tools := rule.among(append(geminiReaders(), geminiShell)...)
		if len(tools) == 0 || rule.Decision != "deny" && rule.Decision != "ask_user" {
			continue
		}
		rule.ToolName, rule.Priority = tools, lowestPriority
		if len(tools) == 1 {
			rule.ToolName = tools[0] // a commandPrefix is refused beside a list
		}
		restated = append(restated, rule)
	}
	return restated
}

// files returns the policy, by path, as the user's rules now stand. cwd is the
// folder of a new session, if there is one.
func (g *geminiPolicy) files(cwd string) (map[string]string, error) {
	if err := g.checkProject(cwd); err != nil {
		return nil, err
	}
	extensions := g.extensionRules()
	own, complete := g.readRules(g.own...)
	priority := readPriority
	if !complete {
		priority = lowestPriority
	}
	for _, rule := range slices.Concat(own, extensions) {
		if rule.Decision == "deny" && len(rule.among(geminiReaders()...)) > 0 {
			priority = max(lowestPriority, min(priority, rule.Priority))
		}
	}
	asks := []geminiRule{
		{ToolName: geminiReaders(), Decision: "ask_user", Priority: priority},
		// Only a rule with a pattern holds for commands that Gemini deems safe,
		// such as cat. Its plan mode denies them all.
		{ToolName: geminiShell, Decision: "ask_user", Priority: lowestPriority, ArgsPattern: `"command":`, Modes: []string{"default", "autoEdit", "yolo"}},
		// A sub-agent's question never reaches the editor, and it waits for ever.
		{ToolName: "invoke_agent", Decision: "deny", Priority: highestPriority, DenyMessage: "Sub-agents cannot ask for permission here. Use your own tools."},
	}
	files := map[string]string{}
	for name, rules := range map[string][]geminiRule{extensionsFile: extensions, askFile: asks} {
		text, err := toml.Marshal(geminiRules{rules})
		if err != nil {
			return nil, err
		}
		files[filepath.Join(g.dir, name)] = string(text)
	}
	return files, nil
}

// checkProject refuses a project whose own policies --policy has displaced.
// Only Gemini knows whether it trusts the folder, so they cannot be named for it.
func (g *geminiPolicy) checkProject(cwd string) error {
	if cwd == "" || g.fromOptions {
		return nil
	}
	file := filepath.Join(cwd, ".gemini", "settings.json")
	paths, err := g.configured(file)
	for _, path := range paths {
		if !slices.Contains(g.own, path) {
			return fmt.Errorf("the policyPaths in %s would be lost; add `--policy PATH` to the agent's command for each of them and of your own", file)
		}
	}
	return err
}
