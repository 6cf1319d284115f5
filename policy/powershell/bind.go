package powershell

import (
	"slices"
	"strings"

	"gatepost/policy/catalog"
)

// binding gives one argument of a command to a parameter.
type binding struct {
	// name is the parameter's own name, or empty if the catalog has none for the argument.
	name string
	// named is the parameter as written, and nil for a positional argument.
	named *node
	// argument is nil for a switch, and for an unknown parameter without a value.
	argument *node
	value    value
}

// bind gives a command's arguments to the cmdlet's parameters: named ones first, then by position.
func bind(cmdlet *catalog.Cmdlet, command *node) []binding {
	arguments := command.children[1:]
	bindings := make([]binding, 0, len(arguments))
	for i, ended := 0, false; i < len(arguments); i++ {
		n := arguments[i]
		switch {
		case n.kind != parameterNode:
			bindings = append(bindings, binding{argument: n})
		case ended:
			bindings = append(bindings, binding{argument: &node{kind: stringNode, text: n.text}, named: colonForm(n)})
		case n.text == "--":
			ended = true
		default:
			b := binding{named: n}
			parameter := cmdlet.Parameter(n.text[1:])
			takesNext := parameter != nil && !parameter.Switch && len(n.children) == 0
			if len(n.children) > 0 {
				b.argument = n.children[0]
			} else if takesNext && i+1 < len(arguments) && arguments[i+1].kind != parameterNode {
				i++
				b.argument = arguments[i]
			}
			isRepeated := parameter != nil && slices.ContainsFunc(bindings, func(other binding) bool { return other.name == parameter.Names[0] })
			if parameter != nil && !isRepeated && (parameter.Switch || b.argument != nil) {
				b.name = parameter.Names[0]
			}
			bindings = append(bindings, b)
		}
	}
	bindPositions(cmdlet, bindings)
	return bindings
}

// colonForm returns a parameter if it has a value after a colon, which keeps it from being a plain word.
func colonForm(parameter *node) *node {
	if len(parameter.children) == 0 {
		return nil
	}
	return parameter
}

func bindPositions(cmdlet *catalog.Cmdlet, bindings []binding) {
	isNamed := func(name string) bool {
		return slices.ContainsFunc(bindings, func(b binding) bool {
			return b.named != nil && (b.name == name || b.name == "LiteralPath" && name == "Path")
		})
	}
	free := cmdlet.Positional
	for i := range bindings {
		b := &bindings[i]
		for b.named == nil && b.name == "" && free != "" && b.argument.kind != splatNode {
			next, rest, _ := strings.Cut(free, " ")
			name, takesAll := strings.CutSuffix(next, "...")
			if takesAll || !isNamed(name) {
				b.name = name
			}
			if !takesAll {
				free = rest
			}
		}
	}
}

// fits reports whether the catalog knows every argument of a command.
func fits(cmdlet *catalog.Cmdlet, command *node) bool {
	return !slices.ContainsFunc(bind(cmdlet, command), func(b binding) bool { return b.name == "" })
}
