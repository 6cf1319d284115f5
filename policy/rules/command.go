package rules

import (
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/wild"
	"gatepost/policy/word"
)

// form is one spelling of a command.
type form struct {
	words []string
	text  string
	// unsure marks a spelling that a guess about an unknown flag leads to.
	unsure bool
}

// forms holds the spellings that allow rules match, and those that the others do.
type forms struct{ exact, wide []form }

func spell(words []string, unsure bool) form { return form{words, strings.Join(words, " "), unsure} }

func formsOf(part *effect.Part) *forms {
	f := &forms{exact: []form{spell(part.Argv, false)}}
	if part.Plain != nil {
		f.exact = append(f.exact, spell(part.Plain, false))
	}
	if len(part.Argv) == 0 {
		return f
	}
	for _, exact := range f.exact {
		words := make([]string, len(exact.words))
		for i, w := range exact.words {
			words[i] = strings.ToLower(w)
		}
		f.wide = append(f.wide, spell(words, false))
		if name := program.Canonical(words[0]); name != words[0] {
			f.wide = append(f.wide, spell(append([]string{name}, words[1:]...), false))
		}
	}
	// Flags before the subcommand hide nothing, though an unknown one may have a value.
	words, unsure := f.wide[0].words, false
	for i := 1; i < min(len(words), 32) && strings.HasPrefix(words[1], "-"); i++ {
		if strings.HasPrefix(words[i], "-") || part.Subcommand != "" && part.Argv[i] != part.Subcommand {
			continue
		}
		f.wide = append(f.wide, spell(append([]string{program.Canonical(words[0])}, words[i:]...), unsure))
		if unsure = true; part.Subcommand != "" || !strings.HasPrefix(words[i-1], "-") {
			break
		}
	}
	return f
}

func (r *Rule) fitCommand(subject *Subject) (best fit) {
	part := subject.Part
	if !r.Specific() {
		return fits
	} else if len(part.Argv) == 0 && r.PathGlob == "" {
		return fitsNot
	}
	if r.PathGlob != "" && (!r.wide() || !slices.ContainsFunc(subject.PartPaths(), func(p Path) bool { return r.paths[len(r.paths)-1].matches(&p, true) })) {
		return fitsNot
	}
	if subject.forms == nil {
		subject.forms = formsOf(part)
	}
	if !r.wide() {
		// A program's name must not borrow from the pattern's arguments, or climb out of its folder.
		if name := part.Argv[0]; (strings.ContainsAny(name, " \t") || strings.Contains(name, "..")) && !strings.Contains(r.String(), name) ||
			r.Subcommand != "" && r.Subcommand != part.Subcommand {
			return fitsNot
		}
		return fitIf(slices.ContainsFunc(subject.forms.exact, func(f form) bool { return r.fitForm(f, func(s string) string { return s }) == fits }))
	}
	if len(part.Argv) == 0 {
		return fitIf(r.Pattern == "" && r.Command == "" && r.Program == "" && r.Subcommand == "" && len(r.CommandPrefix) == 0)
	}
	for _, f := range subject.forms.wide {
		fit := r.fitForm(f, strings.ToLower)
		if r.Subcommand != "" {
			fit = min(fit, fitWords(f.words[1:], []string{strings.ToLower(r.Subcommand)}))
		}
		if f.unsure {
			fit = min(fit, mayFit)
		}
		best = max(best, fit)
	}
	return best
}

// fitForm checks the rule's conditions, each spelled by fold, against one form.
func (r *Rule) fitForm(f form, fold func(string) string) fit {
	result := fits
	if r.Pattern != "" {
		result = fitPattern(strings.Join(strings.Fields(fold(r.Pattern)), " "), f.text)
	}
	if r.Command != "" {
		if command := strings.Join(strings.Fields(fold(r.Command)), " "); command != f.text {
			result = min(result, mayFit, fitPattern(command, f.text))
			if !strings.Contains(f.text, word.Hole) {
				return fitsNot
			}
		}
	}
	if r.Program != "" {
		result = min(result, fitWords(f.words, []string{fold(r.Program)}))
	}
	prefix := make([]string, len(r.CommandPrefix))
	for i, w := range r.CommandPrefix {
		prefix[i] = fold(w)
	}
	return min(result, fitWords(f.words, prefix))
}

// fitPattern matches a table's pattern, in which "git *" also matches "git".
func fitPattern(pattern, text string) fit {
	bare, optional := strings.CutSuffix(pattern, " *")
	if wild.Match(pattern, text) || optional && wild.Match(bare, text) {
		return fits
	} else if strings.Contains(text, word.Hole) && (wild.MayMatch(pattern, text) || optional && wild.MayMatch(bare, text)) {
		return mayFit
	}
	return fitsNot
}

// fitWords matches the start of a command against a list of words.
func fitWords(words, prefix []string) fit {
	for i, want := range prefix {
		switch {
		case i == len(words):
			return fitsNot
		case strings.Contains(words[i], word.Hole) && (words[i][0] == word.Hole[0] || wild.MayMatch(want, words[i])):
			return mayFit
		case words[i] != want:
			return fitsNot
		}
	}
	return fits
}

// HasPrefix reports whether a part's command starts with the words of text.
func HasPrefix(part *effect.Part, text string) bool {
	prefix := strings.Fields(text)
	return len(prefix) > 0 && (fitWords(part.Argv, prefix) == fits || fitWords(part.Plain, prefix) == fits)
}
