package agent

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
)

// pluginSetup starts the line of a plugin that holds its pluginValues.
const pluginSetup = "const setup = "

// pluginValues is what Install writes into the plugin.
type pluginValues struct {
	Program string `json:"program"`
	Shell   string `json:"shell"`
}

// text returns the plugin as Install writes it.
func (p *Plugin) text(program, shell string) string {
	values, _ := json.Marshal(pluginValues{strings.ToValidUTF8(program, "\uFFFD"), strings.ToValidUTF8(shell, "\uFFFD")})
	return strings.Replace(p.Source, pluginSetup+"{}", pluginSetup+string(values), 1)
}

// values returns the values in a plugin that Install wrote.
func (p *Plugin) values(text string) (values pluginValues, ok bool) {
	_, rest, _ := strings.Cut(text, pluginSetup)
	line, _, _ := strings.Cut(rest, "\n")
	return values, strings.HasPrefix(text, p.Header) && json.Unmarshal([]byte(line), &values) == nil
}

// replaceWith is the edit that replaces the plugin, or removes it if plugin is
// empty. It never touches somebody else's file of that name.
func (p *Plugin) replaceWith(plugin string) edit {
	return func(text string) (string, error) {
		if text == "" || strings.HasPrefix(text, p.Header) {
			return plugin, nil
		} else if plugin == "" {
			return text, nil
		}
		return "", errors.New("it is not Gatepost's plugin, so rename it first")
	}
}
