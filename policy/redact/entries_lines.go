package redact

import (
	"strconv"
	"strings"
)

// readLines reads dotenv, shell, INI, TOML, YAML, HCL and the like, or bare values.
func (e *entries) readLines(text string) {
	public := false
	for text != "" {
		raw, rest, _ := strings.Cut(text, "\n")
		line := strings.TrimSpace(raw)
		switch name, value, assigned := cutAssignment(line); {
		case strings.HasPrefix(line, "-----"):
			public = opensPublicBlock(line)
		case public || strings.Trim(line, "-{}[](),;") == "":
		case oneOf(line[0], "#;") || strings.HasPrefix(line, "// "):
			// A credential that is commented out may still work.
			if name, value, _ := strings.Cut(strings.TrimLeft(line, "#;/ "), "="); secretName(strings.TrimSpace(name)) {
				e.addValue(name, strings.TrimSpace(value))
			}
		case !assigned:
			e.addUnnamed(strings.TrimPrefix(line, "- "))
		case isWord(value, "| |- |+ > >- >+"):
			var block string
			block, rest = cutIndented(rest, leading(raw, blank))
			e.addBlock(name, block)
		case strings.HasPrefix(value, `"""`) || strings.HasPrefix(value, "'''"):
			var block string
			block, rest, _ = strings.Cut(text[strings.Index(raw, value)+3:], value[:3])
			e.addBlock(name, block)
		default:
			value, rest = continued(value, text[strings.LastIndex(raw, value):], rest)
			e.addValue(name, value)
		}
		text = rest
	}
}

// addBlock reads a value of several lines, which may be a file of its own.
func (e *entries) addBlock(name, block string) {
	e.add(name, block, true)
	for line := range strings.Lines(block) {
		if name, value, assigned := cutAssignment(strings.TrimSpace(line)); assigned {
			e.addValue(name, value)
		}
	}
}

// addUnnamed reads a line without an assignment.
func (e *entries) addUnnamed(line string) {
	switch fields := strings.Fields(line); {
	case strings.HasSuffix(line, ":"), line[0] == '[' && strings.HasSuffix(line, "]"):
	case len(fields) == 2 && (secretName(fields[0]) || fields[0] == "requirepass"):
		e.addValue("password", fields[1])
	case len(fields) == 7 && isWord(fields[1], "true false"): // a cookie in curl's and browsers' format
		e.add(fields[5], fields[6], true)
	case strings.HasSuffix(line, "=") && !random(line): // a name without a value
	default:
		e.add("", strings.Trim(line, `"',`), true)
	}
}

// cutAssignment splits NAME=value, name: value, 'name' => value and define('NAME', value).
func cutAssignment(line string) (name, value string, ok bool) {
	if quoted := strings.Trim(line, `"',`); strings.HasSuffix(quoted, "=") && random(quoted) && quoted[0] != line[0] {
		return "", "", false
	}
	if arguments, isDefine := strings.CutPrefix(line, "define("); isDefine {
		name, value, ok = strings.Cut(arguments, ",")
		return strings.Trim(name, " \"'"), strings.TrimSpace(value), ok
	}
	cut := strings.IndexByte(line, '=')
	for _, separator := range [...]string{": ", `":`} {
		if colon := strings.Index(line, separator); colon >= 0 && (cut < 0 || colon < cut) {
			cut = colon + strings.IndexByte(separator, ':')
		}
	}
	// Base64 ends in equals signs, and a URL may hold some.
	if cut <= 0 || strings.Trim(line[cut:], "=:") == "" || strings.Contains(line[:cut], "://") {
		return "", "", false
	}
	name = strings.TrimPrefix(strings.TrimPrefix(line[:cut], "export "), "- ")
	return strings.Trim(name, " \t\"'$"), strings.TrimSpace(strings.TrimPrefix(line[cut+1:], "> ")), true
}

// cutIndented splits text after the lines that are blank or indented by more than indent.
func cutIndented(text string, indent int) (block, rest string) {
	end := 0
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" && leading(line, blank) <= indent {
			break
		}
		end += len(line)
	}
	return text[:end], text[end:]
}

// continued extends a value past its line, where a quote stays open or the line
// ends in a backslash. from is the text from the value on, and rest that after its line.
func continued(value, from, rest string) (whole, after string) {
	if value != "" && oneOf(value[0], "\"'`") {
		// A quote that was never closed must not swallow the next value's.
		_, tail, closed := cutQuoted(from)
		if trailer, after, _ := strings.Cut(tail, "\n"); closed && len(tail) <= len(rest) && endsValue(trailer) {
			return from[:len(from)-len(tail)], after
		}
		return value, rest
	}
	var joined strings.Builder
	for strings.HasSuffix(value, `\`) && rest != "" {
		line, after, _ := strings.Cut(rest, "\n")
		if _, _, assigned := cutAssignment(line); assigned {
			break
		}
		joined.WriteString(value[:len(value)-1])
		value, rest = strings.TrimSpace(line), after
	}
	return joined.String() + value, rest
}

// endsValue reports whether the text after a closing quote is no more of the value.
func endsValue(trailer string) bool {
	trailer = strings.TrimSpace(trailer)
	return trailer == "" || oneOf(trailer[0], "#,;)")
}

// cutQuoted splits text, which starts with a quote, at the quote that closes it.
func cutQuoted(text string) (inner, rest string, closed bool) {
	for i := 1; i < len(text); i++ {
		if text[i] == '\\' && (text[0] == '"' || !strings.HasPrefix(text[i:], "\\'\n")) {
			i++
		} else if text[i] == text[0] {
			return text[1:i], text[i+1:], true
		}
	}
	return text[1:], "", false
}

// addValue takes a value's quotes, escapes and trailing comment off.
func (e *entries) addValue(name, written string) {
	if written == "" {
		return
	}
	if !oneOf(written[0], "\"'`") {
		value, _, _ := strings.Cut(written, " #")
		e.addForms(name, value, false)
		if short, _, cut := strings.Cut(value, "#"); cut { // some readers need no space before a comment
			e.add(name, short, false)
		}
		return
	}
	if written[0] == '\'' {
		// These are a quote inside quotes, in a shell and in YAML.
		written = "'" + strings.NewReplacer(`'\''`, `\'`, `'"'"'`, `\'`, "''", `\'`).Replace(written[1:])
	}
	inner, _, closed := cutQuoted(written)
	if !closed {
		inner = strings.TrimSuffix(inner, written[:1])
	}
	e.addForms(name, inner, written[0] == '\'')
}

// addForms keeps a value as it is written, and as it is with its escapes resolved.
func (e *entries) addForms(name, value string, literal bool) {
	e.add(name, value, literal)
	if strings.Contains(value, "$$") {
		e.add(name, strings.ReplaceAll(value, "$$", "$"), true)
	}
	if !strings.Contains(value, `\`) {
		return
	}
	var plain strings.Builder
	for value != "" {
		if char, _, rest, err := strconv.UnquoteChar(value, 0); err == nil {
			plain.WriteRune(char)
			value = rest
		} else if len(value) > 1 { // a backslash before a character that needs none
			plain.WriteByte(value[1])
			value = value[2:]
		} else {
			break
		}
	}
	e.add(name, plain.String(), true)
}
