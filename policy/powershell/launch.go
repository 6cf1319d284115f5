package powershell

import (
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf16"

	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/word"
)

// Launch follows powershell, pwsh or cmd, started as a program with the given words.
func Launch(step *program.Step, argv []word.Word) {
	step.Part().Quiet, step.Part().General = true, true
	if name := program.Canonical(argv[0].Text); name == "cmd" {
		launchCmd(step, argv[1:])
	} else {
		launchPowerShell(step, name, argv[1:])
	}
}

// isOption reports whether an argument is an option of PowerShell's own, shortened to no less than shortest.
func isOption(argument word.Word, name, shortest string) bool {
	text := strings.TrimLeft(argument.Text, "-/")
	dashes := len(argument.Text) - len(text)
	return dashes > 0 && dashes <= 2 && len(text) >= len(shortest) && hasPrefixFold(name, text)
}

func launchPowerShell(step *program.Step, name string, args []word.Word) {
	for ; len(args) > 0; args = args[1:] {
		is := func(option, shortest string) bool { return isOption(args[0], option, shortest) }
		switch hasValue := len(args) > 1 && !args[1].Split; {
		case is("noprofile", "nop"), is("nologo", "nol"), is("noninteractive", "noni"), is("login", "l"), is("sta", "sta"), is("mta", "mta"):
		case hasValue && (is("executionpolicy", "ex") || is("ep", "ep") || is("outputformat", "o") || is("inputformat", "inp") || is("windowstyle", "w")):
			args = args[1:]
		case is("command", "c"):
			runLine(step, commandText(step, args[1:]), false)
			return
		case len(args) == 2 && (is("encodedcommand", "e") || is("ec", "ec")):
			runLine(step, decodeCommand(args[1]), false)
			return
		case hasValue && is("file", "f"):
			runScript(step, args[1:])
			return
		case strings.HasPrefix(args[0].Text, "-") || strings.HasPrefix(args[0].Text, "/") && name != "pwsh":
			step.Opaque("is given `" + args[0].Text + "`, which the catalog does not know")
		case name == "pwsh":
			runScript(step, args)
			return
		default:
			runLine(step, commandText(step, args), false)
			return
		}
	}
	runLine(step, commandText(step, []word.Word{word.Of("-")}), false)
}

// commandText joins the arguments of -Command with blanks. A dash stands for the input.
func commandText(step *program.Step, args []word.Word) (text word.Word) {
	if len(args) == 1 && args[0].Is("-") {
		if step.Stdin == nil {
			return word.Unknown(word.Any)
		}
		return *step.Stdin
	}
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i], text.Doubt = arg.Text, max(text.Doubt, arg.Doubt)
	}
	text.Text = strings.Join(texts, " ")
	return text
}

// decodeCommand reads base64 of UTF-16.
func decodeCommand(encoded word.Word) word.Word {
	data, err := base64.StdEncoding.DecodeString(encoded.Text)
	if err != nil || len(data)%2 != 0 {
		return word.Unknown(word.Any)
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	return word.Of(string(utf16.Decode(units)))
}

// runLine follows a line in a new shell.
func runLine(step *program.Step, text word.Word, cmd bool) {
	s := newShell(step.Runner, step.Inside(step.At))
	s.cmd = cmd
	if text.Known() {
		s.run(text.Text)
		return
	}
	step.Note(effect.ShellExpansion, effect.BlindAll, "The line that it runs is not known until then.")
	// The commands that can be seen still meet the rules.
	if text.Text != word.Hole {
		s.run(strings.ReplaceAll(text.Text, word.Hole, "unknown"))
	}
}

func runScript(step *program.Step, args []word.Word) {
	step.Part().Quiet = false
	if args[0].Is("-") {
		runLine(step, commandText(step, args[:1]), false)
		return
	}
	step.Does(effect.UnlistedCommand, "runs a script whose actions cannot be seen")
	step.Path(systemPath(args[0]), effect.Run, nil)
	for _, arg := range args[1:] {
		step.Mention(arg)
	}
}

// launchCmd follows cmd /c. Git Bash has it written as //c.
func launchCmd(step *program.Step, args []word.Word) {
	for i, arg := range args {
		switch option := strings.ToLower(strings.TrimLeft(arg.Text, "/")); {
		case option == strings.ToLower(arg.Text):
		case option == "d" || option == "s" || option == "q":
			continue
		case option == "c" && i == len(args)-2:
			runLine(step, withoutOuterQuotes(args[i+1]), true)
			return
		case option == "c" && !slices.ContainsFunc(args, func(w word.Word) bool { return strings.Contains(w.Text, `"`) }):
			runLine(step, commandText(step, quoteForCmd(args[i+1:])), true)
			return
		case option == "c" || option == "k": // shells differ on how they pass a quote
			runLine(step, commandText(step, quoteForCmd(args[i+1:])), true)
		}
		break
	}
	newShell(step.Runner, step.Place).unreadable("cmd is started in a way that cannot be followed.")
}

// withoutOuterQuotes drops a line's first and last quote, as cmd does unless the calling shell has added its own.
func withoutOuterQuotes(line word.Word) word.Word {
	last := strings.LastIndexByte(line.Text, '"')
	if last <= 0 || line.Text[0] != '"' || needsQuotes(line.Text) {
		return line
	}
	return line.With(line.Text[1:last] + line.Text[last+1:])
}

// quoteForCmd quotes the arguments with blanks, as a shell does when it starts a Windows program.
func quoteForCmd(args []word.Word) []word.Word {
	quoted := make([]word.Word, len(args))
	for i, arg := range args {
		quoted[i] = arg
		if needsQuotes(arg.Text) {
			quoted[i] = word.Of(`"`).Plus(arg).Plus(word.Of(`"`))
		}
	}
	return quoted
}
