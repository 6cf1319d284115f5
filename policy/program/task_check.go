package program

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/word"
	"gatepost/workspace/tasks"
)

// reviewCommands looks again at what cannot be seen of the commands in a check's
// body, which are the parts from first on. It follows shell scripts. A command that
// does not parse, or is named for harm, no longer counts as part of the check.
func (s *Step) reviewCommands(first int) {
	for at, last := first, len(s.Trace.Parts); at <= last; at++ {
		part := s.Trace.Part(at)
		if part.Task != s.At || !part.InCheck {
			continue
		}
		if part.Has(func(e effect.Effect) bool { return e.Unread }) {
			part.InCheck = false
		} else if isUnlisted(part) {
			part.InCheck = !s.announcesHarm(part)
			s.followUnlisted(at)
		}
	}
}

func isUnlisted(part *effect.Part) bool {
	return len(part.Argv) > 0 && part.Has(func(e effect.Effect) bool { return e.Kind == effect.UnlistedCommand })
}

// ranFile returns the effect of running a script, or nil.
func ranFile(part *effect.Part) *effect.Effect {
	for i := len(part.Effects) - 1; i >= 0; i-- {
		if part.Effects[i].Op == effect.Run {
			return &part.Effects[i]
		}
	}
	return nil
}

// followUnlisted follows the shell script that an unlisted command runs, or the
// listed commands that it stands for.
func (s *Step) followUnlisted(at int) {
	part := *s.Trace.Part(at)
	place := Place{Start: s.Start, End: s.End, Dir: part.Dir, Task: s.At, Wrapper: at, InCheck: true}
	argv := make([]word.Word, len(part.Argv))
	for i, text := range part.Argv {
		argv[i] = word.Unknown(word.Any).With(text)
	}
	if script := ranFile(&part); script != nil {
		start := max(0, slices.IndexFunc(part.Argv, func(arg string) bool { return filepath.Base(arg) == filepath.Base(script.Path) }))
		shellRunsIt := start == 0 || catalog.Listed("sh bash dash zsh ksh source .", Canonical(part.Argv[0]))
		if text, ok := tasks.ShellScript(script.Real, shellRunsIt); ok {
			s.unlessRunning(script.Real, func() {
				first := len(s.Trace.Parts) + 1
				argv[start] = word.Of(script.Path)
				s.Shell(place, text, argv[start:])
				s.dropRoutineFindings(first)
				s.reviewCommands(first)
			})
			return
		}
	}
	if part.Quiet || part.TaskName != "" {
		return
	}
	for _, command := range s.innerCommands(argv) {
		s.unlessRunning(quoteAll(command), func() {
			first := len(s.Trace.Parts) + 1
			s.Run(place, command)
			s.reviewCommands(first)
		})
	}
}

// innerCommands returns the listed commands that an unlisted one stands for: what
// it is given after "--", a package's program that it runs by its file, and the
// deletes that its inline code spells out.
func (s *Step) innerCommands(argv []word.Word) (commands [][]word.Word) {
	for i := 1; i < len(argv); i++ {
		text := argv[i].Text
		if _, inPackage, ok := strings.Cut(text, "node_modules/"); ok && !strings.HasPrefix(argv[i-1].Text, "-") && catalog.Listed("node ts-node tsx bun", argv[0].Text) {
			if name, _, _ := strings.Cut(strings.TrimPrefix(inPackage, ".bin/"), "/"); s.Catalog.Find(name) != nil {
				return [][]word.Word{append([]word.Word{word.Of(name)}, argv[i+1:]...)}
			}
		} else if text == "--" && i+1 < len(argv) && s.Catalog.Find(argv[i+1].Text) != nil {
			return [][]word.Word{argv[i+1:]}
		} else if strings.Contains(text, "(") {
			for _, match := range regexp.MustCompile(inlineDelete).FindAllStringSubmatch(text, -1) {
				commands = append(commands, []word.Word{word.Of("rm"), word.Of("-r"), word.Of("--"), word.Of(match[1])})
			}
		}
	}
	return commands
}

// inlineDelete matches a call that deletes the path in its first group.
const inlineDelete = `\b(?:rmSync|rmdirSync|unlinkSync|removeSync|emptyDirSync|rmtree|rm_rf|rm)\(\s*['"]([^'"\x00]+)['"]`

// dropRoutineFindings drops, from a script's parts from first on, the findings for what
// checks' scripts do as a matter of course: setting variables such as PATH, ending
// a job by its id, and removing what mktemp made, whose name a trap does not show.
func (s *Step) dropRoutineFindings(first int) {
	parts := s.Trace.Parts[first-1:]
	makesTemp := slices.ContainsFunc(parts, func(p effect.Part) bool { return len(p.Argv) > 0 && p.Argv[0] == "mktemp" })
	for i := range parts {
		part := &parts[i]
		var excused effect.Kind
		switch {
		case !part.InCheck || part.Task != s.At:
			continue
		case len(part.Argv) == 0 || catalog.Listed("export declare local env", part.Argv[0]):
			excused = effect.RunsProgram
		case part.Argv[0] == "kill" && part.Unknown, part.Argv[0] == "rm" && makesTemp && removesOnlyVariables(part):
			excused = effect.Destructive
		default:
			continue
		}
		part.Effects = slices.DeleteFunc(part.Effects, func(e effect.Effect) bool { return e.Kind == excused })
	}
}

// removesOnlyVariables reports whether each operand of rm is an unknown value and nothing more.
func removesOnlyVariables(part *effect.Part) bool {
	return !slices.ContainsFunc(part.Argv[1:], func(arg string) bool { return arg != word.Hole && !strings.HasPrefix(arg, "-") })
}
