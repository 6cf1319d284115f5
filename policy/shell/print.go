package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/word"
)

// echo returns what echo prints.
func echo(args []word.Word) (out word.Word) {
	end := "\n"
	if len(args) > 0 && args[0].Is("-n") {
		args, end = args[1:], ""
	}
	if len(args) == 1 {
		isNumberOrName := args[0].Text == word.Hole && args[0].Doubt < word.Any
		isOneFile := args[0].Files != nil && !args[0].Split
		if isNumberOrName || isOneFile {
			return asVariableValue(args[0])
		}
	}
	texts := make([]string, len(args))
	for i, arg := range args {
		// Shells differ on flags and backslashes.
		texts[i] = arg.Text
		if !arg.Known() || arg.Guessed || strings.Contains(arg.Text, `\`) || i == 0 && isEchoFlag(arg.Text) {
			return word.Unknown(word.Any)
		}
	}
	return word.Of(strings.Join(texts, " ") + end)
}

func isEchoFlag(text string) bool {
	letters, ok := strings.CutPrefix(text, "-")
	return ok && strings.Trim(letters, "neE") == ""
}

// printf follows printf, and returns what it prints.
func (s *shell) printf(step *program.Step, node syntax.Node, args []word.Word) word.Word {
	unknown := word.Unknown(word.Any)
	if len(args) > 0 && args[0].Is("--") {
		args = args[1:]
	} else if len(args) > 1 && args[0].Is("-v") {
		s.target(step, node, args[1], unknown)
		return unknown
	} else if len(args) > 0 && (strings.HasPrefix(args[0].Text, "-v") || args[0].MayBeFlag() && (len(args) > 1 || args[0].Split)) {
		step.Note(effect.ShellExpansion, effect.BlindAll, "The format of `printf` could be a flag that sets a variable.")
	}
	if len(args) == 0 {
		return unknown
	}
	pieces := strings.Split(strings.ReplaceAll(args[0].Text, `\n`, "\n"), "%s")
	format := strings.Join(pieces, "")
	if evaluates(args[0], args[1:]) {
		step.Note(effect.ShellExpansion, effect.BlindAll, "The format of `printf` may evaluate an argument.")
	} else if !strings.ContainsAny(format, `%\`) && !slices.ContainsFunc(args, func(w word.Word) bool { return !w.Known() || w.Guessed && !strings.HasSuffix(format, "\n") }) {
		return word.Of(fillFormat(step.Trace, pieces, args[1:]))
	}
	return unknown
}

// evaluates reports whether printf may take an argument for more than text: %n
// sets a variable, and zsh evaluates what it is to print as a number.
func evaluates(format word.Word, args []word.Word) bool {
	var verbs []byte
	for _, rest, more := strings.Cut(format.Text, "%"); more && rest != ""; _, rest, more = strings.Cut(rest, "%") {
		verb := strings.TrimLeft(rest, "0123456789.-+ #'*")
		if verb == "" {
			break
		}
		verbs = append(verbs, strings.Repeat("d", strings.Count(rest[:len(rest)-len(verb)], "*"))...)
		rest = verb[1:]
		if verb[0] != '%' {
			verbs = append(verbs, verb[0])
		}
	}
	numbers := strings.Trim(string(verbs), "sbqc") != ""
	shifted := slices.Contains(verbs, '$')
	for i, arg := range args {
		shifted = shifted || arg.Split
		if format.Doubt == word.Any || numbers && (shifted || strings.IndexByte("sbqc", verbs[i%len(verbs)]) < 0) {
			if arg.Doubt > word.Number || strings.Trim(arg.Text, "0123456789.-+ "+word.Hole) != "" && !isInteger(arg.Text) {
				return true
			}
		}
	}
	return slices.Contains(verbs, 'n')
}

// fillFormat puts arguments between the pieces of a format, again and again until none is left.
func fillFormat(trace *effect.Trace, pieces []string, args []word.Word) string {
	var out strings.Builder
	for {
		for i, piece := range pieces {
			trace.Step(1 + len(piece)/64)
			if i > 0 && len(args) > 0 {
				out.WriteString(args[0].Text)
				args = args[1:]
			}
			out.WriteString(piece)
		}
		if len(args) == 0 || len(pieces) == 1 {
			return out.String()
		}
	}
}
