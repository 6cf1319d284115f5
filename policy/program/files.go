package program

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/word"
	"gatepost/workspace/paths"
)

func (s *Step) remove() {
	s.Part().General = true
	var reach *effect.Reach
	if s.use.Has("-r -R --recursive") {
		reach = &effect.Reach{}
	}
	for _, w := range s.use.Words() {
		s.Path(w, effect.Delete, reach)
	}
}

func (s *Step) chmod() {
	s.flags()
	words := s.use.Words()
	// The first operand is the mode or owner, unless a flag such as -x gave it.
	if len(words) > 0 && s.use.Only("-R --recursive -f -v -c -h -H -L -P --silent --quiet --verbose --changes") {
		words = words[1:]
	}
	for _, w := range words {
		s.Touch(w, effect.Effect{Op: effect.Write, Reach: &effect.Reach{}, Append: true})
	}
}

func (s *Step) tee() {
	write := effect.Effect{Op: effect.Write, Append: s.use.Has("-a --append")}
	if s.Stdin != nil && s.Stdin.Known() {
		write.Content = &s.Stdin.Text
	}
	for _, w := range s.use.Words() {
		s.Touch(w, write)
	}
}

func (s *Step) dd() {
	for _, w := range s.use.Words() {
		switch key, value, _ := strings.Cut(w.Text, "="); {
		case key == "if":
			s.Touch(w.With(value), effect.Effect{Op: effect.Read})
		case key == "of":
			s.Touch(w.With(value), effect.Effect{Op: effect.Write})
			s.Does(effect.Destructive, "overwrites its output in place")
		case strings.Contains(key, word.Hole) || w.MayBeFlag():
			s.unknownPath(effect.Write)
		}
	}
}

// transfer follows cp, mv and ln, which share their way of naming a destination.
func (s *Step) transfer(verb string) {
	s.flags()
	u, sources := s.use, s.use.Words()
	var dest word.Word
	into := u.Values("-t --target-directory")
	switch {
	case len(into) > 0:
		dest = into[len(into)-1]
	case len(sources) > 1:
		dest, sources = sources[len(sources)-1], sources[:len(sources)-1]
	case verb == "ln":
		dest = word.Of(".")
	default:
		return
	}
	if verb == "cp" && u.Has("-l --link -s --symbolic-link") {
		verb = "ln"
	}
	_, isDir := s.stat(dest.Text)
	isDir = isDir || len(into) > 0 || len(sources) > 1 || strings.HasSuffix(dest.Text, "/")
	// What an earlier part made may be a directory, and -n or -T may refuse one.
	either := !isDir && s.Trace.Dirty() && dest.Known() && s.Dir != "" && s.Trace.Written(s.Trace.Real(paths.Join(s.Dir, dest.Text)))
	for _, source := range sources {
		if !isDir || u.Has("-T --no-target-directory") || verb == "ln" && u.Has("-n -h --no-dereference") ||
			strings.HasSuffix(dest.Text, "/") && !s.exists(dest.Text) || strings.HasSuffix(source.Text, "/") && verb == "cp" && isDir {
			s.transferOne(verb, source, dest)
		}
		if (isDir || either) && !u.Has("-T --no-target-directory") {
			name := source.With(filepath.Base(source.Text))
			if u.Has("--parents") {
				name = source
			}
			if source.Files != nil {
				s.Path(dest, effect.Write, nil)
				name = word.Unknown(word.Any)
			}
			s.transferOne(verb, source, dest.Plus(word.Of("/")).Plus(name))
		}
	}
}

func (s *Step) exists(name string) bool {
	exists, _ := s.stat(name)
	return exists
}

func (s *Step) transferOne(verb string, source, dest word.Word) {
	switch u := s.use; verb {
	case "mv":
		s.move(source, dest, u.Has("-n --no-clobber"))
	case "ln":
		s.link(source, dest, u.Has("-s --symbolic --symbolic-link") && !u.Has("-r --relative"))
	default:
		write := effect.Effect{Op: effect.Write}
		var reach *effect.Reach
		if u.Has("-r -R --recursive -a --archive") {
			reach = &effect.Reach{Follow: u.Has("-L --dereference")}
		}
		if write.Other = s.Touch(source, effect.Effect{Op: effect.Read, Reach: reach}); source.Is("/dev/null") {
			write.Content = new(string)
		}
		real := s.Touch(dest, write)
		if real != "" && write.Other != "" && (reach != nil || u.Has("-P -d --no-dereference")) {
			s.Trace.Copy(real, s.entry(source.Text))
		}
	}
}

// entry returns the real path of a name itself, be it a link or not.
func (s *Step) entry(name string) string {
	dir, base := filepath.Split(paths.Join(s.Dir, name))
	if strings.Trim(base, ".") == "" {
		return s.Trace.Real(dir + base)
	}
	return paths.Join(s.Trace.Real(dir), base)
}

