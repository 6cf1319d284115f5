package program

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/word"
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
	write.Truncates = !write.Append && s.name != "sponge"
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
		case key == "of" && effect.IsStream(value) && !IsInput(value):
		case key == "of":
			s.Touch(w.With(value), effect.Effect{Op: effect.Write, Truncates: !slices.ContainsFunc(s.argv, keepsLength)})
			s.Does(effect.Destructive, "overwrites its output in place")
		case strings.Contains(key, word.Hole) || w.MayBeFlag():
			s.unknownPath(effect.Write)
		}
	}
}

// keepsLength reports whether an operand of dd keeps it from emptying its output.
func keepsLength(w word.Word) bool {
	return strings.HasPrefix(w.Text, "conv=") && strings.Contains(w.Text, "notrunc")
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
	// Where it fails it prints nothing, and what follows the name is a path of its own.
	works := strings.Contains(filepath.Base(template.Text), "XXX") && s.exists(filepath.Dir(name.Text))
	if s.Touch(name, effect.Effect{Op: effect.Write}) != "" && works {
		s.out = name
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
