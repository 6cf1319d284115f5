package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"gatepost/policy/effect"
)

// table is one TOML table of an entry.
type table struct {
	serviceKeys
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
	Verb     string  `toml:"verb"`
	Why      string  `toml:"why"`
	Preset   string  `toml:"preset"`
	Operands *string `toml:"operands"`
	Default  *string `toml:"default"`
}

// apply lays a table over the entry that it starts from.
func (e *Entry) apply(t *table) error {
	if t.Does != "" {
		e.action = Action{Kind: effect.Kind(t.Does)}
		e.remote.Verb = ""
	}
	e.remote.apply(&t.serviceKeys)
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
		e.wordFlags = t.Style == "word"
	}
	e.commands = joinLists(e.commands, t.Commands)
	e.aliases = merge(e.aliases, t.Aliases)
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
	return t.serviceKeys.check(t.When)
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
