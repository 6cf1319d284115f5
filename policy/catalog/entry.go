// Package catalog describes, as data, what programs do with their arguments.
// docs/catalog.md gives the format.
package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"gatepost/policy/effect"
)

// Role says what a program does with an operand or the value of a flag.
type Role string

// The roles.
const (
	Text    Role = "text"
	Name    Role = "name"
	List    Role = "list"
	Read    Role = "read"
	Tree    Role = "tree"
	Write   Role = "write"
	Output  Role = "output"
	Edit    Role = "edit"
	Delete  Role = "delete"
	Source  Role = "source"
	Test    Role = "test"
	Report  Role = "report"
	Data    Role = "data"
	Dir     Role = "dir"
	URL     Role = "url"
	Run     Role = "run"
	Script  Role = "script"
	Code    Role = "code"
	Filter  Role = "jq"
	Shell   Role = "shell"
	Command Role = "command"
	Module  Role = "module"
	Bin     Role = "bin"
	Task    Role = "task"
	Env     Role = "env"
)

func (r Role) valid() bool {
	return r.TakesRest() || slices.Contains([]Role{Text, Name, List, Read, Tree, Write, Output, Edit, Delete, Source, Test, Report, Data, Dir, URL, Run, Code, Filter, Shell, Task, Env}, r)
}

// TakesRest reports whether the words after a value of this role belong to it.
func (r Role) TakesRest() bool { return r == Command || r == Module || r == Bin || r == Script }

// table is one TOML table of an entry.
type table struct {
	Like      string            `toml:"like"`
	Does      string            `toml:"does"`
	Why       string            `toml:"why"`
	Preset    string            `toml:"preset"`
	Operands  *string           `toml:"operands"`
	Default   *string           `toml:"default"`
	Switches  string            `toml:"switches"`
	Options   map[string]string `toml:"options"`
	Optional  map[string]string `toml:"optional"`
	AnyFlag   *bool             `toml:"anyFlag"`
	Style     string            `toml:"style"`
	Stop      *bool             `toml:"stop"`
	Global    *bool             `toml:"global"`
	Commands  map[string]string `toml:"commands"`
	Aliases   map[string]string `toml:"aliases"`
	When      []variant         `toml:"when"`
	Tasks     string            `toml:"tasks"`
	Tests     *bool             `toml:"tests"`
	Handler   string            `toml:"handler"`
	Help      string            `toml:"helpArgs"`
	Version   string            `toml:"versionArgs"`
	LateHelp  *bool             `toml:"lateHelp"`
	HelpLoads *bool             `toml:"helpLoads"`
	HelpActs  *bool             `toml:"helpActs"`
}

// variant is what changes under certain flags or operands.
type variant struct {
	Flags    string  `toml:"flags"`
	Unless   string  `toml:"unless"`
	Only     string  `toml:"only"`
	Count    int     `toml:"count"`
	Bare     bool    `toml:"bare"`
	Match    string  `toml:"match"`
	Except   string  `toml:"except"`
	Does     string  `toml:"does"`
	Why      string  `toml:"why"`
	Preset   string  `toml:"preset"`
	Operands *string `toml:"operands"`
	Default  *string `toml:"default"`
}

// Action is a finding that running a program earns.
type Action struct {
	Kind        effect.Kind
	Why, Preset string
}

type arity uint8

const (
	noValue arity = iota
	attachedValue
	anyValue
)

type flag struct {
	role  Role
	arity arity
}

// Entry describes a program or one of its subcommands.
type Entry struct {
	Handler string
	Tasks   string
	Tests   bool // whether it runs tests

	action   Action
	operands []Role
	variadic int  // the index in operands of the role that takes what the others leave, or -1
	declared bool // whether the entry says what its operands are
	implied  string
	flags    map[string]flag
	anyFlag  bool
	wordy    bool // flags are whole words
	stop     bool
	global   bool // its flags are not its subcommands'
	// inert is set when no flag, listed or not, changes what the program does.
	inert    bool
	commands map[string]string
	aliases  map[string]string
	when     []variant
	parent   *Entry

	// help and version list the arguments that ask for them, besides --help and --version.
	help, version string
	lateHelp      bool // a help flag also counts after operands
	helpActs      bool // asking for help does not keep it from acting
	helpLoads     bool // it loads the project's code to answer

	// sources are the tables below which subcommands are looked for.
	sources  []source
	branches bool      // whether there are any
	subs     *sync.Map // name to *Entry
}

type source struct {
	file   *entryFile
	prefix string // empty, or a table's name and a dot
}

