package instructions

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// Expansion is a command or skill with its arguments filled in.
type Expansion struct {
	Resource *Resource `json:"resource"`
	Text     string    `json:"text"`
}

// Expand fills in the named resource. With no kind it is a command or, failing
// that, a skill. Shell markers such as !`date` stay as text.
func (s *Resources) Expand(kind Kind, name, arguments string) (Expansion, error) {
	name, arguments = strings.TrimPrefix(name, "/"), strings.TrimSpace(arguments)
	if agent := named(s.Agents, name); agent != nil && kind == Agent {
		return Expansion{agent, agent.fill(arguments)}, nil
	}
	if command := named(s.Commands, name); command != nil && (kind == "" || kind == Command) {
		return Expansion{command, command.fill(arguments)}, nil
	}
	skill := named(s.Skills, name)
	if skill == nil || kind != "" && kind != Skill {
		return Expansion{}, fmt.Errorf("no %s is named %q; `gatepost resources list` shows them", cmp.Or(kind, "command or skill"), name)
	}
	if skill.ModelOnly {
		return Expansion{}, fmt.Errorf("skill %q is for the model only: it has user-invocable: false", name)
	}
	return Expansion{skill, "Skill folder: " + filepath.Dir(skill.Path) + "\n\n" + skill.fill(arguments)}, nil
}

// JoinArguments makes one text of a command line's arguments, in which each is
// still one word for $1 to $9. A lone argument is taken as the text itself.
func JoinArguments(args []string) string {
	words := slices.Clone(args)
	for i, arg := range words {
		if len(args) > 1 && len(strings.Fields(arg)) != 1 {
			quote := `"`
			if strings.Contains(arg, quote) {
				quote = "'"
			}
			words[i] = quote + arg + quote
		}
	}
	return strings.Join(words, " ")
}

// splitWords divides at spaces. A word that starts with a quote runs to the next such quote.
func splitWords(text string) []string {
	var words []string
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		if quote := text[:1]; quote == `"` || quote == "'" {
			if word, rest, closed := strings.Cut(text[1:], quote); closed {
				words, text = append(words, word), rest
				continue
			}
		}
		end := strings.IndexFunc(text+" ", unicode.IsSpace)
		words, text = append(words, text[:end]), text[end:]
	}
	return words
}
