package acp

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"mvdan.cc/sh/v3/shell"

	"gatepost/policy"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

const (
	shellTool = "run_shell_command"

	// The agent obeys the matching rule of the highest priority, and of equal
	// ones the first. A policy given with --policy ranks as the user's own.
	lowestPriority  = 0
	highestPriority = 999
	// readPriority lies above the settings that allow a tool, and below tools.exclude.
	readPriority = 399

	extensionsFile = "extensions.toml"
	askFile        = "gatepost.toml"
)

// readTools are the tools with which the agent reads, also by an older name.
func readTools() []string {
	return []string{"read_file", "read_many_files", "grep_search", "search_file_content", "glob", "list_directory"}
}

// runPolicy is the policy files that make an agent ask, for one run, about its
// reads and about the commands that it deems safe. It never outranks a rule that denies.
type runPolicy struct {
	dirs   file.Dirs
	places agent.PolicyPlaces
	dir    string   // where its files go
	own    []string // the user's policy files and folders
	// fromOptions is set when the command line names own, so that no setting does.
	fromOptions bool
}

// addPolicy hands the agent a runPolicy. It also names the user's own policies,
// which --policy would displace.
func (s *setup) addPolicy(places agent.PolicyPlaces) (err error) {
	p := &runPolicy{dirs: s.dirs, places: places, dir: s.dir, own: policyOptions(s.argv[:s.options])}
	p.fromOptions = len(p.own) > 0
	var paths []string
	if !p.fromOptions {
		p.own, err = configuredPolicies(places.Settings...)
		if err != nil {
			return err
		}
		if len(p.own) == 0 {
			p.own = []string{places.UserPolicies}
		}
		paths = slices.Clone(p.own)
	}
	paths = append(paths, filepath.Join(p.dir, extensionsFile), filepath.Join(p.dir, askFile))
	for _, path := range paths {
		if strings.Contains(path, ",") {
			return fmt.Errorf("its --policy option cannot name %s, which has a comma", path)
		}
		s.addOption("--policy", path)
	}
	s.policy = p
	s.files, err = p.files("")
	return err
}

// policyOptions returns the paths that the --policy options among args name.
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

// readJSON leaves into as it is when there is no such file.
func readJSON(path string, into any) error {
	text, err := file.ReadText(path, maxPolicyFile)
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

// configuredPolicies returns the policyPaths of settings files.
func configuredPolicies(files ...string) (paths []string, err error) {
	for _, file := range files {
		var doc struct {
			Paths []string `json:"policyPaths"`
		}
		if err := readJSON(file, &doc); err != nil {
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

// extensionRules restates what extensions forbid or ask about. As theirs, those
// rules rank below any of Gatepost's.
func (p *runPolicy) extensionRules() (restated []policyRule) {
	var folders []string
	entries, _ := os.ReadDir(p.places.Extensions) // most users have none
	for _, entry := range entries {
		dir := filepath.Join(p.places.Extensions, entry.Name())
		var installed struct {
			Type   string `json:"type"`
			Source string `json:"source"`
		}
		if readJSON(filepath.Join(dir, p.places.InstallRecord), &installed) == nil && installed.Type == "link" {
			dir = installed.Source
		}
		folders = append(folders, filepath.Join(dir, "policies"))
	}
	rules, _ := readRules(p.dirs, folders...) // the agent skips a broken file too
	slices.SortStableFunc(rules, func(a, b policyRule) int { return b.Priority - a.Priority })
	for _, rule := range rules {
		tools := rule.toolsAmong(append(readTools(), shellTool)...)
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
func (p *runPolicy) files(cwd string) (map[string]string, error) {
	if err := p.checkProject(cwd); err != nil {
		return nil, err
	}
	extensions := p.extensionRules()
	own, complete := readRules(p.dirs, p.own...)
	priority := readPriority
	if !complete {
		priority = lowestPriority
	}
	for _, rule := range slices.Concat(own, extensions) {
		if rule.Decision == "deny" && len(rule.toolsAmong(readTools()...)) > 0 {
			priority = max(lowestPriority, min(priority, rule.Priority))
		}
	}
	asks := []policyRule{
		{ToolName: readTools(), Decision: "ask_user", Priority: priority},
		// Only a rule with a pattern holds for commands that the agent deems safe,
		// such as cat. Its plan mode denies them all.
		{ToolName: shellTool, Decision: "ask_user", Priority: lowestPriority, ArgsPattern: `"command":`, Modes: []string{"default", "autoEdit", "yolo"}},
		// A sub-agent's question never reaches the editor, and it waits for ever.
		{ToolName: "invoke_agent", Decision: "deny", Priority: highestPriority, DenyMessage: "Sub-agents cannot ask for permission here. Use your own tools."},
	}
	files := map[string]string{}
	for name, rules := range map[string][]policyRule{extensionsFile: extensions, askFile: asks} {
		text, err := toml.Marshal(policyFile{rules})
		if err != nil {
			return nil, err
		}
		files[filepath.Join(p.dir, name)] = string(text)
	}
	return files, nil
}

// checkProject refuses a project whose own policies --policy has displaced.
// Only the agent knows whether it trusts the folder, so they cannot be named for it.
func (p *runPolicy) checkProject(cwd string) error {
	if cwd == "" || p.fromOptions {
		return nil
	}
	file := filepath.Join(cwd, p.places.ProjectSettings)
	paths, err := configuredPolicies(file)
	for _, path := range paths {
		if !slices.Contains(p.own, path) {
			return fmt.Errorf("the policyPaths in %s would be lost; add `--policy PATH` to the agent's command for each of them and of your own", file)
		}
	}
	return err
}

// asks reports whether an ask_user rule of the user's or of an extension may
// cover a call of the named tool. It errs towards true.
func (p *runPolicy) asks(tool string, calls []policy.Call) bool {
	own, _ := readRules(p.dirs, p.own...) // the agent skips a broken file too
	for _, rule := range slices.Concat(own, p.extensionRules()) {
		if rule.Decision == "ask_user" && len(rule.toolsAmong(tool)) > 0 && slices.ContainsFunc(calls, rule.mayMatch) {
			return true
		}
	}
	return false
}
