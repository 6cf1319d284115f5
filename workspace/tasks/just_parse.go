package tasks

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// justfile is one module, with its imports merged in.
type justfile struct {
	file     string
	vars     []binding
	settings map[string]expr
	recipes  map[string][]*recipe
	aliases  map[string]string
	modules  map[string]func() *justfile
	first    string // the default recipe
	parsed   map[string]bool
}

// binding is a variable or a parameter.
type binding struct {
	name     string
	value    *expr // nil for a parameter without a default
	exported bool
	variadic bool
}

type recipe struct {
	attributes    map[string][]expr
	parameters    []binding
	before, after []expr // dependencies: a name and its arguments
	lines         []string
}

func parseJustfile(s *search, file string) *justfile {
	j := &justfile{
		file: file, settings: map[string]expr{}, recipes: map[string][]*recipe{},
		aliases: map[string]string{}, modules: map[string]func() *justfile{}, parsed: map[string]bool{},
	}
	if !j.parse(s, file) {
		s.fail()
	}
	return j
}

// parse adds a file's items, and reports whether the file exists.
func (j *justfile) parse(s *search, file string) bool {
	text, ok := s.read(file)
	if !ok || j.parsed[file] || !s.enter(0) {
		return ok
	}
	defer s.leave()
	j.parsed[file] = true
	p := justParser{search: s, rest: text}
	attributes := map[string][]expr{}
	for p.skipLines(); p.rest != "" && s.spend(0); p.skipLines() {
		if p.take("[") {
			p.attributes(attributes)
			continue
		}
		j.item(&p, file, attributes)
		attributes = map[string][]expr{}
	}
	return true
}

func (j *justfile) item(p *justParser, file string, attributes map[string][]expr) {
	p.take("@")
	name := p.name()
	start := p.rest
	p.skip()
	switch {
	case name == "":
		p.syntaxError()
	case p.take(":="):
		value := p.expression()
		j.vars = append(j.vars, binding{name: name, value: &value, exported: attributes["export"] != nil})
	case j.keywordItem(p, name, file):
	default:
		p.rest = start
		r := p.recipe(attributes)
		if forThisSystem(attributes) {
			j.recipes[name] = append(j.recipes[name], r)
			if j.first == "" && file == j.file || attributes["default"] != nil {
				j.first = name
			}
		}
		return
	}
	p.endLine()
}

// keywordItem reads what follows keyword, unless that is a recipe's name.
func (j *justfile) keywordItem(p *justParser, keyword, file string) bool {
	optional := p.take("?")
	name := p.name()
	switch {
	case keyword == "alias" && p.take(":="):
		j.aliases[name] = p.path()
	case (keyword == "export" || keyword == "eager") && p.take(":="):
		value := p.expression()
		j.vars = append(j.vars, binding{name: name, value: &value, exported: keyword == "export"})
	case keyword == "set" && p.take(":="):
		j.settings[name] = p.expression()
	case keyword == "set" && p.atLineEnd():
		j.settings[name] = expr{kind: exprName, text: "true"}
	case keyword == "unexport" && p.atLineEnd():
	case keyword == "import" && p.atString():
		if !j.parse(p.search, resolve(filepath.Dir(file), p.text())) && !optional || name != "" {
			p.fail()
		}
	case keyword == "mod" && (p.atString() || p.atLineEnd()):
		path := name
		if p.atString() {
			path = p.text()
		}
		var module *justfile
		j.modules[name] = func() *justfile {
			if module == nil {
				module = parseJustfile(p.search, moduleFile(resolve(filepath.Dir(file), path)))
			}
			return module
		}
	default:
		return false
	}
	return true
}

func moduleFile(path string) string {
	for _, file := range [...]string{path + ".just", filepath.Join(path, "mod.just"), justfileIn(path)} {
		if exists(file) {
			return file
		}
	}
	return path
}

func forThisSystem(attributes map[string][]expr) bool {
	here := []string{justOS(), justFamily()}
	limited := false
	for _, name := range [...]string{"linux", "macos", "unix", "windows", "openbsd", "freebsd", "netbsd"} {
		if attributes[name] != nil && slices.Contains(here, name) {
			return true
		}
		limited = limited || attributes[name] != nil
	}
	return !limited
}

func justOS() string { return strings.Replace(runtime.GOOS, "darwin", "macos", 1) }

func justFamily() string {
	if runtime.GOOS == "windows" {
		return "windows"
	}
	return "unix"
}

// attributes reads up to the closing bracket. Each gets a list that is not nil.
func (p *justParser) attributes(into map[string][]expr) {
	for more := true; more; more = p.take(",") {
		name, args := p.name(), []expr{}
		if p.take(":") {
			args = append(args, p.value())
		} else if p.take("(") {
			args = append(args, p.list(")")...)
		}
		if earlier := into[name]; earlier != nil {
			args = append(earlier, args...)
		}
		into[name] = args
	}
	p.expect("]")
}

func (p *justParser) recipe(attributes map[string][]expr) *recipe {
	r := &recipe{attributes: attributes}
	for !p.take(":") {
		b := binding{variadic: p.take("*") || p.take("+"), exported: p.take("$"), name: p.name()}
		if b.name == "" {
			p.syntaxError()
			return r
		}
		if p.take("=") {
			value := p.value()
			b.value = &value
		}
		r.parameters = append(r.parameters, b)
	}
	for list := &r.before; !p.atLineEnd(); {
		if p.take("&&") {
			list = &r.after
		}
		grouped := p.take("(")
		dependency := expr{text: p.path()}
		if dependency.text == "" {
			p.syntaxError()
		} else if grouped {
			dependency.args = p.list(")")
		}
		*list = append(*list, dependency)
	}
	p.endLine()
	var indent string
	for p.rest != "" && strings.IndexByte(" \t\n", p.rest[0]) >= 0 {
		var line string
		line, p.rest, _ = strings.Cut(p.rest, "\n")
		text := strings.TrimLeft(line, " \t")
		if indent == "" && text == "" {
			continue
		}
		if indent == "" {
			indent = line[:len(line)-len(text)]
		}
		r.lines = append(r.lines, strings.TrimPrefix(line, indent))
	}
	return r
}
