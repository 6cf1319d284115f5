package program

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"gatepost/policy/effect"
)

// CompileSearch returns an expression that matches every line that a search would,
// or nil when the search cannot be evaluated.
func CompileSearch(search *effect.Search) *regexp.Regexp {
	var choices []string
	for _, pattern := range search.Patterns {
		for line := range strings.SplitSeq(pattern, "\n") {
			expr, ok := translate(line, search.Syntax)
			if !ok {
				return nil
			}
			choices = append(choices, "(?:"+expr+")")
		}
	}
	expr := strings.Join(choices, "|")
	if search.IgnoreCase {
		// Folding narrows a negated class, so the exact form counts too.
		expr += "|(?i:" + expr + ")"
	}
	re, _ := regexp.Compile(expr)
	return re
}

// translate rewrites one pattern in Go's syntax. It fails where the engines could disagree on a match.
func translate(pattern string, syntax effect.Syntax) (string, bool) {
	if syntax == effect.Fixed {
		return regexp.QuoteMeta(pattern), true
	}
	var out strings.Builder
	for i, lastStart := 0, 0; i < len(pattern); i++ {
		c, last := pattern[i], out.String()[lastStart:]
		atStart := last == "" || last == "(" || last == "|" || last == "^"
		repeated := last == "+" || last == "}"
		anchored := strings.Contains(last, `\b`) || last == `\B` || strings.HasPrefix(last, "(?:|") || strings.HasPrefix(last, "(?:^")
		lastStart = out.Len()
		switch {
		case c == '*' && anchored:
			return "", false // GNU grep takes it for itself
		case c == '[':
			end := bracketEnd(pattern[i+1:])
			if end < 0 {
				return "", false
			}
			class, ok := translateClass(pattern[i:i+end+2], syntax)
			if !ok {
				return "", false
			}
			if strings.Contains(class, "[:") || strings.Contains(class, `\`) {
				class = orNonASCII(class)
			}
			out.WriteString(class)
			i += end + 1
		case c == '\\' && i+1 < len(pattern):
			i++
			escape, ok := translateEscape(pattern[i], syntax)
			switch {
			case !ok, escape == "{" && oddCount(pattern[i+1:]), escape == "?" && repeated:
				return "", false
			case strings.Contains("?+{", escape) && (atStart || anchored):
				return "", false // there is nothing to repeat
			case strings.IndexByte("bB<>", pattern[i]) >= 0 && hasNonASCII(pattern[:min(len(pattern), 256)]):
				return "", false // Go's word boundaries know only ASCII
			}
			out.WriteString(escape)
		case syntax == effect.Basic && (strings.IndexByte("+?|(){}", c) >= 0 || c == '*' && atStart):
			out.WriteString(`\` + string(c))
		case syntax == effect.Basic && (c == '^' || c == '$'):
			// It is an anchor or itself, depending on its place.
			out.WriteString("(?:" + string(c) + `|\` + string(c) + ")")
		case c == '{' && (oddCount(pattern[i+1:]) || atStart && syntax != effect.Perl), c == '?' && (atStart || repeated) && syntax != effect.Perl:
			return "", false
		default:
			out.WriteByte(c)
		}
	}
	return out.String(), true
}

func hasNonASCII(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// oddCount reports whether the text after a brace is a count to other engines, but not to Go's.
func oddCount(text string) bool {
	count := text[:len(text)-len(strings.TrimLeft(text, "0123456789, "))]
	return strings.HasPrefix(count, ",") || strings.Contains(count, " ") || strings.Contains(count, ",0") || len(count) > 1 && count[0] == '0' && count[1] != ','
}

// orNonASCII widens a class to all that is not ASCII, which Go's named classes never hold.
func orNonASCII(class string) string { return "(?:" + class + `|[^\x00-\x7f])` }

func translateClass(class string, syntax effect.Syntax) (string, bool) {
	inner := class[1 : len(class)-1]
	if strings.Contains(inner, "[.") || strings.Contains(inner, "[=") {
		return "", false
	}
	if syntax != effect.Perl {
		return strings.ReplaceAll(class, `\`, `\\`), true
	}
	// Ripgrep nests classes and combines them with operators.
	nested := strings.Contains(strings.NewReplacer("[:", "", `\[`, "").Replace(inner), "[")
	return class, !nested && !strings.HasSuffix(inner, `\`) && !strings.Contains(inner, "&&") && !strings.Contains(inner, "--") && !strings.Contains(inner, "~~")
}

func translateEscape(c byte, syntax effect.Syntax) (string, bool) {
	switch {
	case syntax == effect.Basic && strings.IndexByte("+?|(){}", c) >= 0:
		return string(c), true
	case c == '<' || c == '>':
		return `(?:\b|` + string(c) + ")", true
	case c == '`' || c == '\'':
		return "(?:|" + string(c) + ")", true
	case c == 'w' || c == 's':
		return orNonASCII(`\` + string(c)), true
	case strings.IndexByte("WSbB", c) >= 0:
		return `\` + string(c), true
	case strings.IndexByte("dDtnr", c) >= 0:
		// GNU grep takes it for the letter, and others for a class.
		return `(?:\` + string(c) + "|" + string(c) + ")", true
	case isNameByte(c) || c >= 0x80:
		return "", false
	}
	return regexp.QuoteMeta(string(c)), true
}
