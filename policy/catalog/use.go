package catalog

import (
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/word"
)

// Arg is a flag or an operand, with the role of its value.
type Arg struct {
	Flag     string // empty for an operand
	Value    word.Word
	Role     Role
	HasValue bool
	// Guessed marks a flag that the entry does not list, but declares harmless.
	Guessed bool
	// Late marks a flag that comes after an operand.
	Late bool
	// global marks a flag of the program that is not its subcommand's.
	global bool
}

// Use is a command line read by its program's entry.
type Use struct {
	*Entry
	// Names are the subcommands, by their proper names.
	Names []string
	// After is the number of arguments up to and including the last subcommand.
	After    int
	Flags    []Arg
	Operands []Arg
	// Rest follows a value whose role takes the rest of the line.
	Rest []word.Word
	// Dashes is the number of operands before "--", or -1 without one.
	Dashes int
	// First is the first operand or subcommand, unless an unknown flag precedes it.
	First   string
	Actions []Action
	// Strange is a flag or operand that the entry does not know.
	Strange string
	// Doubtful is set when a value that cannot be known may be a flag that matters.
	Doubtful bool
	// Help is set when the program only prints its help or version.
	Help bool

	roles   []Role   // of the operands, after the variants
	off     []string // switches that make it milder, but are given a value such as false
	guessed string   // an unknown flag that was taken for a switch
	astray  bool     // the first operand is none of the subcommands
}

// Has reports whether any of the space-separated flags is given.
func (u *Use) Has(flags string) bool {
	for i := range u.Flags {
		if f := &u.Flags[i]; !f.global && u.among(flags, f.Flag) {
			return true
		}
	}
	return false
}

// Values returns the values of any of the space-separated flags.
func (u *Use) Values(flags string) []word.Word {
	var values []word.Word
	for i := range u.Flags {
		if f := &u.Flags[i]; f.HasValue && !f.global && u.among(flags, f.Flag) {
			values = append(values, f.Value)
		}
	}
	return values
}

// Only reports whether every flag given is one of the space-separated ones.
func (u *Use) Only(flags string) bool {
	return u.Strange == "" && !slices.ContainsFunc(u.Flags, func(f Arg) bool { return !f.global && !u.among(flags, f.Flag) })
}

func (u *Use) among(flags, name string) bool {
	return Listed(flags, name) || u.wordy && Listed(flags, "-"+name)
}

// Words returns the operands' values.
func (u *Use) Words() []word.Word {
	words := make([]word.Word, len(u.Operands))
	for i := range u.Operands {
		words[i] = u.Operands[i].Value
	}
	return words
}

// Read parses the arguments that follow a program's name into u, reusing its memory.
func (e *Entry) Read(u *Use, args []word.Word) {
	*u = Use{Entry: e, Dashes: -1, Flags: u.Flags[:0], Operands: u.Operands[:0], Names: u.Names[:0], Actions: u.Actions[:0]}
	for i, ended := 0, false; i < len(args) && !ended; i++ {
		w, flags := args[i], u.Dashes < 0 && (!u.stop || len(u.Operands) == 0)
		switch {
		case flags && w.Is("--"):
			u.Dashes = len(u.Operands)
		case flags && u.asksHelp(args, i):
			u.Help, u.Actions = true, append(u.Actions, u.helpAction())
			return
		case flags && i == len(args)-1 && u.addsNothing(w):
		case flags && len(w.Text) > 1 && w.Text[0] == '-':
			i += u.flag(w, args[i+1:])
			n := len(u.Flags)
			ended = n > 0 && u.Flags[n-1].HasValue && u.Flags[n-1].Role.TakesRest()
		default:
			ended = u.operand(w, i, flags)
		}
		if ended {
			u.Rest = args[i+1:]
		}
	}
	u.resolve()
}

// operand takes the argument at index i, and reports whether it takes the rest.
func (u *Use) operand(w word.Word, i int, flags bool) bool {
	n := len(u.Operands)
	if n == 0 && len(u.Names) == 0 && u.Strange == "" && u.guessed == "" && w.Known() {
		u.First = w.Text
	}
	if n == 0 && u.branches {
		if sub, name := u.sub(w.Text); sub != nil {
			// This word may be an unknown flag's value, and hide the real subcommand.
			u.doubt(u.guessed)
			for i := range u.Flags {
				u.Flags[i].global = u.Flags[i].global || u.global
			}
			u.Entry, u.Names, u.After = sub, append(u.Names, name), i+1
			return false
		}
		u.astray = !u.declared
		u.Doubtful = u.Doubtful || w.Doubt > word.Number && w.Text[0] == word.Hole[0] && w.Files == nil
	}
	if w.MayBeFlag() && (flags && !u.Harmless() || w.Split && !u.uniform()) {
		u.Doubtful = true
	}
	u.Operands = append(u.Operands, Arg{Value: w, HasValue: true})
	return n < len(u.operands) && (u.variadic < 0 || n < u.variadic) && u.operands[n].TakesRest()
}

func (u *Use) doubt(flag string) {
	if u.Strange == "" {
		u.Strange = flag
	}
}

// Lacks reports whether there is no operand, where the first would have a role.
func (u *Use) Lacks(role Role) bool {
	return len(u.Operands) == 0 && len(u.roles) > 0 && u.roles[0] == role
}

// Gives reports whether a flag has a value of a role.
func (u *Use) Gives(role Role) bool {
	return slices.ContainsFunc(u.Flags, func(f Arg) bool { return f.Role == role && f.HasValue })
}

