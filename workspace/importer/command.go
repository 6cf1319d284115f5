package importer

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gatepost/workspace/settings"
)

// command adds a shell rule from a pattern over the raw command line, in which
// * is a wildcard. A restriction may hold any shell syntax; an allow is for
// one command, or for one exact line.
func (r *reader) command(action, pattern string) {
	pattern = strings.TrimSpace(pattern)
	plain, ok := r.plainCommand(pattern)
	switch {
	case strings.Trim(pattern, "* ") == "":
		r.addPattern("bash", action, "*")
	case ok:
		r.addPattern("bash", action, plain)
	case action == allow && !isFixedLine(pattern):
		r.drop("Gatepost judges each command of a line apart, so an allow must be one plain command, or a whole line without wildcards and expansions")
	case strings.HasPrefix(strings.ReplaceAll(pattern, " ", ""), ":()"):
		r.drop("Gatepost refuses fork bombs by itself")
	default:
		r.addPattern("bash", action, pattern)
	}
}

// isFixedLine reports whether text is a whole shell line that means the same every time.
func isFixedLine(text string) bool {
	_, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	return err == nil && !strings.ContainsAny(text, "*?$`\n")
}

// plainCommand returns a pattern without its quotes, if it is one command of
// literal words, with or without variables before it.
func (r *reader) plainCommand(pattern string) (plain string, ok bool) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(pattern), "")
	if err != nil || len(parsed.Stmts) != 1 {
		return "", false
	}
	stmt := parsed.Stmts[0]
	var words []string
	if timed, ok := stmt.Cmd.(*syntax.TimeClause); ok && timed.Stmt != nil {
		stmt, words = timed.Stmt, []string{"time"}
	}
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(stmt.Redirs) > 0 || stmt.Background || stmt.Negated || len(call.Args) == 0 || call.Args[0].Lit() == "*" && len(call.Args) == 1 {
		return "", false
	}
	for _, assign := range call.Assigns {
		if assign.Value == nil || assign.Append {
			return "", false
		}
		value, literal := r.unquote(assign.Value.Parts)
		ok = ok && literal && !strings.ContainsAny(value, " \t")
		words = append(words, assign.Name.Value+"="+value)
	}
	for _, arg := range call.Args {
		text, literal := r.unquote(arg.Parts)
		ok = ok && literal
		words = append(words, text)
	}
	// A pattern's words are matched one space apart.
	plain = strings.Join(words, " ")
	return plain, ok && plain == strings.Join(strings.Fields(plain), " ")
}

// unquote returns a word's text, with a * for each part that is not literal.
func (r *reader) unquote(parts []syntax.WordPart) (text string, literal bool) {
	literal = true
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if strings.Contains(part.Value, `\*`) { // there is no way to write a literal *
				literal = false
			}
			text += strings.NewReplacer(`\\`, `\`, `\`, "").Replace(part.Value)
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.DblQuoted:
			inner, ok := r.unquote(part.Parts)
			text, literal = text+inner, literal && ok
		case *syntax.ParamExp:
			if part.Param != nil && part.Param.Value == "HOME" && part.Exp == nil {
				text += r.Dirs.Home
				continue
			}
			text, literal = text+"*", false
		default:
			text, literal = text+"*", false
		}
	}
	return text, literal
}

// prefix adds a shell rule for lines that start with text, in which nothing is
// a wildcard. If raw, the source lets text end in the middle of a word; an allow still does not.
func (r *reader) prefix(action, text string, raw bool) {
	switch trimmed := strings.TrimSpace(text); {
	case action == allow && strings.ContainsAny(text, "*?"):
		r.drop("its * or ? would become a wildcard")
	case raw && action != allow && !strings.HasSuffix(text, " "):
		r.command(action, trimmed+"*")
	default:
		r.command(action, trimmed+" *")
	}
}

// words adds a shell rule for commands that start with exactly these words.
func (r *reader) words(action string, words []string) {
	if joined := strings.Join(words, " "); !strings.ContainsAny(joined, "*?") && len(strings.Fields(joined)) == len(words) {
		r.addPattern("bash", action, joined+" *")
	} else {
		r.add("bash", action, settings.Rule{CommandPrefix: words})
	}
}
