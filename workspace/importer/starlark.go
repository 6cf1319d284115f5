package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.starlark.net/syntax"
)

// call is a Starlark call. Each argument is a string, or a []any of such values.
type call struct {
	name       string
	line       int
	positional []any
	keywords   map[string]any
}

// argument returns the value given by position or by keyword, or nil.
func (c call) argument(position int, keyword string) any {
	if position < len(c.positional) {
		return c.positional[position]
	}
	return c.keywords[keyword]
}

// parseCalls reads a Starlark file that holds only calls and constants, and runs
// nothing. At any other statement it fails, and returns the calls before that one.
func parseCalls(text string) ([]call, error) {
	statements, err := parseStatements(text)
	known := constants{}
	var calls []call
	for _, statement := range statements {
		if known.assign(statement) {
			continue
		}
		c, ok := known.call(statement)
		if !ok {
			return calls, unreadableFrom(int(syntax.Start(statement).Line))
		}
		calls = append(calls, c)
	}
	return calls, err
}

func unreadableFrom(line int) error {
	return fmt.Errorf("line %d is more than calls with strings and lists, so nothing from there on is read", line)
}

// parseStatements returns a file's statements. After a syntax error it still
// returns the earlier ones, since they may forbid something. Its error quotes no text.
func parseStatements(text string) ([]syntax.Stmt, error) {
	var options syntax.FileOptions
	parsed, err := options.Parse("", text, 0)
	if err == nil {
		return parsed.Stmts, nil
	}
	lines := slices.Collect(strings.Lines(text))
	failedLine := len(lines)
	if failure, ok := errors.AsType[syntax.Error](err); ok {
		failedLine = min(failedLine, int(failure.Pos.Line))
	}
	// The statement with the error starts at one of the last lines that begin with a letter.
	const maxTries = 8
	for end, tries := failedLine-1, 0; end > 0 && tries < maxTries; end-- {
		if end < failedLine-1 && !unicode.IsLetter(rune(lines[end][0])) {
			continue
		}
		tries++
		if before, err := options.Parse("", strings.Join(lines[:end], ""), 0); err == nil {
			return before.Stmts, unreadableFrom(end + 1)
		}
	}
	return nil, unreadableFrom(1)
}

// constants holds the values that a file has given to names so far.
type constants map[string]any

// assign records a statement of the form NAME = VALUE, and reports whether it is one.
func (known constants) assign(statement syntax.Stmt) bool {
	assignment, ok := statement.(*syntax.AssignStmt)
	if !ok || assignment.Op != syntax.EQ {
		return false
	}
	name, isName := assignment.LHS.(*syntax.Ident)
	value := known.value(assignment.RHS)
	if !isName || value == nil {
		return false
	}
	known[name.Name] = value
	return true
}

// call reads a statement of the form NAME(VALUE, KEYWORD = VALUE).
func (known constants) call(statement syntax.Stmt) (c call, ok bool) {
	expression, ok := statement.(*syntax.ExprStmt)
	if !ok {
		return call{}, false
	}
	called, ok := expression.X.(*syntax.CallExpr)
	if !ok {
		return call{}, false
	}
	function, ok := called.Fn.(*syntax.Ident)
	if !ok {
		return call{}, false
	}
	c = call{name: function.Name, line: int(function.NamePos.Line), keywords: map[string]any{}}
	for _, argument := range called.Args {
		var value any
		if pair, ok := argument.(*syntax.BinaryExpr); ok && pair.Op == syntax.EQ {
			value = known.value(pair.Y)
			c.keywords[pair.X.(*syntax.Ident).Name] = value // the parser takes only a name there
		} else {
			value = known.value(argument)
			c.positional = append(c.positional, value)
		}
		if value == nil {
			return call{}, false
		}
	}
	return c, true
}

// value returns a string, a list or a constant. It is nil for any other expression.
func (known constants) value(expression syntax.Expr) any {
	switch expression := expression.(type) {
	case *syntax.Literal:
		if expression.Token == syntax.STRING {
			return expression.Value
		}
	case *syntax.Ident:
		return known[expression.Name]
	case *syntax.ListExpr:
		list := []any{}
		for _, element := range expression.List {
			value := known.value(element)
			if value == nil {
				return nil
			}
			list = append(list, value)
		}
		return list
	}
	return nil
}