// Harmless reports whether no flag could change what the command does.
func (u *Use) Harmless() bool { return u.inert && u.parent == nil }

// uniform reports whether all operands have one role.
func (u *Use) uniform() bool { return u.variadic == 0 && len(u.operands) == 1 }

func (u *Use) lookup(name string) (flag, bool) {
	for e := u.Entry; e != nil; e = e.parent {
		if f, ok := e.flags[e.flagKey(name)]; ok {
			return f, true
		} else if e.parent != nil && e.parent.global {
			break
		}
	}
	return flag{}, false
}

// flag takes one word of flags, and returns how many following words it used.
func (u *Use) flag(w word.Word, next []word.Word) int {
	text := w.Text
	u.maySplit(w)
	if number := w.With(text[1:]); text[1] != '-' && number.Numeric() {
		if _, ok := u.lookup("-NUM"); ok {
			u.Flags = append(u.Flags, Arg{Flag: "-NUM", Value: number, Role: Text, HasValue: true})
			return 0
		}
	}
	if long := u.wordy || text[1] == '-'; long || len(text) > 2 {
		name, value, attached := strings.Cut(text, "=")
		f, known := u.lookup(name)
		if before, after, ok := strings.Cut(text, ":"); !known && u.wordy && ok && len(before) < len(name) {
			name, value, attached = before, after, true
			f, known = u.lookup(name)
		}
		if known && (long || len(name) > 2) {
			return u.take(u.flagKey(name), f, w.With(value), attached, next)
		} else if long {
			u.unknown(u.flagKey(name), w.With(value))
			return 0
		}
	}
	for i := 1; i < len(text); i++ {
		name := text[:2]
		if i > 1 {
			name = "-" + text[i:i+1]
		}
		f, known := u.lookup(name)
		switch rest := text[i+1:]; {
		case !known:
			u.unknown(name, word.Word{})
		case f.arity == noValue:
			u.Flags = append(u.Flags, Arg{Flag: name, Role: Text})
		default:
			if strings.HasPrefix(rest, "=") && len(rest) > 1 {
				// Some parsers drop the sign and others keep it.
				u.take(name, f, w.With(rest[1:]), true, nil)
			}
			return u.take(name, f, w.With(rest), rest != "", next)
		}
	}
	return 0
}

// maySplit notes a flag or value that could split into more flags or operands.
func (u *Use) maySplit(w word.Word) {
	if w.Split && w.Doubt == word.Any && (!u.Harmless() || !u.uniform() || u.operands[0] != Text) {
		u.Doubtful = true
	}
}

func (u *Use) take(name string, f flag, value word.Word, attached bool, next []word.Word) (used int) {
	if attached && f.arity == noValue && !value.Is("true") && u.lowers(name) {
		u.off = append(u.off, name)
	}
	if !attached && f.arity == anyValue && len(next) > 0 {
		value, attached, used = next[0], true, 1
		u.maySplit(value)
		// Some parsers take no value that looks like a flag.
		if name, _, _ := strings.Cut(value.Text, "="); u.action.Kind == effect.ProjectCheck && len(name) > 1 && name[0] == '-' {
			if other, known := u.lookup(name); known && other.role != Text || !known && name[1] == '-' && !strings.Contains(name, " ") {
				u.doubt(name)
			}
		}
		// Were the value to vanish, the flag would take the next word instead.
		if value.Split && len(next) > 1 && (!u.uniform() || strings.HasPrefix(next[1].Text, "-")) {
			u.Doubtful = u.Doubtful || !u.Harmless()
		}
	}
	u.Flags = append(u.Flags, Arg{Flag: name, Value: value, Role: f.role, HasValue: attached, Late: len(u.Operands) > 0})
	return used
}

// lowers reports whether a variant depends on a flag's absence, or makes the command milder with it.
func (u *Use) lowers(name string) bool {
	return slices.ContainsFunc(u.when, func(v variant) bool {
		return u.among(v.Unless, name) || u.among(v.Flags, name) && v.Match+v.Except == "" &&
			(v.Preset != "" || v.Does != "" && effect.Kind(v.Does).Risk().Rank() < u.action.Kind.Risk().Rank())
	})
}

func (u *Use) unknown(name string, value word.Word) {
	switch {
	case strings.Contains(name, word.Hole):
		u.Doubtful = u.Doubtful || !u.Harmless()
	case !u.anyFlag || !u.Harmless() && u.abbreviates(name):
		u.doubt(name)
	default:
		if value.Text == "" {
			u.guessed = name
		}
		u.Flags = append(u.Flags, Arg{Flag: name, Value: value, Role: Text, HasValue: value.Text != "", Guessed: true})
	}
}

// abbreviates reports whether name may be short for a flag that matters, or
// another spelling of one, as --outFile is of --out-file.
func (u *Use) abbreviates(name string) bool {
	bare := strings.TrimLeft(name, "-")
	if len(name) < 3 || bare == "" {
		return false
	}
	for e := u.Entry; e != nil; e = e.parent {
		for known, f := range e.flags {
			if other := strings.TrimLeft(known, "-"); len(other) < 2 || other[0]|0x20 != bare[0]|0x20 {
				continue
			}
			if (strings.HasPrefix(known, name) || strings.EqualFold(strings.ReplaceAll(known, "-", ""), strings.ReplaceAll(name, "-", ""))) &&
				(f.role != Text || slices.ContainsFunc(e.when, func(v variant) bool { return u.among(v.Flags, known) })) {
				return true
			}
		}
	}
	return false
}
