package tasks

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gatepost/workspace/display"
)

// function evaluates a call. split gives its arguments, not yet expanded.
func (m *makefile) function(name string, split func(count int) []string) string {
	exactly := func(count int) []string { return append(split(count), "", "")[:count] }
	switch name {
	case "shell":
		return m.shell(m.expand(split(1)[0]))
	case "eval":
		m.parse(m.expand(split(1)[0]))
		return ""
	case "info", "warning", "error":
		m.expand(split(1)[0])
		return ""
	case "if":
		args := exactly(3)
		if m.condition(args[0]) != "" {
			return m.expand(args[1])
		}
		return m.expand(args[2])
	case "and", "or":
		var value string
		for _, arg := range split(0) {
			value = m.condition(arg)
			if (value == "") == (name == "and") {
				break
			}
		}
		return value
	case "foreach":
		args := exactly(3)
		each := strings.TrimSpace(m.expand(args[0]))
		return m.joinMapped(strings.Fields(m.expand(args[1])), func(word string) string {
			defer m.bind(each, word)()
			return m.expand(args[2])
		})
	case "call":
		return m.call(mapWords(split(0), m.expand))
	case "value":
		return m.lookup(m.expand(split(1)[0])).text
	case "origin", "flavor":
		m.expand(split(1)[0])
		return unknown
	case "file":
		operation := strings.TrimSpace(mapWords(exactly(2), m.expand)[0])
		file := strings.TrimLeft(operation, "<>")
		m.add(Body{Text: "cat " + operation[:len(operation)-len(file)] + display.ShellQuote(strings.TrimSpace(file)), Dir: m.dir})
		if strings.HasPrefix(operation, ">") {
			return ""
		}
		return unknown
	case "subst", "patsubst", "wordlist":
		return m.textFunction(name, mapWords(exactly(3), m.expand))
	case "findstring", "filter", "filter-out", "word", "addprefix", "addsuffix", "join":
		return m.textFunction(name, mapWords(exactly(2), m.expand))
	}
	return m.textFunction(name, []string{m.expand(split(1)[0])})
}

func (m *makefile) shell(command string) string {
	if m.spend(len(command)) && !m.vars["SHELL"].recursive {
		m.checkShell() // a recursive one may itself call shell; the recipes check it
	}
	return m.output(command, m.dir)
}

// condition expands text, trying an unknown value both as empty and as not.
func (m *makefile) condition(text string) string {
	value := m.expand(strings.TrimSpace(text))
	if value != "" && strings.Trim(value, unknown+" ") == "" && m.choose(text) {
		return ""
	}
	return value
}

func (m *makefile) bind(name, text string) (restore func()) {
	old, defined := m.vars[name]
	m.set(name, text)
	return func() {
		delete(m.vars, name)
		if defined {
			m.vars[name] = old
		}
	}
}

func (m *makefile) call(args []string) string {
	name := strings.TrimSpace(args[0])
	if _, ok := m.vars[name]; !ok {
		return m.opaque() // it may be a built-in function
	}
	for i := 0; i < len(args) || m.vars[strconv.Itoa(i)].text != ""; i++ {
		var text string
		if i < len(args) {
			text = args[i]
		}
		if m.spend(len(text)) {
			defer m.bind(strconv.Itoa(i), text)()
		}
	}
	return m.value(name)
}

// textFunction evaluates a function of expanded arguments, the last a list.
func (m *makefile) textFunction(name string, args []string) string {
	first, list := args[0], args[len(args)-1]
	if !m.spend(len(first) + len(list)*4) {
		return unknown
	}
	words := strings.Fields(list)
	switch name {
	case "strip":
		return strings.Join(words, " ")
	case "addprefix":
		return m.joinMapped(words, func(word string) string { return first + word })
	case "addsuffix":
		return m.joinMapped(words, func(word string) string { return word + first })
	case "guile", "let", "intcmp":
		return m.opaque()
	}
	if slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, unknown) }) {
		return unknown
	}
	number := func(text string) int {
		n, _ := strconv.Atoi(strings.TrimSpace(text))
		return min(max(n, 0), len(words)+1)
	}
	between := func(from, to int) string {
		from, to = max(from, 1), min(to, len(words))
		return strings.Join(words[min(from-1, to):to], " ")
	}
	switch name {
	case "subst":
		if first == "" {
			return list + args[1]
		} else if !m.spend(strings.Count(list, first) * len(args[1])) {
			return unknown
		}
		return strings.ReplaceAll(list, first, args[1])
	case "patsubst":
		return m.joinMapped(words, func(word string) string {
			if stem, ok := matchStem(first, word); ok {
				return strings.Replace(args[1], "%", stem, 1)
			}
			return word
		})
	case "findstring":
		if strings.Contains(list, first) {
			return first
		}
		return ""
	case "filter", "filter-out":
		patterns := strings.Fields(first)
		if !m.spend(len(patterns) * len(words)) {
			return unknown
		}
		return strings.Join(slices.DeleteFunc(words, func(word string) bool {
			return slices.ContainsFunc(patterns, func(p string) bool { _, ok := matchStem(p, word); return ok }) != (name == "filter")
		}), " ")
	case "sort":
		slices.Sort(words)
		return strings.Join(slices.Compact(words), " ")
	case "words":
		return strconv.Itoa(len(words))
	case "word":
		return between(number(first), number(first))
	case "wordlist":
		return between(number(first), number(args[1]))
	case "firstword":
		return between(1, 1)
	case "lastword":
		return between(len(words), len(words))
	}
	return m.joinMapped(words, func(word string) string { return m.fileFunction(name, word) })
}

func (m *makefile) fileFunction(name, word string) string {
	dir, base := path.Split(word)
	switch name {
	case "dir":
		return cmp.Or(dir, "./")
	case "notdir":
		return base
	case "suffix":
		return path.Ext(base)
	case "basename":
		return strings.TrimSuffix(word, path.Ext(base))
	case "abspath":
		return filepath.Clean(resolve(m.dir, word))
	case "realpath":
		if !m.spend(diskCost) {
			return unknown
		}
		real, _ := filepath.EvalSymlinks(resolve(m.dir, word))
		return real
	case "wildcard":
		return strings.Join(m.wildcard(word), " ")
	}
	return unknown
}

func (m *makefile) wildcard(pattern string) (names []string) {
	for _, match := range m.glob(resolve(m.dir, pattern)) {
		if !m.spend(len(match)) {
			break
		} else if strings.HasPrefix(filepath.Base(match), ".") && !strings.HasPrefix(filepath.Base(pattern), ".") {
			continue
		}
		if rel, err := filepath.Rel(m.dir, match); err == nil && !filepath.IsAbs(pattern) && pattern[0] != '~' {
			match = filepath.ToSlash(rel)
		}
		names = append(names, match)
	}
	return names
}

// matchStem matches word with a pattern that may hold one %.
func matchStem(pattern, word string) (stem string, ok bool) {
	prefix, suffix, ok := strings.Cut(pattern, "%")
	if !ok {
		return "%", pattern == word
	}
	stem, ok = strings.CutPrefix(word, prefix)
	if !ok {
		return "", false
	}
	return strings.CutSuffix(stem, suffix)
}

// joinMapped joins the results that are not empty, within the budget.
func (m *makefile) joinMapped(words []string, change func(string) string) string {
	var results []string
	for _, word := range words {
		word = change(word)
		if !m.spend(len(word)) {
			return unknown
		} else if word != "" {
			results = append(results, word)
		}
	}
	return strings.Join(results, " ")
}
