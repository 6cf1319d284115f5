package acp

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"gatepost/workspace/agent"
)

// recognize finds a known agent in a command line, also behind a launcher such
// as npx or node, and the index at which that agent's options end. Without
// one, the descriptor is empty.
func recognize(argv []string) (found *agent.Descriptor, optionsEnd int) {
	for _, d := range agent.All() {
		at := slices.IndexFunc(argv, func(word string) bool { return slices.Contains(d.ACP.Switches, word) })
		if at < 0 || !slices.ContainsFunc(argv[:at], func(word string) bool { return isProgram(d, word) }) {
			continue
		}
		if end := slices.Index(argv[at:], "--"); end >= 0 {
			return d, at + end
		}
		return d, len(argv)
	}
	return &agent.Descriptor{}, 0
}

// isProgram reports whether a word of a command line names the agent's program or package.
func isProgram(d *agent.Descriptor, word string) bool {
	word = strings.ToLower(filepath.ToSlash(word))
	program, _, _ := strings.Cut(filepath.Base(word), ".")
	return program == d.Name || strings.Contains(word+"/", d.ACP.Module+"/") || strings.HasPrefix(word, d.ACP.Module+"@")
}

// agentName turns what an agent calls itself into the name that its hooks have
// for it, if it has any. A short name counts only as a whole word.
func agentName(name string) string {
	const shortName = 3
	lower := strings.ToLower(name)
	words := strings.FieldsFunc(lower, func(r rune) bool { return !unicode.IsLetter(r) })
	for _, known := range agent.Names() {
		if slices.Contains(words, known) || len(known) > shortName && strings.Contains(lower, known) {
			return known
		}
	}
	return name
}
