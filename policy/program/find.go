package program

import (
	"slices"
	"strconv"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/word"
)

// The words of find's expressions that only test or tune, by how many values they take.
const (
	findPlain = "-a -and -true -false -empty -readable -writable -executable -nouser -nogroup -depth -d -xdev -mount " +
		"-daystart -noleaf -ignore_readdir_race -warn -nowarn -prune -quit -acl -xattr -sparse"
	findValued = "-lname -ilname -ipath -wholename -iwholename -regex -iregex -regextype -xtype -size -perm -links -inum " +
		"-user -uid -group -gid -fstype -mtime -mmin -atime -amin -ctime -cmin -Btime -Bmin -used -mindepth -newermt -newerct -newerat -newerBt " +
		"-flags -xattrname"
)

// findReader reads the expression of a find command.
type findReader struct {
	*Step
	args        []word.Word
	starts      []word.Word
	follow      bool
	prunes      bool // whether -prune has any effect
	acted       bool // whether an action replaces the implied -print
	printed     []word.Files
	printsOther bool // whether it prints anything but names
}

// findFilter is what the tests read so far say of a file that passes them.
type findFilter struct {
	reach     effect.Reach
	filesOnly bool
}

func (s *Step) find() {
	s.Does(effect.Reads, "")
	s.Part().General = true
	s.Prints(s.argv...)
	f := findReader{Step: s, args: s.argv[1:]}
	for len(f.args) > 0 && catalog.Listed("-H -L -P -E -X -s -x -O1 -O2 -O3", f.args[0].Text) {
		if f.next().Is("-L") {
			f.follow = true
		}
	}
	f.follow = f.follow || word.Contains(f.args, "-follow")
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
	branches := f.expression(findFilter{}, 0)
	if len(f.args) > 0 {
		f.unclear()
	}
	if !f.acted {
		for _, branch := range branches {
			f.print(branch)
		}
	}
	if !f.printsOther && f.printed != nil {
		s.out.Files = f.printed
	}
}

func (f *findReader) next() (w word.Word) {
	if len(f.args) > 0 {
		w, f.args = f.args[0], f.args[1:]
	}
	return w
}

// value takes the value of a test. One that may be none or several hides what follows.
func (f *findReader) value() word.Word {
	w := f.next()
	if w.Split {
		f.unclear()
	}
	return w
}

func (f *findReader) unclear() {
	f.Note(effect.ShellExpansion, effect.BlindAll, "The expression given to `find` cannot be followed.")
	f.printsOther = true
}

