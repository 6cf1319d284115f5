package tasks

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// makefile is one reading of a GNU makefile and its includes.
type makefile struct {
	*search
	dir       string
	vars      map[string]variable
	exported  map[string]bool
	exportAll bool
	rules     map[string][]*makeRule
	patterns  []*makeRule
	specific  []targetVariable
	visited   map[string]bool
	included  []string
	ran       bool // some rule applied
}

type makeRule struct {
	targets []string // of a pattern rule
	stem    string
	needs   []string // the order-only ones follow a "|"
	recipe  *[]string
	double  bool // written with "::"
}

type targetVariable struct {
	target string // may be a pattern
	assignment
}

func findMake(s *search, file, dir string, words []string) (found bool) {
	files := []string{file}
	if file == "" {
		files = []string{"GNUmakefile", "makefile", "Makefile"}
	}
	i := slices.IndexFunc(files, func(name string) bool { _, ok := s.read(resolve(dir, name)); return ok })
	if i < 0 {
		return false
	}
	s.explore(func() {
		m := makefile{search: s, dir: dir, vars: map[string]variable{}, exported: map[string]bool{}, rules: map[string][]*makeRule{}, visited: map[string]bool{}}
		found = m.run(files[i], words) || found
	})
	return found
}

func (m *makefile) run(file string, words []string) (found bool) {
	var goals []string
	for _, word := range words {
		if a, ok := parseAssignment(word); ok {
			a.override, a.export = true, true
			m.assign(a)
		} else {
			goals = append(goals, word)
		}
	}
	m.set("MAKECMDGOALS", strings.Join(goals, " "))
	m.include(file, true)
	for _, name := range m.included { // make first brings its own files up to date
		m.visit(name)
	}
	if len(goals) == 0 {
		goals = strings.Fields(m.value(".DEFAULT_GOAL"))
	}
	found = len(goals) > 0
	for i, goal := range goals {
		if i == 0 {
			m.task.Name = strings.ReplaceAll(goal, unknown, Unknown)
		}
		m.ran = m.visited[goal]
		m.visit(targetName(goal))
		found = found && m.ran
	}
	return found
}

func (m *makefile) include(name string, required bool) {
	if strings.Contains(name, unknown) && !required {
		m.opaque() // as a rule, the compiler's lists of headers
		return
	}
	if strings.Contains(name, unknown) || !m.spend(len(m.vars["MAKEFILE_LIST"].text)) {
		m.fail()
		return
	}
	m.included = append(m.included, targetName(name))
	text, ok := m.read(resolve(m.dir, name))
	if ok {
		m.set("MAKEFILE_LIST", strings.TrimSpace(m.vars["MAKEFILE_LIST"].text+" "+name))
		m.parse(text)
	} else if required {
		m.fail()
	}
}

func targetName(word string) string { return cmp.Or(strings.TrimPrefix(word, "./"), word) }

// visit adds the recipes that bringing target up to date could run.
func (m *makefile) visit(target string) {
	if m.visited[target] || !m.enter(len(target)+len(m.specific)*stepCost) {
		return
	}
	defer m.leave()
	m.visited[target] = true
	if strings.Contains(target, unknown) {
		m.opaque()
	}
	defer m.specialize(target)()
	if !strings.ContainsAny(target, "./") {
		defer m.inStep(target, !m.phony(target))()
	}
	rules := m.rules[target]
	if !slices.ContainsFunc(rules, func(r *makeRule) bool { return len(*r.recipe) > 0 }) && !m.phony(target) {
		patterns := m.implicit(target, 0)
		rules = append(patterns, rules...)
		if patterns == nil && m.builtinRuleFits(target) {
			m.opaque()
		}
	}
	if len(rules) == 0 && m.rules[".DEFAULT"] != nil && !exists(resolve(m.dir, target)) {
		rules = m.rules[".DEFAULT"]
	}
	m.ran = m.ran || len(rules) > 0
	var all []string
	for _, r := range rules {
		needs := m.needs(r, target)
		all = append(all, normalNeeds(needs)...)
		for _, need := range needs {
			if need != "|" {
				m.visit(need)
			}
		}
	}
	for _, r := range rules {
		needs := normalNeeds(m.needs(r, target))
		if r.double {
			m.recipe(r, target, needs)
		} else {
			m.recipe(r, target, append(needs, all...))
		}
	}
}

// normalNeeds leaves out the order-only prerequisites.
func normalNeeds(needs []string) []string {
	if i := slices.Index(needs, "|"); i >= 0 {
		needs = needs[:i]
	}
	return slices.Clip(needs)
}

// needs returns a rule's prerequisites, after any second expansion.
func (m *makefile) needs(r *makeRule, target string) []string {
	if !m.spend(len(r.needs) * stepCost) {
		return nil
	}
	if m.rules[".SECONDEXPANSION"] == nil {
		return r.needs
	}
	m.set("@", target)
	m.set("*", r.stem)
	return m.names(m.expand(strings.Join(r.needs, " ")))
}

