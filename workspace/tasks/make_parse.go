package tasks

import (
	"cmp"
	"slices"
	"strings"
)

// cutLogicalLine splits text at the first newline that no backslash escapes.
func cutLogicalLine(text string) (line, rest string) {
	for from := 0; ; {
		i := strings.IndexByte(text[from:], '\n')
		if i < 0 {
			return text, ""
		}
		part := text[from : from+i]
		from += i + 1
		if (len(part)-len(strings.TrimRight(part, `\`)))%2 == 0 {
			return text[:from-1], text[from:]
		}
	}
}

// joinLines folds the continuations of a line that is not a recipe.
func joinLines(line string) string {
	if !strings.Contains(line, "\\\n") {
		return line
	}
	parts := strings.Split(line, "\\\n")
	for i := range parts {
		if i > 0 {
			parts[i] = strings.TrimLeft(parts[i], " \t")
		}
		if i < len(parts)-1 {
			parts[i] = strings.TrimRight(parts[i], " \t")
		}
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

// indexOutside finds the first of chars that is neither in a reference nor escaped.
func indexOutside(text, chars string) int {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '$':
			i += referenceLength(text[i:]) - 1
		case c == '\\' && i+1 < len(text) && strings.IndexByte(`\#:;`, text[i+1]) >= 0:
			i++
		case strings.IndexByte(chars, c) >= 0:
			return i
		}
	}
	return -1
}

func cutOutside(text, chars string) (before, after string, ok bool) {
	if i := indexOutside(text, chars); i >= 0 {
		return text[:i], text[i+1:], true
	}
	return text, "", false
}

// branch is the state of an open conditional.
type branch struct{ active, decided bool }

func (m *makefile) parse(text string) {
	if !m.enter(len(text)) {
		return
	}
	defer m.leave()
	var recipe *[]string // of the rule being read
	var open []branch
	for text != "" && m.spend(0) {
		var raw string
		raw, text = cutLogicalLine(text)
		active := len(open) == 0 || open[len(open)-1].active
		prefix := cmp.Or(m.vars[".RECIPEPREFIX"].text, "\t")[:1]
		if recipe != nil && strings.HasPrefix(raw, prefix) {
			if active {
				*recipe = append(*recipe, strings.ReplaceAll(raw[1:], "\n"+prefix, "\n"))
			}
			continue
		}
		line, _, _ := cutOutside(joinLines(raw), "#")
		line = strings.TrimLeft(line, " \t")
		a, assigns := parseAssignment(line)
		if a.define {
			a.value, text = cutDefinition(text)
		}
		switch {
		case line == "", !assigns && m.conditional(line, &open), !active:
		case assigns:
			m.assign(a)
			recipe = nil
		case m.directive(line):
			recipe = nil
		default:
			recipe = m.rule(raw, prefix)
		}
	}
	if len(open) > 0 {
		m.opaque()
	}
}

// cutDefinition splits text at the endef that closes a define.
func cutDefinition(text string) (value, rest string) {
	depth := 1
	for rest = text; rest != ""; {
		line, next := cutLogicalLine(rest)
		switch word, _ := cutWord(line); {
		case strings.HasPrefix(line, "\t"):
		case word == "define":
			depth++
		case word == "endef":
			depth--
			if depth == 0 {
				return joinLines(strings.TrimSuffix(text[:len(text)-len(rest)], "\n")), next
			}
		}
		rest = next
	}
	return text, ""
}

// conditional handles line if it is one of ifeq, else, endif and their kin.
func (m *makefile) conditional(line string, open *[]branch) bool {
	word, rest := cutWord(line)
	last := len(*open) - 1
	switch {
	case word == "ifeq" || word == "ifneq" || word == "ifdef" || word == "ifndef":
		outer := last < 0 || (*open)[last].active
		holds := outer && m.holds(word, rest)
		*open = append(*open, branch{holds, holds || !outer})
	case word != "else" && word != "endif":
		return false
	case last < 0:
		m.opaque()
	case word == "endif":
		*open = (*open)[:last]
	default:
		b := &(*open)[last]
		b.active = !b.decided && (rest == "" || m.holds(cutWord(rest)))
		b.decided = b.decided || b.active
	}
	return true
}

// holds evaluates a conditional such as ifeq. text is the rest of its line.
func (m *makefile) holds(test, text string) bool {
	text = strings.TrimSpace(text)
	var left, right string
	switch {
	case test == "ifdef" || test == "ifndef":
		name := m.expand(text)
		return (strings.Contains(name, unknown) && m.choose(text) || m.lookup(name).text != "") == (test == "ifdef")
	case strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")"):
		args := append(splitArguments(text[1:len(text)-1], '(', 2), "")
		left, right = strings.TrimRight(args[0], " \t"), strings.TrimLeft(args[1], " \t")
	case strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'"):
		left, right, _ = strings.Cut(text[1:], text[:1])
		right = strings.Trim(strings.TrimSpace(right), `"'`)
	default:
		left = m.opaque()
	}
	left, right = m.expand(left), m.expand(right)
	if strings.Contains(left+right, unknown) {
		return m.choose(text) == (test == "ifeq")
	}
	return (left == right) == (test == "ifeq")
}

// directive handles line if it is one of include, export and their kin.
func (m *makefile) directive(line string) bool {
	switch word, rest := cutWord(line); word {
	case "include", "-include", "sinclude":
		for _, name := range m.names(m.expand(rest)) {
			m.include(name, word == "include")
		}
	case "export", "unexport":
		if rest == "" {
			m.exportAll = word == "export"
		}
		for name := range strings.FieldsSeq(m.expand(rest)) {
			m.exported[name] = word == "export"
			m.exportAll = m.exportAll || strings.Contains(name, unknown)
		}
	case "undefine":
		if name := strings.TrimSpace(m.expand(rest)); !m.vars[name].override {
			m.set(name, "")
		}
	case "vpath":
		m.expand(rest)
		m.set("VPATH", unknown)
	case "load", "-load":
		m.opaque()
	default:
		return false
	}
	return true
}

// names splits a list of files and spells out its wildcards.
func (m *makefile) names(list string) (names []string) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(list, "|", " | ")) {
		if !m.spend(0) {
			break
		}
		var matches []string
		if strings.ContainsAny(word, "*?[") {
			matches = m.wildcard(word)
		}
		names = append(names, matches...)
		if matches == nil {
			names = append(names, targetName(strings.ReplaceAll(word, `\:`, ":")))
		}
	}
	return names
}