// apply lays a table over the entry that it starts from.
func (e *Entry) apply(t *table) error {
	if t.Does != "" {
		e.action = Action{Kind: effect.Kind(t.Does)}
	}
	override(&e.action.Why, t.Why)
	override(&e.action.Preset, t.Preset)
	override(&e.Handler, t.Handler)
	override(&e.Tasks, t.Tasks)
	override(&e.help, t.Help)
	override(&e.version, t.Version)
	assign(&e.lateHelp, t.LateHelp)
	assign(&e.helpLoads, t.HelpLoads)
	assign(&e.helpActs, t.HelpActs)
	if t.Operands != nil {
		e.operands, e.variadic = parseRoles(*t.Operands)
		e.declared = true
	}
	assign(&e.implied, t.Default)
	assign(&e.anyFlag, t.AnyFlag)
	assign(&e.stop, t.Stop)
	assign(&e.Tests, t.Tests)
	assign(&e.global, t.Global)
	if t.Style != "" {
		e.wordy = t.Style == "word"
	}
	e.commands, e.aliases = joinLists(e.commands, t.Commands), merge(e.aliases, t.Aliases)
	e.when = slices.Concat(e.when, t.When)

	if e.flags == nil {
		e.flags = make(map[string]flag, len(t.Switches)/8)
	}
	e.addFlags(t.Switches, flag{Text, noValue})
	for role, names := range t.Optional {
		e.addFlags(names, flag{Role(role), attachedValue})
	}
	for role, names := range t.Options {
		e.addFlags(names, flag{Role(role), anyValue})
	}
	e.inert = e.anyFlag && !slices.ContainsFunc(e.when, func(v variant) bool { return v.Flags != "" || v.Only != "" })
	for _, f := range e.flags {
		e.inert = e.inert && f.role == Text
		if !e.inert {
			break
		}
	}
	return t.check()
}

func (e *Entry) addFlags(names string, f flag) {
	for name := range strings.FieldsSeq(names) {
		e.flags[e.flagKey(name)] = f
	}
}

// flagKey is the spelling under which a flag is known.
func (e *Entry) flagKey(name string) string {
	if e.wordy && len(name) > 2 && strings.HasPrefix(name, "--") {
		return name[1:]
	}
	return name
}

// check rejects the names that a table may not use.
func (t *table) check() error {
	kinds := slices.AppendSeq([]string{t.Does}, maps.Keys(t.Commands))
	var roles []Role
	for _, byRole := range [...]map[string]string{t.Options, t.Optional} {
		for role := range byRole {
			roles = append(roles, Role(role))
			if Role(role) == Task {
				return errors.New("only an operand can name a task")
			}
		}
	}
	for _, v := range append([]variant{{Operands: t.Operands}}, t.When...) {
		kinds = append(kinds, v.Does)
		if v.Operands != nil {
			list, _ := parseRoles(*v.Operands)
			roles = append(roles, list...)
		}
	}
	for _, kind := range kinds {
		if kind != "" && effect.Kind(kind).Risk() == "" {
			return fmt.Errorf("%q is not a finding", kind)
		}
	}
	for _, role := range roles {
		if !role.valid() {
			return fmt.Errorf("%q is not a role", role)
		}
	}
	if t.Style != "" && t.Style != "gnu" && t.Style != "word" {
		return fmt.Errorf("style is %q, not gnu or word", t.Style)
	}
	return nil
}

func parseRoles(text string) (roles []Role, variadic int) {
	variadic = -1
	for name := range strings.FieldsSeq(text) {
		name, many := strings.CutSuffix(name, "...")
		if many && !Role(name).TakesRest() {
			variadic = len(roles)
		}
		roles = append(roles, Role(name))
	}
	return roles, variadic
}

func override(field *string, value string) {
	if value != "" {
		*field = value
	}
}

func assign[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func merge(base, over map[string]string) map[string]string {
	if len(base) == 0 {
		return over
	}
	base = maps.Clone(base)
	maps.Copy(base, over)
	return base
}

func joinLists(base, over map[string]string) map[string]string {
	joined := merge(base, over)
	for key, list := range base {
		if more, ok := over[key]; ok {
			joined[key] = list + " " + more
		}
	}
	return joined
}

// Listed reports whether a space-separated list holds name.
func Listed(list, name string) bool {
	for at := 0; name != ""; {
		i := strings.Index(list[at:], name)
		if i < 0 {
			break
		}
		start := at + i
		at = start + len(name)
		if (start == 0 || list[start-1] <= ' ') && (at == len(list) || list[at] <= ' ') {
			return !strings.ContainsAny(name, " \n")
		}
	}
	return false
}