// specialize applies target's own variables, which its prerequisites inherit.
func (m *makefile) specialize(target string) (restore func()) {
	vars, exported, copied := m.vars, m.exported, false
	for _, v := range m.specific {
		if _, ok := matchStem(v.target, target); ok && m.spend(len(vars)*stepCost) {
			if !copied {
				m.vars, m.exported = maps.Clone(vars), maps.Clone(exported)
				copied = true
			}
			m.assign(v.assignment)
		}
	}
	return func() { m.vars, m.exported = vars, exported }
}

func (m *makefile) phony(target string) bool {
	return slices.ContainsFunc(m.rules[".PHONY"], func(r *makeRule) bool { return m.spend(len(r.needs)) && slices.Contains(r.needs, target) })
}

// builtinRuleFits reports whether one of make's own rules, whose commands are
// not modelled, might find a source for target.
func (m *makefile) builtinRuleFits(target string) bool {
	if _, searched := m.vars["VPATH"]; searched {
		return true
	}
	dir := filepath.Dir(target)
	files := m.glob(resolve(m.dir, filepath.Join(dir, "*")))
	present := func(name string) bool {
		_, listed := slices.BinarySearchFunc(files, filepath.Base(name), func(file, base string) int { return strings.Compare(filepath.Base(file), base) })
		return name != target && (listed || m.rules[name] != nil)
	}
	stem := target
	if ext := filepath.Ext(target); ext == ".o" || ext == ".c" || ext == ".s" {
		stem = strings.TrimSuffix(target, ext)
	}
	for ending := range strings.FieldsSeq(".o .c .cc .cpp .C .m .s .S .f .F .p .r .mod .y .l .sh ,v") {
		if present(stem + ending) {
			return true
		}
	}
	return present(filepath.Join(dir, "RCS")) || present(filepath.Join(dir, "SCCS"))
}

// implicit returns every pattern rule that could make target.
func (m *makefile) implicit(target string, chain int) (rules []*makeRule) {
	if chain > 3 {
		return nil
	}
	for _, p := range m.patterns {
		for _, pattern := range p.targets {
			dir, name := "", target
			if !strings.Contains(pattern, "/") {
				dir, name = filepath.Split(target)
			}
			stem, ok := matchStem(pattern, name)
			if !m.spend(len(name)) || !ok || stem == "" || len(*p.recipe) == 0 || pattern == "%" && chain > 0 {
				continue
			}
			r := &makeRule{stem: dir + stem, recipe: p.recipe}
			for _, need := range p.needs {
				if strings.Contains(need, "%") {
					need = dir + strings.Replace(need, "%", stem, 1)
					ok = ok && m.obtainable(need, chain)
				}
				r.needs = append(r.needs, need)
			}
			if ok {
				rules = append(rules, r)
			}
		}
	}
	return rules
}

// obtainable reports whether a prerequisite may exist or be made.
func (m *makefile) obtainable(name string, chain int) bool {
	_, searched := m.vars["VPATH"]
	return searched || strings.ContainsAny(name, unknown+"$") || m.rules[name] != nil ||
		m.spend(diskCost) && exists(resolve(m.dir, name)) || len(m.implicit(name, chain+1)) > 0
}

// recipe adds a rule's commands, with the automatic variables set for target.
func (m *makefile) recipe(r *makeRule, target string, needs []string) {
	if len(*r.recipe) == 0 {
		return
	}
	var first string
	var unique []string
	seen := map[string]bool{}
	for _, need := range needs {
		first = cmp.Or(first, need)
		if m.spend(len(need)) && !seen[need] {
			seen[need] = true
			unique = append(unique, need)
		}
	}
	all := strings.Join(unique, " ")
	for name, value := range map[string]string{"@": target, "<": first, "^": all, "?": all, "+": all, "*": cmp.Or(r.stem, unknown), "|": unknown} {
		m.set(name, value)
	}
	m.environment()
	var lines []string
	for _, text := range *r.recipe {
		// A variable from define can hold several lines, each with its own prefix.
		for rest := m.expand(text); rest != ""; {
			var line string
			line, rest = cutLogicalLine(rest)
			lines = append(lines, strings.TrimLeft(line, "@-+ \t"))
		}
	}
	if m.rules[".ONESHELL"] != nil {
		lines = []string{strings.Join(lines, "\n")}
	}
	for _, line := range lines {
		m.add(Body{Text: line, Dir: m.dir})
	}
}

// environment adds what make passes to the shell that it is about to start.
func (m *makefile) environment() {
	m.checkShell()
	m.spend(len(m.vars) * stepCost)
	var names []string
	for name := range m.vars {
		// A variable that came from the environment goes back to it unasked.
		inherited := name == "PATH" || name == "HOME" || name == "BASH_ENV" || strings.HasPrefix(name, "LD_")
		withAll := m.exportAll && !strings.HasPrefix(name, "MAKE") && name != "SHELL"
		if exported, stated := m.exported[name]; exported || !stated && (inherited || withAll) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		value := m.value(name)
		if !m.exported[name] {
			value = unknown // it may come from an included .env
		}
		m.export(name, value, m.dir)
	}
}

func (m *makefile) checkShell() {
	if !isShell(strings.Fields(m.value("SHELL") + " " + m.value(".SHELLFLAGS"))) {
		m.opaque()
	}
}
