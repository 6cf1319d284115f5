package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// ambiguousSyntax names a construct that a real shell may split into other commands
// than the parser did, or returns "". dash is set when that shell may be dash.
func (s *shell) ambiguousSyntax(text string, file *syntax.File, dash bool) (what string) {
	if strings.Contains(text, "$\\\n") {
		return "a line that ends in $ and a backslash"
	} else if !dash && !strings.Contains(text, "`") && !strings.Contains(text, "<<") && !strings.Contains(text, "${") && !strings.Contains(text, "=~") {
		return ""
	}
	source := func(node syntax.Node) string {
		end := min(int(node.End().Offset()), len(text))
		piece := text[min(int(node.Pos().Offset()), end):end]
		s.runner.Trace.Step(len(piece) / 256)
		return piece
	}
	var substituted uint // where the substitutions seen so far end
	syntax.Walk(file, func(node syntax.Node) bool {
		if what != "" {
			return false
		}
		switch node := node.(type) {
		case *syntax.ProcSubst:
			substituted = max(substituted, node.End().Offset())
		case *syntax.CmdSubst:
			substituted = max(substituted, node.End().Offset())
			if node.Backquotes && (strings.Count(source(node), "`") > 2 || strings.Contains(source(node), `\\`)) {
				what = "backquotes that hold more of them, or an escaped backslash"
			}
		case *syntax.ParamExp:
			if node.Exp != nil && hidesCode(node.Exp.Word, true) || node.Repl != nil && (hidesCode(node.Repl.Orig, true) || hidesCode(node.Repl.With, true)) {
				what = "a substitution in the operand of ${...}"
			}
		case *syntax.BinaryTest:
			if w, ok := node.Y.(*syntax.Word); ok && hidesCode(w, false) {
				what = "a substitution in a pattern"
			}
		case *syntax.Redirect:
			if node.Hdoc != nil && !endsClearly(source(node.Word), source(node.Hdoc), node.Pos().Offset() < substituted) {
				what = "the end of a here-document"
			}
		}
		if dash && what == "" && isBashOnly(node) {
			what = "syntax that bash has and sh may lack"
		}
		return what == ""
	})
	return what
}

// hidesCode reports whether a word has a substitution that the parser took for
// text. In an operand, single quotes may quote nothing.
func hidesCode(w *syntax.Word, operand bool) bool {
	if w == nil {
		return false
	}
	for _, part := range w.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if strings.Contains(part.Value, "<(") || strings.Contains(part.Value, ">(") || strings.HasPrefix(part.Value, "=(") {
				return true
			}
		case *syntax.SglQuoted:
			if operand && (part.Dollar && strings.ContainsAny(part.Value, "xu01") || len(part.Value) > 1 && strings.ContainsAny(part.Value, "$`}\"")) {
				return true
			}
		}
	}
	return false
}

// endsClearly reports whether every shell ends a here-document where the parser
// did. Both are given as source, and the body's last line is the delimiter.
func endsClearly(delimiter, body string, inSubstitution bool) bool {
	name := strings.Trim(delimiter, `'"\`)
	if strings.ContainsAny(name, "$`\\'\"\n") {
		return false
	} else if name == delimiter {
		body = strings.ReplaceAll(body, "\\\n", "")
	}
	for {
		line, rest, more := strings.Cut(body, "\n")
		after, found := strings.CutPrefix(strings.TrimLeft(line, "\t"), name)
		if !more {
			return line == "" || found
		} else if found && (after == "" && rest != "" || inSubstitution && strings.Contains(after, ")")) {
			return false
		}
		body = rest
	}
}

// isBashOnly reports whether dash would run a node as something else, rather than refuse it.
func isBashOnly(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		return true
	case *syntax.ArithmExp:
		return node.Bracket
	case *syntax.SglQuoted:
		return node.Dollar && strings.Contains(node.Value, `\'`)
	case *syntax.Stmt:
		for _, redir := range node.Redirs {
			if (redir.Op == syntax.RdrAll || redir.Op == syntax.AppAll) && node.Cmd != nil && node.Cmd.End().After(redir.Pos()) {
				return true
			}
		}
	}
	return false
}
