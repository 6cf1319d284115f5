package catalog

import (
	_ "embed"
	"strings"
	"sync"

	"gatepost/policy/effect"
)

//go:embed cmdlets.toml
var cmdletsText string

// Cmdlet describes a command that is built into PowerShell. cmdlets.toml explains the keys.
type Cmdlet struct {
	Name       string            `toml:"-"`
	Aliases    string            `toml:"aliases"`
	Like       string            `toml:"like"`
	Twin       string            `toml:"twin"`
	Flags      map[string]string `toml:"flags"`
	Handler    string            `toml:"handler"`
	Gives      string            `toml:"gives"`
	Positional string            `toml:"positional"`
	Switches   string            `toml:"switches"`
	Options    string            `toml:"options"`

	Parameters []Parameter `toml:"-"`
	// Unknown marks one without a table, of which only its names and perhaps a finding are known.
	Unknown bool        `toml:"-"`
	Does    effect.Kind `toml:"-"`
}

// Parameter is one parameter of a cmdlet.
type Parameter struct {
	// Names are its name and then its aliases.
	Names  []string
	Switch bool
	// Common marks one that every cmdlet has, which is known only by its whole names.
	Common bool
}

// PowerShellNames holds the lists of cmdlets.toml that are about no single cmdlet.
type PowerShellNames struct {
	CommonSwitches string                 `toml:"commonSwitches"`
	CommonOptions  string                 `toml:"commonOptions"`
	OtherAliases   string                 `toml:"otherAliases"`
	Findings       map[effect.Kind]string `toml:"findings"`
	UnixPrograms   string                 `toml:"unixPrograms"`
	Programs       string                 `toml:"programs"`
	OtherOnWindows string                 `toml:"otherOnWindows"`
	BatchFiles     string                 `toml:"batchFiles"`
	Types          string                 `toml:"types"`
	Statics        string                 `toml:"statics"`
	Methods        string                 `toml:"methods"`
	TextMethods    string                 `toml:"textMethods"`
}

func cmdletsFile() *entryFile { return &entryFile{name: "cmdlets.toml", text: cmdletsText} }

// PowerShell returns the lists of names.
var PowerShell = sync.OnceValue(func() *PowerShellNames {
	names := new(PowerShellNames)
	if _, err := cmdletsFile().decode("", names); err != nil {
		panic(err)
	}
	return names
})

// cmdletIndex maps each name and alias, in lower case, to a function that reads its entry once.
var cmdletIndex = sync.OnceValue(func() map[string]func() *Cmdlet {
	index := make(map[string]func() *Cmdlet, 320)
	add := func(name, aliases string, entry func() *Cmdlet) {
		index[strings.ToLower(name)] = entry
		for alias := range strings.FieldsSeq(aliases) {
			index[alias] = entry
		}
	}
	for _, table := range strings.Split(cmdletsText, "\n[")[1:] {
		name, keys, _ := strings.Cut(table, "]\n")
		aliases := ""
		if rest, ok := strings.CutPrefix(keys, `aliases = "`); ok {
			aliases, _, _ = strings.Cut(rest, `"`)
		}
		add(name, aliases, sync.OnceValue(func() *Cmdlet { return readCmdlet(name) }))
	}
	for _, names := range PowerShell().Findings {
		for name := range strings.FieldsSeq(names) {
			add(name, "", func() *Cmdlet { return unknownCmdlet(name, "") })
		}
	}
	for item := range strings.FieldsSeq(PowerShell().OtherAliases) {
		name, list, _ := strings.Cut(item, "=")
		aliases := strings.ReplaceAll(list, ",", " ")
		add(name, aliases, func() *Cmdlet { return unknownCmdlet(name, aliases) })
	}
	return index
})

// FindCmdlet returns the cmdlet with a name or alias, in any letter case, or nil.
func FindCmdlet(name string) *Cmdlet {
	if entry := cmdletIndex()[strings.ToLower(name)]; entry != nil {
		return entry()
	}
	return nil
}

// AliasesOf lists the aliases of a cmdlet that is given by its full name, as in Remove-Item.
func AliasesOf(name string) []string {
	if name == "" || name[0] < 'A' || name[0] > 'Z' || !strings.Contains(name, "-") {
		return nil
	}
	if c := FindCmdlet(name); c != nil {
		return strings.Fields(c.Aliases)
	}
	return nil
}

// Cmdlets lists every entry once.
func Cmdlets() (list []*Cmdlet) {
	for name, entry := range cmdletIndex() {
		if c := entry(); strings.EqualFold(c.Name, name) {
			list = append(list, c)
		}
	}
	return list
}

func unknownCmdlet(name, aliases string) *Cmdlet {
	c := &Cmdlet{Name: name, Aliases: aliases, Unknown: true}
	for kind, names := range PowerShell().Findings {
		if Listed(names, name) {
			c.Does = kind
		}
	}
	return c
}

func readCmdlet(name string) *Cmdlet {
	c := &Cmdlet{Name: name}
	decode := func(table string) {
		if _, err := cmdletsFile().decode(table, c); err != nil {
			panic(err)
		}
	}
	decode(name)
	if c.Like != "" {
		decode(c.Like)
		c.Aliases = ""
		decode(name)
	}
	c.addParameters(c.Switches, Parameter{Switch: true})
	c.addParameters(c.Options, Parameter{})
	c.addParameters(PowerShell().CommonSwitches, Parameter{Switch: true, Common: true})
	c.addParameters(PowerShell().CommonOptions, Parameter{Common: true})
	return c
}

func (c *Cmdlet) addParameters(list string, p Parameter) {
	for names := range strings.FieldsSeq(list) {
		p.Names = strings.Split(names, "|")
		c.Parameters = append(c.Parameters, p)
	}
}

// Parameter returns the parameter with a name, or the only one whose name starts so. It is nil otherwise.
func (c *Cmdlet) Parameter(name string) *Parameter {
	var found *Parameter
	ambiguous := false
	for i := range c.Parameters {
		p := &c.Parameters[i]
		for _, candidate := range p.Names {
			if len(candidate) < len(name) || !strings.EqualFold(candidate[:len(name)], name) {
				continue
			}
			if len(candidate) == len(name) {
				return p
			}
			ambiguous = ambiguous || p.Common || found != nil && found != p
			found = p
		}
	}
	if ambiguous {
		return nil
	}
	return found
}
