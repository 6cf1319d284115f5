package importer

import (
	"path/filepath"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gatepost/workspace/settings"
)

// glob adds a path rule.
func (r *reader) glob(tool, action, glob string) {
	if doublestar.ValidatePattern(glob) {
		r.add(tool, action, settings.Rule{PathGlob: glob})
	} else if r.inexact(action, "its malformed glob") {
		r.addPattern(tool, action, glob[:strings.IndexAny(glob+"[", `[{}\`)]+"*")
	}
}

// ignoreGlob turns a gitignore pattern into a glob. If below is set, the glob
// also covers all that a matching folder holds.
func ignoreGlob(pattern string, below bool) string {
	pattern = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(pattern)
	pattern, folder := strings.CutSuffix(pattern, "/")
	if !strings.Contains(pattern, "/") && pattern != "**" {
		pattern = "**/" + pattern
	}
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	if pattern == "" || pattern == "**" {
		return "**"
	} else if (below || folder) && !strings.HasSuffix(pattern, "/**") {
		pattern += "/**"
	}
	return pattern
}

// literalGlob is the glob that matches only path.
func literalGlob(path string) string {
	return strings.NewReplacer(`*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`).Replace(filepath.ToSlash(path))
}

// host adds a rule for fetches from one host, in which * is a wildcard.
func (r *reader) host(action, host string) {
	host = strings.ToLower(strings.TrimSpace(host))
	if host == "*" {
		r.addPattern("webfetch", action, "*")
	} else {
		r.addPattern("webfetch", action, "*://"+host+"/*")
	}
}

// glued adds a rule for an MCP tool whose name is its server's, an underscore and its own.
// It reports whether one of servers fits; failing that, a restriction covers every split.
func (r *reader) glued(action, name string, servers []string) bool {
	var fits []string
	for _, server := range servers {
		if tool, ok := strings.CutPrefix(name, server+"_"); ok {
			fits = append(fits, server+":"+tool)
		} else if name == server+"*" {
			fits = append(fits, server+":*")
		}
	}
	for _, pattern := range fits {
		r.addPattern("mcp", action, pattern)
	}
	if len(fits) == 0 && action != allow && strings.ContainsAny(name, "_*") {
		r.addPattern("mcp", action, strings.ReplaceAll(name, "_", "?"))
	}
	return len(fits) > 0
}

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
