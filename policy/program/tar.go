package program

import (
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/word"
)

// normaliseTar turns the old style, "czf FILE", into flags.
func normaliseTar(args []word.Word) []word.Word {
	if len(args) == 0 || !args[0].Known() || strings.HasPrefix(args[0].Text, "-") {
		return args
	}
	var flags []word.Word
	rest := args[1:]
	for _, letter := range args[0].Text {
		flags = append(flags, word.Of("-"+string(letter)))
		if strings.ContainsRune("bfCFgHIKLNTVX", letter) && len(rest) > 0 {
			flags, rest = append(flags, rest[0]), rest[1:]
		}
	}
	return append(flags, rest...)
}

func (s *Step) tar() {
	s.flags()
	u := s.use
	creates := u.Has("-c --create -r --append -u --update")
	for _, archive := range u.Values("-f --file") {
		if host, _, ok := strings.Cut(archive.Text, ":"); ok && !strings.Contains(host, "/") {
			s.Does(effect.Network, "opens an archive on another host")
		} else if creates {
			s.packsInto(archive)
		} else {
			s.Path(archive, effect.Read, nil)
		}
	}
	// Each -C applies to the names after it, so a name is judged in every directory.
	for _, dir := range append([]word.Word{{}}, u.Values("-C --directory")...) {
		s.chdir(dir)
		if creates {
			reach := effect.Reach{Follow: u.Has("-h --dereference"), Exclude: plainNames(u.Values("--exclude"))}
			firstName := slices.IndexFunc(s.argv, func(w word.Word) bool { return len(u.Operands) > 0 && w.Text == u.Operands[0].Value.Text })
			if firstName < lastIndex(s.argv, "--exclude") {
				reach.Exclude = nil // GNU tar applies it only to later names
			}
			reach.SkipDirs = reach.Exclude
			for _, w := range u.Words() {
				s.Path(w, effect.Read, &reach)
			}
		}
	}
	if u.Has("-x --extract --get") && u.Has("-O --to-stdout") {
		s.printMembers(u.Words())
	} else if u.Has("-x --extract --get") {
		s.Path(word.Of("."), effect.Write, nil)
		s.Trace.Add(s.At, effect.Effect{Kind: effect.UnclearTarget, Own: true, Blind: effect.BlindWrite, Why: "writes whatever files the archive holds"})
	}
}
