package catalog

import (
	"slices"

	"gatepost/policy/effect"
	"gatepost/policy/word"
)

// Arg is a flag or an operand, with the role of its value.
type Arg struct {
	Flag     string // empty for an operand
	Value    word.Word
	Role     Role
	HasValue bool
	// Guessed marks a flag that the entry does not list, but declares harmless, and
	// an operand that may be the value of such a flag.
	Guessed bool
	// Late marks a flag that comes after an operand.
	Late bool
	// global marks a flag of the program that is not its subcommand's.
	global bool
	// afterGuess marks a flag that may be the value of the unlisted flag before it.
	afterGuess bool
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

	roles       []Role      // of the operands, after the variants
	off         []string    // switches that make it milder, but are given a value such as false
	guessed     string      // an unknown flag that was taken for a switch
	variantVerb effect.Verb // the most severe among the variants that apply
	unlistedSub bool        // the first operand is none of the subcommands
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
	return Listed(flags, name) || u.wordFlags && Listed(flags, "-"+name)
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
	afterGuess := false // whether the last word was an unlisted flag that may take a value
	for i, ended := 0, false; i < len(args) && !ended; i++ {
		w := args[i]
		knownFlags, knownOperands := len(u.Flags), len(u.Operands)
		flags := u.Dashes < 0 && (!u.stop || len(u.Operands) == 0) // whether a flag may stand here
		switch {
		case flags && w.Is("--"):
			u.Dashes = len(u.Operands)
		case flags && u.asksHelp(args, i):
			u.Help = true
			u.Actions = append(u.Actions, u.helpAction())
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
		afterGuess = u.markAfterGuess(afterGuess, knownFlags, knownOperands)
	}
	u.resolve()
}

// markAfterGuess marks the flag or operand that the last word added to so many earlier ones, if that
// word may be an unlisted flag's value. It reports whether the same holds for the next word.
func (u *Use) markAfterGuess(afterGuess bool, flags, operands int) bool {
	if len(u.Operands) > operands {
		u.Operands[operands].Guessed = afterGuess
	}
	if len(u.Flags) == flags {
		return false
	}
	u.Flags[flags].afterGuess = afterGuess
	last := &u.Flags[len(u.Flags)-1]
	return last.Guessed && !last.HasValue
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
			u.markUnknown(u.guessed)
			for i := range u.Flags {
				u.Flags[i].global = u.Flags[i].global || u.global
			}
			u.Entry, u.After = sub, i+1
			u.Names = append(u.Names, name)
			return false
		}
		u.unlistedSub = !u.declared
		u.Doubtful = u.Doubtful || w.Doubt > word.Number && w.Text[0] == word.Hole[0] && w.Files == nil
	}
	if w.MayBeFlag() && (flags && !u.Harmless() || w.Split && !u.uniform()) {
		u.Doubtful = true
	}
	u.Operands = append(u.Operands, Arg{Value: w, HasValue: true})
	return n < len(u.operands) && (u.variadic < 0 || n < u.variadic) && u.operands[n].TakesRest()
}

// markUnknown records the first argument that the entry does not know. An empty one records nothing.
func (u *Use) markUnknown(flag string) {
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