func (s *Step) move(source, dest word.Word, gently bool) {
	if !source.Known() || !dest.Known() || s.Dir == "" {
		s.Path(source, effect.Read, &effect.Reach{})
		s.Path(source, effect.Delete, &effect.Reach{})
		s.Path(dest, effect.Write, nil)
		return
	}
	from, to := s.entry(source.Text), s.entry(dest.Text)
	if s.exists(dest.Text) && !gently && !s.Trace.Fresh(to) {
		s.Does(effect.Destructive, "replaces `"+dest.Text+"`, which exists")
	}
	s.Trace.TouchLink(s.At, effect.Effect{Op: effect.Read, Path: paths.Join(s.Dir, source.Text), Reach: &effect.Reach{}})
	s.Trace.TouchLink(s.At, effect.Effect{Op: effect.Write, Path: paths.Join(s.Dir, dest.Text), Other: from})
	s.Trace.Copy(to, from)
	s.Touch(source, effect.Effect{Op: effect.Delete, Reach: &effect.Reach{}, Other: to})
}

// link judges a new link as access to its target, which it opens to any later call.
func (s *Step) link(target, dest word.Word, symbolic bool) {
	if !dest.Known() || !target.Known() || s.Dir == "" {
		s.unknownPath(effect.Write)
		return
	}
	at := s.entry(dest.Text)
	if s.use.Has("-f --force") && s.exists(dest.Text) && !s.Trace.Fresh(at) {
		s.Does(effect.Destructive, "replaces `"+dest.Text+"`, which exists")
	}
	path := paths.Join(s.Dir, target.Text)
	if symbolic {
		path = paths.Join(filepath.Dir(at), target.Text)
	}
	var reach *effect.Reach
	if s.use.Has("-R -a --recursive --archive") || s.name == "cp" && s.use.Has("-r") {
		reach = &effect.Reach{Named: true}
	}
	s.Trace.Touch(s.At, effect.Effect{Op: effect.Read, Path: path, Reach: reach})
	s.Trace.Touch(s.At, effect.Effect{Op: effect.Write, Path: path, Reach: reach, Append: true})
	s.Trace.TouchLink(s.At, effect.Effect{Op: effect.Write, Path: paths.Join(s.Dir, dest.Text)})
	if symbolic {
		path = target.Text
	}
	s.Trace.Link(at, path)
}

// mktemp stands for the new file by a name that nothing else has.
func (s *Step) mktemp() {
	u, template := s.use, word.Of("tmp.XXXXXXXXXX")
	if len(u.Operands) > 0 {
		template = u.Operands[0].Value
	}
	if dirs := u.Values("-p --tmpdir"); len(dirs) > 0 {
		template = dirs[len(dirs)-1].Plus(word.Of("/")).Plus(template)
	} else if len(u.Operands) == 0 || u.Has("-t --tmpdir") {
		template = word.Of(s.Dirs.Temp + "/").Plus(template)
	}
	name := template.Plus(word.Of("X" + strconv.Itoa(s.Start)))
	if suffix := u.Values("--suffix"); len(suffix) > 0 {
		name = name.Plus(suffix[len(suffix)-1])
	} else if end := strings.LastIndex(template.Text, "XXX"); end >= 0 {
		name = name.Plus(template.With(template.Text[end+3:]))
	}
	if s.Touch(name, effect.Effect{Op: effect.Write}) != "" {
		s.out = name
	}
}

// respellTar turns the old style, "czf FILE", into flags.
func respellTar(args []word.Word) []word.Word {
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
			s.Path(archive, effect.Write, nil)
		} else {
			s.Path(archive, effect.Read, nil)
		}
	}
	// Each -C applies to the names after it, so a name is judged in every directory.
	for _, dir := range append([]word.Word{{}}, u.Values("-C --directory")...) {
		s.chdir(dir)
		if creates {
			reach := effect.Reach{Follow: u.Has("-h --dereference"), Exclude: plainNames(u.Values("--exclude"))}
			if slices.IndexFunc(s.argv, func(w word.Word) bool { return len(u.Operands) > 0 && w.Text == u.Operands[0].Value.Text }) < lastIndex(s.argv, "--exclude") {
				reach.Exclude = nil // GNU tar applies it only to later names
			}
			reach.SkipDirs = reach.Exclude
			for _, w := range u.Words() {
				s.Path(w, effect.Read, &reach)
			}
		}
	}
	if u.Has("-x --extract --get") && !u.Has("-O --to-stdout") {
		s.Path(word.Of("."), effect.Write, nil)
		s.Trace.Add(s.At, effect.Effect{Kind: effect.UnclearTarget, Own: true, Blind: effect.BlindWrite, Why: "writes whatever files the archive holds"})
	}
}

func lastIndex(words []word.Word, prefix string) int {
	for i, w := range slices.Backward(words) {
		if strings.HasPrefix(w.Text, prefix) {
			return i
		}
	}
	return -1
}

// plainNames keeps the globs that are known and about a name alone.
func plainNames(globs []word.Word) (names []string) {
	for _, glob := range globs {
		if glob.Known() && !strings.ContainsAny(glob.Text, "/{") {
			names = append(names, glob.Text)
		}
	}
	return names
}
