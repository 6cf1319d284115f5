package importer

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gatepost/workspace/settings"
)

// command adds a shell rule from a pattern over the raw command line, in which
// * is a wildcard. Gatepost matches each command of a line apart, unquoted.
func (r *reader) command(action, pattern string) {
	pattern = strings.TrimSpace(pattern)
	parsed, err := syntax.NewParser().Parse(strings.NewReader(pattern), "")
	if err != nil || len(parsed.Stmts) == 0 {
		if action == allow {
			r.drop("it is not a whole command")
		} else {
			r.addPattern("bash", action, strings.NewReplacer(`"`, "", "'", "").Replace(pattern))
		}
		return
	}
	var commands, written []string
	simple, defines := len(parsed.Stmts) == 1, false
	syntax.Walk(parsed, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			words := make([]string, len(node.Args))
			for i, arg := range node.Args {
				var literal bool
				words[i], literal = r.unquote(arg.Parts)
				simple = simple && literal
			}
			simple = simple && len(node.Assigns) == 0
			if text := strings.Join(words, " "); strings.Trim(text, "* ") != "" {
				commands = append(commands, text)
			}
			return false
		case *syntax.DeclClause:
			if _, alone := parsed.Stmts[0].Cmd.(*syntax.DeclClause); alone {
				commands = append(commands, pattern)
			}
			simple = false
			return false
		case *syntax.Redirect:
			if target, _ := r.unquote(node.Word.Parts); node.Op == syntax.RdrOut || node.Op == syntax.AppOut {
				written = append(written, target)
			}
			simple = false
		case *syntax.FuncDecl:
			defines = true
		case syntax.Command:
			simple = false
		}
		return true
	})
	written = slices.DeleteFunc(written, func(target string) bool { return target == "/dev/null" || strings.Trim(target, "*") == "" })
	switch {
	case strings.Trim(pattern, "* ") == "":
		r.addPattern("bash", action, "*")
	case simple && !defines && len(commands) == 1:
		r.spellings("bash", action, commands[0])
	case action == allow:
		r.drop("Gatepost judges each command of a line apart, and its variables and redirections too")
	case defines && strings.HasPrefix(pattern, ":"):
		r.drop("Gatepost refuses fork bombs by itself")
	case len(written) > 0:
		r.narrow("it now covers any write to " + written[0])
		r.spellings("edit", action, written[0])
	case len(commands) > 0:
		// Every line that matched holds this command.
		last := commands[len(commands)-1]
		if last != pattern {
			r.narrow("Gatepost judges each command of a line apart, so it now covers " + last)
		}
		r.spellings("bash", action, last)
	default:
		r.addPattern("bash", action, pattern)
	}
}

// spellings adds a pattern, and for a restriction also its form with ~ expanded.
func (r *reader) spellings(tool, action, pattern string) {
	r.addPattern(tool, action, pattern)
	if action != allow && strings.Contains(pattern, " ~") {
		r.addPattern(tool, action, strings.ReplaceAll(pattern, " ~", " "+r.Dirs.Home))
	}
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
		r.spellings("bash", action, joined+" *")
	} else {
		r.add("bash", action, settings.Rule{CommandPrefix: words})
	}
}
