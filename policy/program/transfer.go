package program

import (
	"path/filepath"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/word"
	"gatepost/workspace/file"
)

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
	mayBeDir := !isDir && s.Trace.Dirty() && dest.Known() && s.Dir != "" &&
		(s.Trace.Written(s.Trace.Real(file.Join(s.Dir, dest.Text))) || s.Trace.Written(s.entry(dest.Text)))
	for _, source := range sources {
		if !isDir || s.mayTargetItself(verb, source, dest) {
			s.transferOne(verb, source, dest)
		}
		if (isDir || mayBeDir) && !u.Has("-T --no-target-directory") {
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

// mayTargetItself reports whether a destination directory may be the source's new name, and not its new parent.
func (s *Step) mayTargetItself(verb string, source, dest word.Word) bool {
	switch {
	case s.use.Has("-T --no-target-directory"), verb == "ln" && s.use.Has("-n -h --no-dereference"):
		return true
	case strings.HasSuffix(dest.Text, "/") && !s.exists(dest.Text):
		return true
	}
	return verb == "cp" && strings.HasSuffix(source.Text, "/") // BSD cp then copies the contents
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
		write.Other = s.Touch(source, effect.Effect{Op: effect.Read, Reach: reach})
		if source.Is("/dev/null") {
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
	dir, base := filepath.Split(file.Join(s.Dir, name))
	if strings.Trim(base, ".") == "" {
		return s.Trace.Real(dir + base)
	}
	return file.Entry(s.Trace.Real(dir), base)
}

func (s *Step) move(source, dest word.Word, noClobber bool) {
	if !source.Known() || !dest.Known() || s.Dir == "" {
		s.Path(source, effect.Read, &effect.Reach{})
		s.Path(source, effect.Delete, &effect.Reach{})
		s.Path(dest, effect.Write, nil)
		return
	}
	from, to := s.entry(source.Text), s.entry(dest.Text)
	if s.exists(dest.Text) && !noClobber && !s.Trace.Fresh(to) {
		s.Does(effect.Destructive, "replaces `"+dest.Text+"`, which exists")
	}
	s.Trace.TouchLink(s.At, effect.Effect{Op: effect.Read, Path: file.Join(s.Dir, source.Text), Reach: &effect.Reach{}})
	s.Trace.TouchLink(s.At, effect.Effect{Op: effect.Write, Path: file.Join(s.Dir, dest.Text), Other: from})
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
	path := file.Join(s.Dir, target.Text)
	if symbolic {
		path = file.Join(filepath.Dir(at), target.Text)
	}
	var reach *effect.Reach
	if s.use.Has("-R -a --recursive --archive") || s.name == "cp" && s.use.Has("-r") {
		reach = &effect.Reach{Named: true}
	}
	s.Trace.Touch(s.At, effect.Effect{Op: effect.Read, Path: path, Reach: reach})
	s.Trace.Touch(s.At, effect.Effect{Op: effect.Write, Path: path, Reach: reach, Append: true})
	s.Trace.TouchLink(s.At, effect.Effect{Op: effect.Write, Path: file.Join(s.Dir, dest.Text)})
	if symbolic {
		path = target.Text
	}
	s.Trace.Link(at, path)
}
