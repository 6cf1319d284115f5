package acp

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gatepost/policy"
	"gatepost/workspace/file"
)

// maxPolicyFile bounds a policy or settings file of the agent's, in bytes.
const maxPolicyFile = 8 << 20

// policyRule is one rule of a policy file. A field of type any is a text or a list of texts.
type policyRule struct {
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

type policyFile struct {
	Rules []policyRule `toml:"rule,omitempty"`
}

// texts reads a field that is a text or a list of texts.
func texts(value any) (list []string) {
	if text, ok := value.(string); ok {
		return []string{text}
	}
	_ = decode(encode(value), &list) // the agent loads no rule with another type
	return list
}

// toolsAmong returns those of the built-in tools that the rule is about.
func (r *policyRule) toolsAmong(tools ...string) []string {
	if r.MCPName != "" || r.SubAgent != "" || len(r.Annotations) > 0 {
		return nil
	}
	named := texts(r.ToolName)
	return slices.DeleteFunc(slices.Clone(tools), func(tool string) bool {
		return !slices.Contains(named, tool) && !slices.Contains(named, "*")
	})
}

// readRules reads policy files and folders. complete is false if one of them could not be read.
func readRules(dirs file.Dirs, paths ...string) (rules []policyRule, complete bool) {
	complete = true
	for _, path := range paths {
		path = dirs.Expand(path)
		entries, _ := os.ReadDir(path) // a file has none
		files := []string{path}
		for _, entry := range entries {
			files = append(files, filepath.Join(path, entry.Name()))
		}
		for _, name := range files {
			if filepath.Ext(name) != ".toml" {
				continue
			}
			var doc policyFile
			text, err := file.ReadText(name, maxPolicyFile)
			if err != nil || toml.Unmarshal([]byte(text), &doc) != nil {
				complete = false
				continue
			}
			rules = append(rules, doc.Rules...)
		}
	}
	return rules, complete
}

// mayMatch tries the rule's condition on the arguments that the call could have had.
func (r *policyRule) mayMatch(call policy.Call) bool {
	in := &call.Input
	if prefixes := texts(r.CommandPrefix); len(prefixes) > 0 {
		return slices.ContainsFunc(prefixes, func(prefix string) bool {
			return matches(`(^|[\s;&|('"`+"`"+`])`+regexp.QuoteMeta(prefix)+`($|\W)`, in.Command)
		})
	}
	if r.CommandRegex != "" {
		return matches(r.CommandRegex, in.Command+`"`) // it is tried on each part of a line, in its quotes
	}
	relative, _ := filepath.Rel(call.Cwd, in.Path) // empty if there is none
	for _, path := range []string{in.Path, relative} {
		var arguments strings.Builder
		for _, argument := range [][2]string{
			{"command", in.Command}, {"dir_path", path}, {"file_path", path}, {"pattern", strings.TrimPrefix(in.Pattern, "(?i)")}, {"prompt", in.URL},
		} {
			if argument[1] != "" {
				arguments.WriteString("\x00" + string(encode(argument[0])) + ":" + string(encode(argument[1])) + "\x00")
			}
		}
		if matches(r.ArgsPattern, arguments.String()) {
			return true
		}
	}
	return false
}

// matches is false for a pattern that does not compile, whose rule the agent skips.
func matches(pattern, text string) bool {
	matched, _ := regexp.MatchString(pattern, text)
	return matched
}
