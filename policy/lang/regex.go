package lang

import (
	"regexp"
	"strings"

	"gatepost/policy/effect"
)

// Compile returns an expression that matches every line that a search would,
// or nil when the search cannot be evaluated.
func Compile(search *effect.Search) *regexp.Regexp {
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

func translate(pattern string, syntax effect.Syntax) (string, bool) {
	if syntax == effect.Fixed {
		return regexp.QuoteMeta(pattern), true
	}
	var out strings.Builder
	for i := 0; i < len(pattern); i++ {
		c, atStart := pattern[i], out.Len() == 0 || strings.ContainsAny(out.String()[out.Len()-1:], "(|^")
		switch {
		case c == '[':
			end := bracketEnd(pattern[i+1:])
			if end < 0 {
				return "", false
			}
			class, ok := translateClass(pattern[i:i+end+2], syntax)
			if !ok {
				return "", false
			}
			out.WriteString(class)
			i += end + 1
		case c == '\\' && i+1 < len(pattern):
			i++
			escape, ok := translateEscape(pattern[i], syntax)
			if !ok || escape == "{" && strings.HasPrefix(pattern[i+1:], ",") {
				return "", false
			}
			out.WriteString(escape)
		case syntax == effect.Basic && (strings.IndexByte("+?|(){}", c) >= 0 || c == '*' && atStart):
			out.WriteString(`\` + string(c))
		case syntax == effect.Basic && (c == '^' || c == '$'):
			// It is an anchor or itself, depending on its place.
			out.WriteString("(?:" + string(c) + `|\` + string(c) + ")")
		case c == '{' && (strings.HasPrefix(pattern[i+1:], ",") || strings.HasPrefix(pattern[i+1:], " ")),
			c == '?' && atStart && syntax != effect.Perl, c == '?' && i > 0 && strings.IndexByte("+}", pattern[i-1]) >= 0 && syntax != effect.Perl:
			return "", false
		default:
			out.WriteByte(c)
		}
	}
	return out.String(), true
}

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
	case strings.IndexByte("wWsSbB", c) >= 0:
		return `\` + string(c), true
	case strings.IndexByte("dDtnr", c) >= 0:
		// GNU grep takes it for the letter, and others for a class.
		return `(?:\` + string(c) + "|" + string(c) + ")", true
	case isNameByte(c) || c >= 0x80:
		return "", false
	}
	return regexp.QuoteMeta(string(c)), true
}
