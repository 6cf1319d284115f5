package powershell

import (
	"slices"

	"gatepost/policy/word"
)

// change is what a variable, or with locationName the location, was before it changed.
type change struct {
	name string
	was  value
	dirs []string
}

const (
	// locationName and pushedName are names that no variable can have.
	locationName, pushedName = "\x00location", "\x00pushed"
	maxDirs                  = 8
)

func (s *shell) set(name string, v value) {
	if s.variables == nil {
		s.variables = map[string]value{}
	}
	s.changes = append(s.changes, change{name: name, was: s.stored(name)})
	s.variables[name] = v
}

// stored returns what the line has put in a variable. Any other may hold whatever an earlier call left.
func (s *shell) stored(name string) value {
	if v, ok := s.variables[name]; ok {
		return v
	}
	return anyObject()
}

func (s *shell) moveTo(dirs []string) {
	s.changes = append(s.changes, change{name: locationName, dirs: s.dirs})
	s.dirs = dirs
}

// withDirs adds locations to a list. Too many of them become one that is unknown.
func withDirs(dirs []string, more ...string) []string {
	for _, dir := range more {
		if len(dirs) >= maxDirs {
			dir = ""
		}
		if !slices.Contains(dirs, dir) {
			dirs = append(slices.Clip(dirs), dir)
		}
	}
	return dirs
}

// maybe follows code that may be skipped or cut short: afterwards each variable, and
// the location, covers all that it has been. It reports whether that is more than before.
func (s *shell) maybe(code func()) (widened bool) {
	mark, dirs := len(s.changes), s.dirs
	code()
	if len(s.changes) == mark {
		return false
	}
	s.runner.Trace.Step((len(s.changes) - mark) / 4)
	first, all := map[string]value{}, dirs
	for _, c := range s.changes[mark:] {
		if c.name == locationName {
			all = withDirs(all, c.dirs...)
			continue
		}
		if _, seen := first[c.name]; !seen {
			first[c.name] = c.was
		}
		s.variables[c.name] = s.variables[c.name].or(c.was)
	}
	s.dirs = withDirs(all, s.dirs...)
	for name, was := range first {
		widened = widened || !was.same(s.variables[name])
	}
	return widened || len(s.dirs) > len(dirs)
}

// repeat follows code that may run any number of times.
func (s *shell) repeat(code func()) {
	for s.maybe(code) {
		s.runner.Trace.Step(1)
	}
}

// optional follows a node that may be skipped or cut short.
func (s *shell) optional(n *node) (out value) {
	s.maybe(func() { out = s.use(n) })
	return out
}

func (s *shell) statements(list []*node) value {
	out := nothing()
	for _, n := range list {
		out = out.then(s.statement(n))
	}
	return out
}

// statement follows a statement, and returns what it puts out.
func (s *shell) statement(n *node) value {
	if n.kind == assignmentNode {
		s.assignment(n)
		return nothing()
	}
	return s.use(n)
}

// chain follows pipelines joined by && and ||.
func (s *shell) chain(n *node) value {
	out := s.statement(n.children[0])
	for _, link := range n.children[1:] {
		s.maybe(func() { out = out.then(s.statement(link).selection()) })
	}
	return out
}

func (s *shell) keyword(n *node) value {
	out := nothing()
	branch := func(child *node) { out = out.then(s.optional(child).selection()) }
	switch n.text {
	case "if":
		for _, clause := range n.children {
			if clause.text == "(" {
				s.maybe(func() { s.test(clause) })
			} else {
				branch(clause)
			}
		}
	case "for":
		s.statement(n.children[0])
		s.repeat(func() {
			s.use(n.children[1])
			branch(n.children[3])
			s.statement(n.children[2])
		})
	case "while", "do":
		s.repeat(func() {
			branch(n.children[0])
			branch(n.children[1])
		})
	case "foreach":
		s.eachElement(s.use(n.children[1]), func(element value) {
			s.assign(n.children[0], element)
			branch(n.children[2])
		})
	case "switch":
		s.eachElement(s.use(n.children[0]), func(element value) {
			s.withItem(element, func() {
				for _, clause := range n.children[1:] {
					if clause.kind == blockNode {
						s.block(clause, element)
					} else {
						branch(clause)
					}
				}
			})
		})
	case "try":
		last := len(n.children) - 1
		branch(n.children[0])
		s.withItem(anyObject(), func() {
			for _, handler := range n.children[1:last] {
				branch(handler)
			}
		})
		out = out.then(s.use(n.children[last]))
	case "function", "param":
		s.unknownCode(n, n.text, "defines code that later commands can run in ways that cannot be followed")
		for _, child := range n.children {
			s.optional(child)
		}
	default: // return, exit, throw, break and continue
		for _, child := range n.children {
			branch(child)
		}
	}
	return out
}

// eachElement follows code that may run for each object of a value, any number of times.
func (s *shell) eachElement(v value, code func(element value)) {
	if len(v.words) == 0 {
		v = anyText()
	}
	s.repeat(func() {
		for i, w := range v.words {
			element := v.element(i)
			if w.Doubt == word.Any && w.Files == nil {
				element = element.selection() // it may itself be an array
			}
			s.maybe(func() { code(element) })
		}
	})
}

func (s *shell) withItem(item value, code func()) {
	outer := s.item
	s.item = item
	code()
	s.item = outer
}

// block follows a script block that runs for each object of its input, and returns what it puts out.
func (s *shell) block(n *node, input value) value {
	out := nothing()
	s.eachElement(input, func(element value) {
		s.withItem(element, func() { out = out.then(s.statements(n.children)) })
	})
	return out.selection()
}

// pipeline follows stages that take turns, so that each may see what any other has changed.
func (s *shell) pipeline(n *node) (out value) {
	s.repeat(func() {
		first, finished := len(s.runner.Trace.Parts), 0
		changedBy := map[string]int{}
		for i, stage := range n.children {
			earlier, mark := s.since(first), len(s.changes)
			s.maybe(func() {
				if i == 0 {
					out = s.use(stage)
				} else {
					input := out
					out = s.command(stage, &input)
				}
			})
			if stage.kind != commandNode {
				finished = len(s.runner.Trace.Parts) // an expression has ended before the commands start
			}
			s.runner.Feed(s.since(earlier.To), earlier, func(_, reader int) bool { return reader < finished })
			for _, c := range s.changes[mark:] {
				if by, seen := changedBy[c.name]; seen && by != i {
					s.noteHiddenCode(stage, "Two stages of a pipeline change the same variable or the location.")
				}
				changedBy[c.name] = i
			}
		}
	})
	return out
}
