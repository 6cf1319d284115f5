package powershell

import (
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/word"
)

// use is evaluate for a value that may be shown, or kept for a later call.
func (s *shell) use(n *node) value {
	v := s.evaluate(n)
	s.show(n, v)
	return v
}

// show notes a secret in a value.
func (s *shell) show(n *node, v value) {
	if v.secret() {
		step := s.begin(n, nil)
		step.Prints(v.words...)
	}
}

// test follows a condition, which tells only whether a secret is set.
func (s *shell) test(n *node) {
	if n.kind == groupNode && n.text == "(" {
		n = n.children[0]
	}
	s.evaluate(n)
}

// evaluate follows a node, and returns its value. Only variables, strings and arrays pass a secret on.
func (s *shell) evaluate(n *node) value {
	s.runner.Trace.Step(1)
	switch n.kind {
	case stringNode:
		s.seeText(n.text)
		return scalar(word.Of(n.text))
	case numberNode:
		return anyNumber()
	case variableNode:
		return s.variable(n)
	case expandableNode:
		return s.expand(n)
	case arrayNode:
		return s.array(n)
	case groupNode:
		return s.group(n)
	case blockNode:
		s.unknownCode(n, "{…}", "is a script block that may run at any time")
		s.block(n, anyObject())
	case hashNode:
		return s.hash(n, s.use)
	case typeNode:
		s.checkType(n)
		return anyText()
	case castNode:
		return s.cast(n)
	case memberNode, methodNode:
		return s.member(n)
	case indexNode:
		return s.index(n)
	case operatorNode:
		return s.operation(n)
	case assignmentNode:
		return s.assignment(n)
	case commandNode:
		return s.command(n, nil)
	case outputNode:
		return s.redirected(n, func() value { return s.optional(n.children[0]) })
	case pipelineNode:
		return s.pipeline(n)
	case chainNode:
		return s.chain(n)
	case keywordNode:
		return s.keyword(n)
	default:
		s.noteHiddenCode(n, "The arguments that `@"+n.text+"` stands for are not known until the command runs.")
	}
	return anyObject()
}

// maxText is the longest text, in bytes, that is put together from pieces.
const maxText = 1 << 20

func (s *shell) join(pieces []value) value {
	var text strings.Builder
	var joined word.Word
	for _, piece := range pieces {
		w := piece.text()
		s.runner.Trace.Step(len(w.Text) / 64)
		if text.Len() > maxText {
			w = w.AsUnknown()
		}
		if w.Text != "" {
			text.WriteString(w.Text)
			joined.Doubt, joined.Secret, joined.Files = max(joined.Doubt, w.Doubt), joined.Secret || w.Secret, w.Files
		}
	}
	joined.Text = text.String()
	if joined.Text != word.Hole {
		joined.Files = nil
	}
	s.seeText(joined.Text)
	return scalar(joined)
}

func (s *shell) expand(n *node) value {
	pieces := make([]value, len(n.children))
	for i, child := range n.children {
		pieces[i] = s.evaluate(child)
	}
	return s.join(pieces)
}

func (s *shell) array(n *node) value {
	all := nothing()
	for _, child := range n.children {
		element := s.evaluate(child)
		if element.list { // an array in an array is not flattened, but may become one string
			element = element.then(anyOf(element.class))
		}
		all = all.then(element)
	}
	all.list = true
	return all
}

func (s *shell) group(n *node) (out value) {
	switch n.text {
	case "":
		return s.statements(n.children)
	case "(":
		// An error elsewhere in the statement may keep it from running.
		return s.optional(n.children[0])
	}
	s.maybe(func() { out = s.statements(n.children) })
	if n.text == "$(" && (len(n.children) > 1 || len(out.words) == 0) {
		return derivedFrom(out) // a statement that gives nothing may still fail, and end the assignment
	}
	out.list = out.list || n.text == "@("
	return out
}

// hash follows the values of a hash table with a function.
func (s *shell) hash(n *node, follow func(*node) value) value {
	var values []value
	s.maybe(func() {
		for i := 1; i < len(n.children); i += 2 {
			values = append(values, follow(n.children[i]))
		}
	})
	return derivedFrom(values...)
}

// typeName returns a type's name as the catalog spells it.
func typeName(n *node) string { return strings.TrimPrefix(strings.ToLower(n.text), "system.") }

// checkType notes a type whose conversion may do something, as that of a file writer does.
func (s *shell) checkType(n *node, operands ...value) bool {
	known := catalog.Listed(catalog.PowerShell().Types, typeName(n))
	if !known {
		s.unknownCode(n, "["+n.text+"]", "is a type whose actions cannot be seen", operands...)
	}
	return known
}

// makesObject reports whether a type that is harmless to convert to has members that are not.
func makesObject(name string) bool { return strings.HasPrefix(name, "io.") || name == "xml" }

func (s *shell) cast(n *node) value {
	name := typeName(n.children[0])
	if name == "bool" || name == "void" {
		s.test(n.children[1])
		return anyText()
	}
	operand := s.use(n.children[1])
	switch {
	case !s.checkType(n.children[0], operand) || makesObject(name):
		return anyObject()
	case name == "string":
		return scalar(operand.text())
	case catalog.Listed("int int32 int64 long", name):
		return anyNumber()
	}
	return derivedFrom(operand)
}

func (s *shell) index(n *node) value {
	receiver := s.use(n.children[0])
	s.use(n.children[1])
	if receiver.class == fileClass {
		return receiver.selection()
	}
	return derivedFrom(receiver)
}

func (s *shell) operation(n *node) value {
	if n.text == "!" || n.text == "-not" {
		s.test(n.children[0])
		return anyText()
	}
	operators := strings.Fields(n.text)
	operands := make([]value, len(n.children))
	for i, child := range n.children {
		operands[i] = s.use(child)
		if i > 0 && operators[i-1] == "-as" && child.kind != typeNode {
			s.unknownCode(n, "-as", "converts to a type that is not known until the command runs", operands[:i]...)
		}
	}
	all := func(list string) bool {
		return !slices.ContainsFunc(operators, func(operator string) bool { return !catalog.Listed(list, operator) })
	}
	allNumbers := !slices.ContainsFunc(operands, func(v value) bool { return !v.isNumber() })
	switch {
	case allNumbers && all("+ - * / %"):
		return anyNumber()
	case allNumbers && all("+ - * / % .."):
		return anyNumber().selection()
	case len(operands) > 1 && all("+"):
		return s.add(operands)
	case slices.Contains(operators, "-as"):
		return anyObject()
	case all("-f -join -split -replace -creplace -ireplace"):
		return anyText()
	}
	return derivedFrom(operands...)
}

// add works out +, which joins text or arrays according to its first operand.
func (s *shell) add(operands []value) value {
	first := operands[0]
	switch {
	case first.single() && !first.list && first.class == plain && !first.isNumber():
		return s.join(operands)
	case first.list && !first.some:
		for _, operand := range operands[1:] {
			first = first.then(operand)
		}
		first.list = true
		return first
	}
	return derivedFrom(operands...)
}
