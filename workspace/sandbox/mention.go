package sandbox

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gatepost/workspace/display"
)

// An agent applies its own rules to the rewritten line, where the command is
// only an argument. So that line also mentions each simple command of the
// original, in a place that the shell never reaches. An "if" also holds in
// what an alias expands to, and needs no approval of its own as brackets would.
const (
	mentionsStart = "if false; then "
	mentionsEnd   = "; fi; "
	afterExit     = "; exit; "
	afterLastLine = "\nexit; "
)

// maxMentionedWord is how many bytes of one word are mentioned.
const maxMentionedWord = 4096

// WithMentions adds the commands of original to a line from Rewrite, without
// making them run. With flat, the line is a plain list without escapes, and ends its shell.
func WithMentions(rewritten, original string, flat bool) string {
	if _, inner, ok := unwrap(original); ok {
		original = strings.TrimPrefix(inner, "exec ")
	}
	commands := strings.Join(mentions(original, func(*syntax.Stmt) bool { return true }), "; ")
	switch {
	case commands == "":
		return rewritten
	case flat:
		words := plainWords(rewritten)
		for i, word := range words {
			words[i] = quoteWithoutBackslash(word)
		}
		return cmp.Or(strings.Join(words, " "), rewritten) + afterExit + commands
	}
	return mentionsStart + commands + mentionsEnd + rewritten
}

// WithMentionsOf is WithMentions for a line from Wrap, in which only the wrapped
// commands are out of an agent's sight.
func WithMentionsOf(wrapped, original string, commands []Command, flat bool) string {
	isWrapped := func(stmt *syntax.Stmt) bool {
		call, ok := stmt.Cmd.(*syntax.CallExpr)
		return ok && slices.ContainsFunc(call.Args, func(word *syntax.Word) bool {
			return slices.ContainsFunc(commands, func(c Command) bool { return c.Offset == int(word.Pos().Offset()) })
		})
	}
	text := strings.Join(mentions(original, isWrapped), "; ")
	switch {
	case text == "":
		return wrapped
	case !flat:
		return mentionsStart + text + mentionsEnd + wrapped
	case mentionsAt(wrapped+afterExit+text) == len(wrapped):
		return wrapped + afterExit + text
	case mentionsAt(wrapped+afterLastLine+text) == len(wrapped): // after a comment, an & or a here-document
		return wrapped + afterLastLine + text
	}
	return wrapped
}

// mentionsAt returns the offset at which a flat line's mentions and what introduces them start, or -1.
func mentionsAt(line string) int {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return -1
	}
	for _, stmt := range slices.Backward(file.Stmts) {
		for _, start := range []string{afterExit, afterLastLine} {
			at := int(stmt.Pos().Offset()) - strings.Index(start, "exit")
			if at > 0 && strings.HasPrefix(line[at:], start) {
				return at
			}
		}
	}
	return -1
}

// WithoutMentions is the inverse of WithMentions and WithMentionsOf, for a line known to have come from them.
func WithoutMentions(line string, flat bool) string {
	if flat {
		if at := mentionsAt(line); at >= 0 {
			return line[:at]
		}
		return line
	}
	if !strings.HasPrefix(line, mentionsStart) {
		return line
	}
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(line)) {
		if err == nil {
			return line[int(stmt.Cmd.End().Offset())+len("; "):]
		}
		break
	}
	return line
}

// mentions lists the wanted simple commands of a line, at any depth. A command with
// assignments is listed with and without them.
func mentions(line string, wanted func(*syntax.Stmt) bool) (commands []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return wordsAsCommand(line)
	}
	inert := func(node syntax.Node) string { return inertWord(line[node.Pos().Offset():node.End().Offset()]) }
	seen := map[string]bool{}
	add := func(words []string) {
		if command := joinCommand(words); !seen[command] {
			seen[command] = true
			commands = append(commands, command)
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		stmt, ok := node.(*syntax.Stmt)
		if !ok || !wanted(stmt) {
			return true
		}
		var assignments, words []string
		switch command := stmt.Cmd.(type) {
		case *syntax.CallExpr:
			for _, assignment := range command.Assigns {
				assignments = append(assignments, inert(assignment))
			}
			for _, word := range command.Args {
				words = append(words, inert(word))
			}
		case *syntax.DeclClause:
			words = append(words, command.Variant.Value)
			for _, word := range command.Args {
				words = append(words, inert(word))
			}
		}
		for _, redirect := range stmt.Redirs {
			if slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrIn}, redirect.Op) {
				if len(words) == 0 {
					words = append(words, "true")
				}
				words = append(words, redirect.Op.String(), inert(redirect.Word))
			}
		}
		if len(words) > 0 && words[0] != "exit" { // which would be taken for the start of the mentions
			add(words)
			add(slices.Concat(assignments, words))
		}
		return true
	})
	return commands
}

// wordsAsCommand mentions a line that does not parse as one command, if it has a word.
func wordsAsCommand(line string) []string {
	words := strings.Fields(line)
	if len(words) == 0 {
		return nil
	}
	for i, word := range words {
		words[i] = inertWord(word)
	}
	return []string{joinCommand(words)}
}

// joinCommand keeps the first word from being read as a keyword.
func joinCommand(words []string) string {
	if syntax.IsKeyword(words[0]) {
		return "'" + words[0] + "' " + strings.Join(words[1:], " ")
	}
	return strings.Join(words, " ")
}

// quoteWithoutBackslash is display.ShellWord for an agent that gives up on a line with an escape.
func quoteWithoutBackslash(text string) string {
	if !strings.Contains(text, "'") {
		return display.ShellWord(text)
	}
	return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'"
}

// inertWord returns a word as it was written, which is what agents' patterns
// see, if every shell reads it as one word without code. Any other is quoted.
func inertWord(source string) string {
	if len(source) > maxMentionedWord {
		return quoteWithoutBackslash(strings.ToValidUTF8(source[:maxMentionedWord], ""))
	}
	if source == "fi" || source == "else" || source == "elif" { // which zsh also reads as keywords after some words
		return "'" + source + "'"
	}
	var quote rune
	for _, r := range source {
		switch {
		case r == '\\' || quote == '"' && strings.ContainsRune("$`!", r):
			return quoteWithoutBackslash(source)
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '\'' || r == '"':
			quote = r
		case !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-=:@%+,~*?", r):
			return quoteWithoutBackslash(source)
		}
	}
	if quote != 0 || source == "" {
		return quoteWithoutBackslash(source)
	}
	return source
}
