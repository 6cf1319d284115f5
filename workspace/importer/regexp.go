package importer

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// maxSpellings bounds the patterns that one regular expression becomes.
const maxSpellings = 32

// spellRegexp returns wildcard patterns that together cover all that expr
// matches, and whether they are plain text that covers nothing else.
func spellRegexp(expr string) (patterns []string, exact bool) {
	re, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return []string{"*"}, false
	}
	patterns, exact = spell(re)
	for i := range patterns {
		for strings.Contains(patterns[i], "**") {
			patterns[i] = strings.ReplaceAll(patterns[i], "**", "*")
		}
	}
	slices.Sort(patterns)
	return slices.Compact(patterns), exact
}

// spell is spellRegexp for one node of a parsed expression.
func spell(re *syntax.Regexp) (patterns []string, exact bool) {
	exact = true
	switch re.Op {
	case syntax.OpLiteral:
		text := string(re.Rune)
		if re.Flags&syntax.FoldCase != 0 {
			text = strings.ToLower(text)
		}
		return []string{text}, !strings.ContainsAny(text, "*?")
	case syntax.OpEmptyMatch:
		return []string{""}, true
	case syntax.OpBeginText, syntax.OpEndText, syntax.OpWordBoundary:
		return []string{""}, false
	case syntax.OpCapture:
		return spell(re.Sub[0])
	case syntax.OpCharClass:
		if slices.Contains(re.Rune, ' ') && re.Rune[len(re.Rune)-1] == ' ' { // \s: words are matched one space apart
			return []string{" "}, true
		}
		for i := 0; i < len(re.Rune); i += 2 {
			for c := re.Rune[i]; c <= re.Rune[i+1] && len(patterns) <= maxSpellings; c++ {
				patterns, exact = append(patterns, string(c)), exact && c != '*' && c != '?'
			}
		}
		if len(patterns) > 4 {
			patterns = nil
		}
	case syntax.OpPlus:
		if inner, ok := spell(re.Sub[0]); slices.Equal(inner, []string{" "}) {
			return inner, ok
		}
	case syntax.OpQuest, syntax.OpAlternate:
		if re.Op == syntax.OpQuest {
			patterns = []string{""}
		}
		for _, sub := range re.Sub {
			more, ok := spell(sub)
			patterns, exact = append(patterns, more...), exact && ok
		}
	case syntax.OpConcat:
		patterns = []string{""}
		for _, sub := range re.Sub {
			tails, ok := spell(sub)
			if len(patterns)*len(tails) > maxSpellings {
				tails, ok = []string{"*"}, false
			}
			var longer []string
			for _, head := range patterns {
				for _, tail := range tails {
					longer = append(longer, head+tail)
				}
			}
			patterns, exact = longer, exact && ok
		}
	}
	if len(patterns) == 0 || len(patterns) > maxSpellings {
		return []string{"*"}, false
	}
	return patterns, exact
}
