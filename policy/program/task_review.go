package program

import (
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/word"
	"gatepost/workspace/tasks"
)

// reviewCommands looks again at what cannot be seen of the commands in a check's
// body, which are the parts from first on. It follows shell scripts, and takes
// from the check's cover whatever does not parse or is named for harm.
func (s *Step) reviewCommands(first int) {
	for at, last := first, len(s.Trace.Parts); at <= last; at++ {
		part := s.Trace.Part(at)
		if part.Task != s.At || !part.InCheck {
			continue
		}
		if slices.ContainsFunc(part.Effects, func(e effect.Effect) bool { return e.Unread }) {
			part.InCheck = false
		} else if isUnlisted(part) {
			part.InCheck = !announcesHarm(part)
			s.followUnlisted(at)
		}
	}
}

func isUnlisted(part *effect.Part) bool {
	return len(part.Argv) > 0 && slices.ContainsFunc(part.Effects, func(e effect.Effect) bool { return e.Kind == effect.UnlistedCommand })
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

// announcesHarm reports whether the words of an unlisted command say that it
// changes a database or a service.
func announcesHarm(part *effect.Part) bool {
	listedCheck := slices.ContainsFunc(part.Effects, func(e effect.Effect) bool { return e.Kind == effect.ProjectCheck })
	if listedCheck && ranFile(part) == nil || part.Quiet {
		return false // a check with a strange flag, or a wrapper whose command is a part of its own
	}
	for i, arg := range part.Argv {
		flag, value, attached := strings.Cut(arg, "=")
		if !attached && i+1 < len(part.Argv) {
			value = part.Argv[i+1]
		}
		switch {
		case catalog.Listed("--dry-run --dryrun --check --help", arg):
			return false
		case catalog.Listed("--publish --deploy --push --upload --drop --wipe --purge --migrate --seed-db --reset-db", flag):
			if !catalog.Listed("never false no 0", value) {
				return !slices.Contains(part.Argv, "--dry-run")
			}
		case strings.HasPrefix(arg, "-"):
		case strings.ContainsAny(arg, " (;"): // inline code or a query
			if says(arg, "drop dropdb truncate flushall flushdb destroy deploy publish") || strings.Contains(strings.Join(words(arg), " "), "delete from") ||
				says(arg, "delete") && says(arg, "all many") {
				return true
			}
		case commandNamesHarm(arg, i == 0 || !strings.HasPrefix(part.Argv[i-1], "-")):
			return !slices.Contains(part.Argv, "--dry-run")
		}
	}
	return false
}

// commandNamesHarm judges a program, script or subcommand by its name. One that
// is not standalone follows a flag, where "release" is a kind of build.
func commandNamesHarm(arg string, standalone bool) bool {
	name := filepath.Base(arg)
	if extension := filepath.Ext(name); catalog.Listed(".css .scss .html .md .json .yml .yaml .toml .txt .svg .png", extension) || strings.Contains(name, "*") {
		return false
	} else if catalog.Listed("index main run", strings.TrimSuffix(name, extension)) {
		name = filepath.Base(filepath.Dir(arg))
	}
	if pieces := words(name); len(pieces) > 1 && catalog.Listed("check lint verify validate", pieces[0]) && !says(name, "and then") {
		return false
	}
	return namesHarm(name) || standalone && says(name, "release") && !says(name, checkWords+" "+preparationWords+" notes")
}

// followUnlisted follows the shell script that an unlisted command runs, or the
// listed command that it is given after "--".
func (s *Step) followUnlisted(at int) {
	part := *s.Trace.Part(at)
	place := Place{Start: s.Start, End: s.End, Dir: part.Dir, Task: s.At, Wrapper: at, InCheck: true}
	argv := make([]word.Word, len(part.Argv))
	for i, text := range part.Argv {
		argv[i] = word.Unknown(word.Any).With(text)
	}
	first := len(s.Trace.Parts) + 1
	if script := ranFile(&part); script != nil {
		start := max(0, slices.IndexFunc(part.Argv, func(arg string) bool { return filepath.Base(arg) == filepath.Base(script.Path) }))
		shellRunsIt := start == 0 || catalog.Listed("sh bash dash zsh ksh source .", Canonical(part.Argv[0]))
		if text, ok := tasks.ShellScript(script.Real, shellRunsIt); ok {
			s.unlessRunning(script.Real, func() {
				argv[start] = word.Of(script.Path)
				s.Shell(place, text, argv[start:])
				s.excuseUpkeep(first)
				s.reviewCommands(first)
			})
			return
		}
	}
	if dashes := slices.Index(part.Argv, "--"); dashes > 0 && dashes+1 < len(argv) && !part.Quiet && part.TaskName == "" && s.Catalog.Find(part.Argv[dashes+1]) != nil {
		s.unlessRunning(strings.Join(part.Argv, " "), func() {
			s.Run(place, argv[dashes+1:])
			s.reviewCommands(first)
		})
	}
}

// excuseUpkeep drops, from a script's parts from first on, the findings for what
// checks' scripts do as a matter of course: setting variables such as PATH, ending
// a job by its id, and removing what mktemp made, whose name a trap does not show.
func (s *Step) excuseUpkeep(first int) {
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