// expression reads up to a closing parenthesis, and returns what each branch of -o says.
func (f *findReader) expression(outer findFilter, depth int) (branches []findFilter) {
	filter, atStart := outer, true
	for len(f.args) > 0 && !f.args[0].Is(")") {
		if dir := f.pruned(); atStart && dir != "" && depth == 0 {
			outer.reach.SkipDirs = leaveOut(outer.reach.SkipDirs, dir)
		}
		atStart = f.args[0].Is("-o")
		f.Trace.Step(1)
		if catalog.Listed("-o -or ,", f.args[0].Text) {
			f.next()
			branches = append(branches, filter)
			filter = outer
		} else {
			f.primary(&filter, depth)
		}
	}
	return append(branches, filter)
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
func (f *findReader) pruned() string {
	if len(f.args) < 4 || !f.args[1].Known() || !f.args[2].Is("-prune") || !f.args[3].Is("-o") || !f.prunes {
		return ""
	}
	name, anywhere := strings.CutPrefix(f.args[1].Text, "*/")
	if f.args[0].Is("-name") || f.args[0].Is("-path") && anywhere && !strings.Contains(name, "/") {
		return name
	}
	return ""
}

// primary reads one test or action, and narrows the filter by it.
func (f *findReader) primary(filter *findFilter, depth int) {
	switch w := f.next(); {
	case depth > 64:
		f.args = nil
		f.unclear()
	case w.Is("("):
		branches := f.expression(*filter, depth+1)
		f.next()
		var names []string
		for _, branch := range branches {
			names = append(names, branch.reach.Include...)
			if branch.reach.Include == nil {
				return
			}
		}
		filter.reach.Include = names
	case w.Is("!") || w.Is("-not"):
		f.negated(filter, depth)
	case w.Is("-name") || w.Is("-iname"):
		if name := f.value(); name.Known() {
			filter.reach.Include = []string{name.Text}
		}
	case w.Is("-type"):
		filter.filesOnly = f.value().Is("f")
	case w.Is("-maxdepth"):
		if n := f.value().Text; len(n) == 1 && n[0] > '0' && n[0] <= '9' && !word.Contains(f.args, "-maxdepth") {
			filter.reach.Depth = int(n[0] - '0')
		}
	case w.Is("-depth") && len(f.args) > 0 && isFindNumber(f.args[0]): // BSD's test of the level
		f.next()
	case w.Is("-path") || catalog.Listed(findValued, w.Text):
		f.value()
	case catalog.Listed("-newer -anewer -cnewer -mnewer -Bnewer -samefile", w.Text):
		f.Path(f.value(), effect.List, nil)
	case catalog.Listed(findPlain, w.Text) || w.Is("-follow"):
	default:
		f.action(w, *filter)
	}
}

// isFindNumber reports a word such as 1, +1 or -1.
func isFindNumber(w word.Word) bool {
	_, err := strconv.Atoi(w.Text)
	return err == nil && w.Known()
}

// negated reads the test after a !. Only a name or a folder that it leaves out narrows the filter.
func (f *findReader) negated(filter *findFilter, depth int) {
	if len(f.args) > 1 && f.args[1].Known() {
		test, glob := f.args[0].Text, f.args[1].Text
		dir, below := strings.CutSuffix(strings.TrimPrefix(glob, "*/"), "/*")
		if test == "-name" {
			filter.reach.Exclude = leaveOut(filter.reach.Exclude, glob)
		} else if test == "-path" && below && strings.HasPrefix(glob, "*/") && !strings.Contains(dir, "/") {
			filter.reach.SkipDirs = leaveOut(filter.reach.SkipDirs, dir)
		}
	}
	ignored := *filter
	ignored.reach.Exclude, ignored.reach.SkipDirs = nil, nil
	f.primary(&ignored, depth+1)
}

// found is a word for any file that passes the tests.
func (f *findReader) found(filter findFilter) word.Word {
	found := word.Unknown(word.Any)
	f.Trace.Step(len(f.starts))
	filter.reach.Follow, filter.reach.Links = f.follow, !filter.filesOnly
	for _, start := range f.starts {
		if !start.Known() {
			return word.Unknown(word.Any)
		}
		found.Files = append(found.Files, word.Files{Dir: start.Text, From: f.Dir, Reach: filter.reach, Dirs: !filter.filesOnly})
	}
	return found
}

func (f *findReader) print(filter findFilter) {
	found := f.found(filter)
	f.printed = append(f.printed, found.Files...)
	if found.Files == nil {
		f.printsOther = true
	}
}

func (f *findReader) action(w word.Word, filter findFilter) {
	f.acted = true
	if w.Is("-print") || w.Is("-print0") {
		f.print(filter)
		return
	}
	f.printsOther = true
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
		f.Path(f.found(filter), effect.Delete, nil)
	case "-exec", "-ok", "-execdir", "-okdir":
		f.exec(f.found(filter), strings.HasSuffix(w.Text, "dir"))
	default:
		f.unclear()
	}
}

// exec reads the command of -exec and its kin, and runs it on the files that are found.
func (f *findReader) exec(found word.Word, inEachDir bool) {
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
		f.Run(place, fillPlaceholder(f.Trace, argv, "{}", found))
	}
}