// rule reads a rule's first line, and returns where its recipe goes.
func (m *makefile) rule(raw, prefix string) *[]string {
	recipe := new([]string)
	head := raw
	if i := indexOutside(raw, "#;"); i >= 0 {
		head = raw[:i]
		if raw[i] == ';' {
			*recipe = []string{strings.ReplaceAll(raw[i+1:], "\n"+prefix, "\n")}
		}
	}
	left, right, ok := cutOutside(joinLines(head), ":")
	left = m.expand(left)
	if !ok { // the colon, if any, comes from a variable
		left, right, ok = strings.Cut(left, ":")
		if !ok {
			if strings.TrimSpace(left) != "" {
				m.opaque()
			}
			return nil
		}
		if before, command, ok := strings.Cut(right, ";"); ok {
			right, *recipe = before, []string{strings.ReplaceAll(command, "$", "$$")}
		}
		right = strings.ReplaceAll(right, "$", "$$")
	}
	right, double := strings.CutPrefix(right, ":")
	targets := m.names(strings.TrimSuffix(left, "&"))
	if strings.Contains(left, unknown) {
		m.opaque()
	}
	if a, ok := parseAssignment(right); ok {
		if len(*recipe) > 0 {
			a.value += ";" + (*recipe)[0]
		}
		if a.op != "=" && a.op != "+=" && a.op != "?=" { // these are evaluated now, whichever target runs
			a.op, a.value = "=", strings.ReplaceAll(m.evaluate(a).text, "$", "$$")
		}
		for _, target := range targets {
			m.specific = append(m.specific, targetVariable{target, a})
		}
		return nil
	}
	right, command, ok := strings.Cut(m.expand(right), ";")
	if ok {
		*recipe = append(*recipe, command)
	}
	m.define(targets, right, makeRule{recipe: recipe, double: double})
	return recipe
}

// define records r for each of targets, or as a pattern rule.
func (m *makefile) define(targets []string, needs string, r makeRule) {
	var static string
	if before, after, ok := cutOutside(needs, ":"); ok {
		static, needs = targetName(strings.TrimSpace(before)), after
	}
	r.needs = m.names(needs)
	if len(targets) > 0 && strings.Contains(targets[0], "%") {
		r.targets = targets
		m.patterns = append(m.patterns, &r)
		return
	}
	for _, target := range targets {
		own := r
		if static != "" && m.spend(len(r.needs)*(stepCost+len(target))) {
			own.stem, _ = matchStem(static, target)
			own.needs = mapWords(r.needs, func(need string) string { return strings.Replace(need, "%", own.stem, 1) })
		}
		m.rules[target] = append(m.rules[target], &own)
		suffixes, dotted := strings.CutPrefix(target, ".")
		switch {
		case !dotted || strings.Contains(target, "/"):
			if m.vars[".DEFAULT_GOAL"].text == "" {
				m.set(".DEFAULT_GOAL", target)
			}
		case target == ".EXPORT_ALL_VARIABLES":
			m.exportAll = true
		case len(r.needs) == 0 && (strings.Contains(suffixes, ".") || len(suffixes) <= 3): // an old suffix rule, such as .c.o
			from, to, two := strings.Cut(suffixes, ".")
			if two {
				to = "." + to
			}
			m.patterns = append(m.patterns, &makeRule{targets: []string{"%" + to}, needs: []string{"%." + from}, recipe: r.recipe})
		}
	}
}
