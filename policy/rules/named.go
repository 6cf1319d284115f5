package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// RestrictingNamed is Restricting for the rules whose subject a text names: the command's
// words, or the last name of the path. A rule that cannot be read may name anything.
func (s *Set) RestrictingNamed(text string, tools ...string) *Rule {
	for _, table := range s.tables {
		for i := range table {
			one := Set{tables: [][]Rule{table[i : i+1]}}
			if r := one.Restricting(tools...); r != nil && (r.Unread() || r.namedIn(text)) {
				return r
			}
		}
	}
	return nil
}

func (r *Rule) namedIn(text string) bool {
	if r.Tool == External && !r.Specific() {
		return false // it names no place
	}
	pattern := cmp.Or(r.PathGlob, r.Pattern)
	words := slices.Concat(strings.Fields(r.Command), strings.Fields(r.Program), strings.Fields(r.Subcommand), r.CommandPrefix)
	if r.Tool == Bash && r.PathGlob == "" {
		words = append(words, strings.Fields(pattern)...)
	} else {
		words = append(words, lastName(pattern))
	}
	return !slices.ContainsFunc(words, func(word string) bool { return !hasWord(text, word) })
}

// lastName returns the last name in a path pattern that is more than wildcards.
func lastName(pattern string) string {
	for _, name := range slices.Backward(strings.Split(pattern, "/")) {
		if strings.Trim(name, "*?.~") != "" {
			return name
		}
	}
	return ""
}

// hasWord reports whether a text has a word of a pattern, and not just as a piece of a longer
// name. It errs towards true where the word has alternatives or quotes.
func hasWord(text, word string) bool {
	if strings.Trim(word, "*?") == "" || strings.ContainsAny(word, `{}[]\'"~$`) {
		return true
	}
	wildcards := strings.NewReplacer(`\*`, `\S*`, `\?`, `\S`)
	matched, err := regexp.MatchString(`(?i)(^|\W)`+wildcards.Replace(regexp.QuoteMeta(word))+`(\W|$)`, text)
	return matched || err != nil
}
