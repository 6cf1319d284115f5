package powershell

import (
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/word"
)

// environmentName returns the name in a path such as Env:PATH. It is * for the whole drive.
func (c *call) environmentName() (string, bool) {
	v, _, _ := c.givenPaths()
	if len(v.words) == 0 || c.cmdlet.Twin == "" || !slices.ContainsFunc(v.words, isEnvironmentPath) {
		return "", false
	}
	name := strings.Trim(v.words[0].Text[strings.LastIndexByte(v.words[0].Text, ':')+1:], `/\`)
	if len(v.words) > 1 && slices.ContainsFunc(v.words, func(w word.Word) bool { return !isEnvironmentPath(w) }) {
		return "", false
	}
	if name == "" || name == "." || len(v.words) > 1 || !v.words[0].Known() {
		return "*", true
	}
	return name, true
}

func isEnvironmentPath(w word.Word) bool {
	return hasPrefixFold(w.Text, "env:") || strings.Contains(strings.ToLower(w.Text), "environment::")
}

// onEnvironment follows a cmdlet that is given a path on the drive of environment variables.
func (c *call) onEnvironment(name string) value {
	step := c.computes()
	switch {
	case c.cmdlet.Handler == "remove" && !hasWildcard(name):
		c.export(c.node, name, word.Word{})
	case catalog.Listed("remove transfer write", c.cmdlet.Handler):
		step.Note(effect.ShellExpansion, effect.BlindAll, "It changes the environment in a way that cannot be followed.")
	case c.cmdlet.Name != "Test-Path":
		step.Prints(c.environment(name).words...)
	}
	return anyObject()
}
