package agent

import (
	_ "embed"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
)

//go:embed opencode.js
var pluginSource string

const (
	pluginHeader = "// Gatepost's plugin for OpenCode."
	pluginSetup  = "const setup = "
)

// pluginValues is what Install writes into the plugin.
type pluginValues struct {
	Program string `json:"program"`
	Shell   string `json:"shell"`
}

func pluginText(program, shell string) string {
	values, _ := json.Marshal(pluginValues{strings.ToValidUTF8(program, "\uFFFD"), strings.ToValidUTF8(shell, "\uFFFD")})
	return strings.Replace(pluginSource, pluginSetup+"{}", pluginSetup+string(values), 1)
}

// readPlugin returns the values in a plugin that Install wrote.
func readPlugin(text string) (values pluginValues, ok bool) {
	_, rest, _ := strings.Cut(text, pluginSetup)
	line, _, _ := strings.Cut(rest, "\n")
	return values, strings.HasPrefix(text, pluginHeader) && json.Unmarshal([]byte(line), &values) == nil
}

// setPlugin replaces the plugin, but never somebody else's file of that name.
func setPlugin(plugin string) edit {
	return func(text string) (string, error) {
		if text == "" || strings.HasPrefix(text, pluginHeader) {
			return plugin, nil
		} else if plugin == "" {
			return text, nil
		}
		return "", errors.New("it is not Gatepost's plugin, so rename it first")
	}
}
