package program

import (
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/word"
)

const fdExec = "-x --exec -X --exec-batch"

// normaliseFd moves the arguments that follow a command's closing semicolon in front of the command.
func normaliseFd(args []word.Word) []word.Word {
	start := slices.IndexFunc(args, func(w word.Word) bool { return catalog.Listed(fdExec, w.Text) })
	end := slices.IndexFunc(args, func(w word.Word) bool { return w.Is(";") })
	if start < 0 || end < start || word.Contains(args[end:], "--") {
		return args
	}
	return slices.Concat(args[:start], args[end+1:], args[start:end])
}

func (s *Step) fd() {
	u := s.use
	var command []word.Word
	if programs := u.Values(fdExec); len(programs) > 0 {
		command = slices.Concat(programs, u.Rest)
	}
	batch := u.Has("-X --exec-batch")
	u.Flags = slices.DeleteFunc(u.Flags, func(f catalog.Arg) bool { return f.Role == catalog.Command })
	s.flags()
	s.operands()
	found := s.fdFound()
	if command == nil {
		if !u.Has("-l --list-details --format -c --color") {
			s.out = found
		}
		return
	}
	s.Part().General = true
	if !s.isOneCommand(command) {
		s.Note(effect.ShellExpansion, effect.BlindAll, "The commands given to `"+s.name+"` cannot be followed.")
	}
	found.Split = batch
	s.Run(s.Inside(s.At), fillFd(s.Trace, command, found))
}

// isOneCommand reports whether fd surely takes all these words for one command.
func (s *Step) isOneCommand(command []word.Word) bool {
	args := normaliseFd(s.argv[1:])
	if len(command) > len(args) || args[len(args)-len(command)].Text != command[0].Text {
		return false // a program that is attached to its flag takes no arguments
	}
	ended := len(args) < len(s.argv)-1
	// An unknown word could be the semicolon, and the words after it another command.
	return !slices.ContainsFunc(command, func(w word.Word) bool {
		return w.MayBeFlag() || w.Is(";") || ended && catalog.Listed(fdExec, w.Text)
	})
}

// fillFd replaces fd's placeholders in a command. Without one, the name goes last.
func fillFd(trace *effect.Trace, command []word.Word, found word.Word) []word.Word {
	filled := fillPlaceholder(trace, command, "{}", found)
	for _, piece := range [...]string{"{/}", "{//}", "{.}", "{/.}"} {
		filled = fillPlaceholder(trace, filled, piece, word.Unknown(word.Any))
	}
	if slices.EqualFunc(command, filled, func(a, b word.Word) bool { return a.Text == b.Text }) {
		return append(filled, found)
	}
	return filled
}

// fdFound is a word for any name that fd finds.
func (s *Step) fdFound() word.Word {
	u, found := s.use, word.Unknown(word.Any)
	dirs := u.Values("--search-path")
	if len(u.Operands) > 1 {
		dirs = append(dirs, u.Words()[1:]...)
	} else if len(dirs) == 0 {
		dirs = []word.Word{word.Of(".")}
	}
	if u.Strange != "" || u.Doubtful || !word.AllKnown(dirs) {
		return found
	}
	types := u.Values("-t --type")
	filesOnly := len(types) > 0 && !slices.ContainsFunc(types, func(w word.Word) bool { return !w.Is("f") && !w.Is("file") })
	reach := effect.Reach{Follow: u.Has("-L --follow"), Links: !filesOnly}
	if !u.Has("-I --no-ignore -u --unrestricted --no-ignore-vcs --no-ignore-parent --ignore-file") {
		reach.Ignore = []string{".gitignore", ".ignore", ".fdignore"}
	}
	reach.SkipHidden = !u.Has("-H --hidden -u --unrestricted")
	extensions := u.Values("-e --extension")
	if names := plainNames(extensions); len(names) == len(extensions) {
		for _, name := range names {
			reach.Include = append(reach.Include, "*."+strings.TrimLeft(name, "."))
		}
	}
	if len(extensions) == 0 && len(u.Operands) > 0 && u.Has("-g --glob") && !u.Has("-p --full-path --regex") {
		reach.Include = plainNames(u.Words()[:1])
	}
	for _, dir := range dirs {
		found.Files = append(found.Files, word.Files{Dir: dir.Text, From: s.Dir, Reach: reach, Dirs: !filesOnly})
	}
	return found
}
