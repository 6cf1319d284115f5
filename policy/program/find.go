package program

import (
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/word"
)

// The words of find's expressions that only test or tune, by how many values they take.
const (
	findPlain = "-a -and -true -false -empty -readable -writable -executable -nouser -nogroup -depth -d -xdev -mount " +
		"-daystart -noleaf -ignore_readdir_race -warn -nowarn -prune -quit"
	findValued = "-lname -ilname -ipath -wholename -iwholename -regex -iregex -regextype -xtype -size -perm -links -inum " +
		"-user -uid -group -gid -fstype -mtime -mmin -atime -amin -ctime -cmin -Btime -Bmin -used -mindepth -newermt -newerct -newerat -newerBt"
)

// finder reads the expression of a find command.
type finder struct {
	*Step
	args    []word.Word
	starts  []word.Word
	follow  bool
	prunes  bool // whether -prune has any effect
	acted   bool // whether an action replaces the implied -print
	printed []word.Files
	garbled bool // whether it prints anything but names
}

// narrowed is what the tests read so far say of a file that passes them.
type narrowed struct {
	reach     effect.Reach
	filesOnly bool
}

func (s *Step) find() {
	s.Does(effect.Reads, "")
	s.Part().General = true
	s.Prints(s.argv...)
	f := finder{Step: s, args: s.argv[1:]}
	for len(f.args) > 0 && catalog.Listed("-H -L -P -E -X -s -x -O1 -O2 -O3", f.args[0].Text) {
		f.follow = f.next().Is("-L") || f.follow
	}
	f.follow = f.follow || slices.ContainsFunc(f.args, func(w word.Word) bool { return w.Is("-follow") })
	f.prunes = !slices.ContainsFunc(f.args, func(w word.Word) bool { return catalog.Listed("-depth -d -delete -mindepth", w.Text) })
	for len(f.args) > 0 && !strings.HasPrefix(f.args[0].Text, "-") && !f.args[0].Is("(") && !f.args[0].Is("!") {
		f.starts = append(f.starts, f.next())
	}
	if len(f.starts) == 0 {
		f.starts = []word.Word{word.Of(".")}
	}
	for _, start := range f.starts {
		s.Path(start, effect.List, nil)
		if start.MayBeFlag() {
			f.unclear()
		}
	}
	branches := f.expression(narrowed{}, 0)
	if len(f.args) > 0 {
		f.unclear()
	}
	if !f.acted {
		for _, branch := range branches {
			f.print(branch)
		}
	}
	if !f.garbled && f.printed != nil {
		s.out.Files = f.printed
	}
}

func (f *finder) next() (w word.Word) {
	if len(f.args) > 0 {
		w, f.args = f.args[0], f.args[1:]
	}
	return w
}

// value takes the value of a test. One that may be none or several hides what follows.
func (f *finder) value() word.Word {
	w := f.next()
	if w.Split {
		f.unclear()
	}
	return w
}

func (f *finder) unclear() {
	f.Note(effect.ShellExpansion, effect.BlindAll, "The expression given to `find` cannot be followed.")
	f.garbled = true
}

// expression reads up to a closing parenthesis, and returns what each branch of -o says.
func (f *finder) expression(outer narrowed, depth int) (branches []narrowed) {
	now, atStart := outer, true
	for len(f.args) > 0 && !f.args[0].Is(")") {
		if dir := f.pruned(); atStart && dir != "" && depth == 0 {
			outer.reach.SkipDirs = leaveOut(outer.reach.SkipDirs, dir)
		}
		atStart = f.args[0].Is("-o")
		f.Trace.Step(1)
		if catalog.Listed("-o -or ,", f.args[0].Text) {
			f.next()
			branches, now = append(branches, now), outer
		} else {
			f.primary(&now, depth)
		}
	}
	return append(branches, now)
}

// leaveOut adds a name to a list that branches share. Past 64 names it forgets, which only widens the reach.
func leaveOut(names []string, name string) []string {
	if len(names) == 64 {
		return names
	}
	return append(slices.Clip(names), name)
}

// pruned returns the name of the directories that a leading "-name NAME -prune -o"
// keeps out of the later branches, or "".
func (f *finder) pruned() string {
	if len(f.args) < 4 || !f.args[1].Known() || !f.args[2].Is("-prune") || !f.args[3].Is("-o") || !f.prunes {
		return ""
	}
	name, anywhere := strings.CutPrefix(f.args[1].Text, "*/")
	if f.args[0].Is("-name") || f.args[0].Is("-path") && anywhere && !strings.Contains(name, "/") {
		return name
	}
	return ""
}

