package tasks

import (
	"cmp"
	"strings"

	"gatepost/workspace/display"
)

// addCall adds a call of the Python function "module:function", as a command that names it.
func (s *search) addCall(function, dir string) {
	s.add(Body{Text: "python -c " + display.ShellQuote(function), Dir: dir})
}

// placeArgs puts the shell text args where a command has {args} or {args:DEFAULT}.
// Without such a placeholder it appends them, if appends is set.
func placeArgs(text, args string, appends bool) string {
	pieces := strings.Split(text, "{args")
	if len(pieces) == 1 && appends {
		return text + " " + args
	} else if len(pieces)*len(args) > maxFile {
		return unknown
	}
	for i := 1; i < len(pieces); i++ {
		fallback, after, _ := strings.Cut(pieces[i], "}")
		pieces[i] = cmp.Or(args, strings.TrimPrefix(fallback, ":")) + after
	}
	return strings.Join(pieces, "")
}
