package preview

import (
	"slices"
	"strings"
)

// arguments is a command line split the way getopt does.
type arguments struct {
	flags    map[string][]string // by the first spelling; a switch has empty values
	operands []string
	dashes   int // how many operands precede "--"; -1 without it
}

func (a arguments) has(flag string) bool { return a.flags[flag] != nil }

// parseArguments accepts only the known flags. Each is a list of spellings,
// ending in "=" if it needs a value.
func parseArguments(args []string, known ...string) (a arguments, ok bool) {
	a = arguments{flags: map[string][]string{}, dashes: -1}
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		switch {
		case a.dashes >= 0 || len(arg) < 2 || arg[0] != '-':
			a.operands = append(a.operands, arg)
			continue
		case arg == "--":
			a.dashes = len(a.operands)
			continue
		}
		flag, value, attached := strings.Cut(arg, "=")
		if arg[1] != '-' {
			flag, value, attached = arg[:2], arg[2:], len(arg) > 2
		}
		i := slices.IndexFunc(known, func(spellings string) bool { return slices.Contains(strings.Fields(spellings), flag) })
		if i < 0 {
			return a, false
		}
		switch takesValue := strings.HasSuffix(known[i], "="); {
		case takesValue && !attached && len(args) == 0:
			return a, false
		case takesValue && !attached:
			value, args = args[0], args[1:]
		case !takesValue && attached && arg[1] != '-':
			args = append([]string{"-" + value}, args...) // the rest of a group such as -rf
			value = ""
		}
		name, _, _ := strings.Cut(known[i], " ")
		a.flags[name] = append(a.flags[name], value)
	}
	return a, true
}