func (f *finder) primary(now *narrowed, depth int) {
	switch w := f.next(); {
	case depth > 64:
		f.args = nil
		f.unclear()
	case w.Is("("):
		branches := f.expression(*now, depth+1)
		f.next()
		var names []string
		for _, branch := range branches {
			names = append(names, branch.reach.Include...)
			if branch.reach.Include == nil {
				return
			}
		}
		now.reach.Include = names
	case w.Is("!") || w.Is("-not"):
		f.negated(now, depth)
	case w.Is("-name") || w.Is("-iname"):
		if name := f.value(); name.Known() {
			now.reach.Include = []string{name.Text}
		}
	case w.Is("-type"):
		now.filesOnly = f.value().Is("f")
	case w.Is("-maxdepth"):
		if n := f.value().Text; len(n) == 1 && n[0] > '0' && n[0] <= '9' && !slices.ContainsFunc(f.args, func(w word.Word) bool { return w.Is("-maxdepth") }) {
			now.reach.Depth = int(n[0] - '0')
		}
	case w.Is("-path") || catalog.Listed(findValued, w.Text):
		f.value()
	case catalog.Listed("-newer -anewer -cnewer -samefile", w.Text):
		f.Path(f.value(), effect.List, nil)
	case catalog.Listed(findPlain, w.Text) || w.Is("-follow"):
	default:
		f.action(w, *now)
	}
}

func (f *finder) negated(now *narrowed, depth int) {
	if len(f.args) > 1 && f.args[1].Known() {
		test, glob := f.args[0].Text, f.args[1].Text
		dir, below := strings.CutSuffix(strings.TrimPrefix(glob, "*/"), "/*")
		if test == "-name" {
			now.reach.Exclude = leaveOut(now.reach.Exclude, glob)
		} else if test == "-path" && below && strings.HasPrefix(glob, "*/") && !strings.Contains(dir, "/") {
			now.reach.SkipDirs = leaveOut(now.reach.SkipDirs, dir)
		}
	}
	ignored := *now
	ignored.reach.Exclude, ignored.reach.SkipDirs = nil, nil
	f.primary(&ignored, depth+1)
}

// found is a word for any file that passes the tests.
func (f *finder) found(now narrowed) word.Word {
	found := word.Unknown(word.Any)
	f.Trace.Step(len(f.starts))
	now.reach.Follow, now.reach.Links = f.follow, !now.filesOnly
	for _, start := range f.starts {
		if !start.Known() {
			return word.Unknown(word.Any)
		}
		found.Files = append(found.Files, word.Files{Dir: start.Text, From: f.Dir, Reach: now.reach, Dirs: !now.filesOnly})
	}
	return found
}

func (f *finder) print(now narrowed) {
	found := f.found(now)
	f.printed, f.garbled = append(f.printed, found.Files...), f.garbled || found.Files == nil
}

func (f *finder) action(w word.Word, now narrowed) {
	f.acted = true
	if w.Is("-print") || w.Is("-print0") {
		f.print(now)
		return
	}
	f.garbled = true
	switch w.Text {
	case "-ls":
	case "-printf":
		f.value()
	case "-fprint", "-fprint0", "-fls", "-fprintf":
		f.Path(f.value(), effect.Write, nil)
		if w.Is("-fprintf") {
			f.value()
		}
	case "-delete":
		f.Path(f.found(now), effect.Delete, nil)
	case "-exec", "-ok", "-execdir", "-okdir":
		f.exec(f.found(now), strings.HasSuffix(w.Text, "dir"))
	default:
		f.unclear()
	}
}

func (f *finder) exec(found word.Word, inEachDir bool) {
	var argv []word.Word
	for len(f.args) > 0 {
		w := f.next()
		if w.Is(";") {
			break
		} else if w.Is("+") && len(argv) > 0 && argv[len(argv)-1].Is("{}") {
			found.Split = true
			break
		}
		// An unknown word could be the semicolon, and the words after it more actions.
		argv = append(argv, w)
		if w.MayBeFlag() {
			f.unclear()
		}
	}
	place := f.Inside(f.At)
	if inEachDir {
		place.Dir, found.Files = "", nil
	}
	if len(argv) > 0 {
		f.Run(place, fill(f.Trace, argv, "{}", found))
	}
}
