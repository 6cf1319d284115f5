package instructions

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

// loader gathers sources, each once, within the limits.
type loader struct {
	*Scope
	set Set
	// known, when set, returns the version of a source that the reader already
	// has. Such a source is still followed, but is not added and costs nothing.
	known func(path string) string
	// noProject skips all that the project controls.
	noProject  bool
	noIncludes bool

	versions map[string]string // of every source read, by Source.Path
	stamps   map[string]stamp  // of every path tried, taken before reading it
	open     []string          // the files whose includes are being followed
	spent    int               // characters kept
	leftOut  []string
}

func newLoader(scope *Scope) *loader {
	return &loader{Scope: scope, noProject: scope.NoProject, versions: map[string]string{}, stamps: map[string]stamp{}}
}

// request is a file to load, and why.
type request struct {
	path   string
	origin Origin
	// fence is the folder that a project's file must stay in; empty for the user's own.
	fence string
	// at is where to report a failure.
	at settings.Problem
}

func (l *loader) problem(at settings.Problem, format string, args ...any) {
	at.Message, at.Warning = fmt.Sprintf(format, args...), true
	l.set.Problems = append(l.set.Problems, at)
}

func (l *loader) note(at settings.Problem, message string) {
	at.Message, at.Warning = message, true
	l.set.Notes = append(l.set.Notes, at)
}

func start(path string) settings.Problem { return settings.Problem{File: path, Line: 1, Column: 1} }

func (l *loader) global() { l.first(l.Dirs.Config, globalNames(), Global, "") }

// directory loads a folder's file. Claude Code's second place for one counts
// beside it, unless an AGENTS file wins.
func (l *loader) directory(at link) {
	winner := l.first(at.dir, l.names(), Directory, at.fence)
	if at.dir == l.Dirs.Home {
		return // whose .claude holds the user's settings for one agent
	}
	l.set.Watch = append(l.set.Watch, filepath.Join(at.dir, claudeFile))
	for _, path := range l.present(at.dir, []string{claudeFile}) {
		if slices.Contains(globalNames(), filepath.Base(winner)) {
			l.overridden(path, winner)
		} else {
			l.file(request{path, Directory, at.fence, start(path)})
		}
	}
	for _, path := range l.present(at.dir, []string{"CLAUDE.local.md", ".claude/rules"}) {
		if real, _ := file.Real(path); l.versions[real] == "" {
			l.note(start(path), "not read: only Claude Code loads it, unless the instructions setting names it")
		}
	}
}

// first loads the first of names that dir holds and that can be read, and returns its path.
func (l *loader) first(dir string, names []string, origin Origin, fence string) (winner string) {
	for _, name := range names {
		l.set.Watch = append(l.set.Watch, filepath.Join(dir, name))
	}
	for _, path := range l.present(dir, names) {
		if winner == "" {
			if l.file(request{path, origin, fence, start(path)}) {
				winner = path
			}
			continue
		}
		l.overridden(path, winner)
	}
	return winner
}

func (l *loader) overridden(path, winner string) {
	l.stamp(path)
	if real, _ := file.Real(path); l.versions[real] == "" {
		l.note(start(path), "not read: "+filepath.Base(winner)+" overrides it")
	}
}

// file loads one file and what it includes. It reports whether the file is
// accounted for: loaded now or earlier, or left out by a limit.
func (l *loader) file(r request) bool {
	l.stamps[r.path] = stampOf(r.path)
	real, err := l.admit(&r)
	if r.fence != "" && l.noProject {
		return true
	} else if err == nil {
		l.set.Watch = append(l.set.Watch, r.path, real)
	}
	switch {
	case err != nil:
	case slices.Contains(l.open, real):
		err = errors.New("it includes itself")
	case l.versions[real] != "" || slices.Contains(l.leftOut, real):
		return true
	case l.full(real, r.at):
		return true
	default:
		err = l.read(r, real)
	}
	if err != nil {
		l.problem(r.at, "%s is not loaded: %v", l.short(r.path), err)
	}
	return err == nil
}

// admit resolves a request's path and checks that it may be read. A file in
// the workspace is the project's, whoever names it, so admit may set the fence.
func (l *loader) admit(r *request) (real string, err error) {
	real, err = file.Real(r.path)
	if err != nil {
		return "", reason(err)
	}
	if r.fence == "" && r.origin != Global && !file.Within(l.Top, l.Dirs.Home) && (file.Within(l.Top, real) || file.Within(l.Top, r.path)) {
		r.fence = l.Top
	}
	switch {
	case r.fence != "" && !file.Within(r.fence, real):
		return "", errors.New("it is outside the project")
	case strings.Contains(strings.ToLower(filepath.ToSlash(real)), "/.git/"):
		return "", errors.New("it is one of git's own files")
	case l.Secret(real) || real != r.path && l.Secret(r.path):
		return "", errors.New("it is a secret or denied file")
	}
	return real, nil
}

func (l *loader) read(r request, real string) error {
	text, unsaved := l.Buffers[real]
	if !unsaved {
		var err error
		text, err = file.ReadText(real, maxFileBytes)
		if err != nil {
			return reason(err)
		}
	}
	text = file.UnixLines(text)
	source := Source{Path: real, Origin: r.origin, Project: r.fence != ""}
	if r.origin == Include {
		source.IncludedBy = r.at.File
	}
	l.add(source, text, start(real))
	if l.noIncludes {
		return nil
	}

	l.open = append(l.open, real)
	defer func() { l.open = l.open[:len(l.open)-1] }()
	followed := 0
	for _, inc := range includes(text) {
		at := settings.Problem{File: real, Line: inc.line, Column: inc.column}
		path := l.Dirs.Expand(inc.path)
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(real), path)
		}
		path = filepath.Clean(path)
		if inc.inline && !l.namesFile(inc, path, at) {
			continue
		}
		followed++
		switch {
		case followed > maxFiles:
			l.problem(at, "this and later includes are not loaded: the limit is %d files", maxFiles)
			return nil
		case inc.bare && l.stamp(path) == missing: // a mention of someone, or a decorator
		case len(l.open) > maxDepth:
			l.leftOut = append(l.leftOut, path)
			l.problem(at, "%s is not loaded: includes nest %d deep at most", l.short(path), maxDepth)
		default:
			l.file(request{path, Include, r.fence, at})
		}
	}
	return nil
}

// namesFile reports whether an inline include leads to a file. Most lead
// nowhere, since they mention a person or a package.
func (l *loader) namesFile(inc include, path string, at settings.Problem) bool {
	_, unsaved := l.Buffers[path]
	info, err := os.Stat(path)
	switch {
	case unsaved || err == nil && !info.IsDir():
		return true
	case len(l.set.Notes) >= maxFiles:
	case err == nil:
		l.note(at, l.short(path)+" is not loaded: it is a folder")
	case looksLikeFile(inc.path):
		l.stamp(path)
		if file.Within(l.Top, path) {
			l.set.Watch = append(l.set.Watch, path)
		}
		l.note(at, l.short(path)+" is not loaded: "+reason(err).Error())
	}
	return false
}

// stamp records and returns the state of path.
func (l *loader) stamp(path string) stamp {
	l.stamps[path] = stampOf(path)
	return l.stamps[path]
}

// full reports, and records, that the limits leave no room for path.
func (l *loader) full(path string, at settings.Problem) bool {
	switch {
	case len(l.versions) >= maxFiles:
		l.problem(at, "%s is not loaded: the limit is %d files", l.short(path), maxFiles)
	case l.spent >= maxTotalChars:
		l.problem(at, "%s is not loaded: the limit is %s characters in all", l.short(path), count(maxTotalChars))
	default:
		return false
	}
	l.leftOut = append(l.leftOut, path)
	return true
}

// add keeps as much of text as the limits allow.
func (l *loader) add(s Source, text string, at settings.Problem) {
	text = strings.TrimRight(strings.ToValidUTF8(text, "\uFFFD"), " \t\n")
	s.Version = digest(text)
	l.versions[s.Path] = s.Version
	if l.known != nil {
		had := l.known(s.Path)
		if had == s.Version {
			return
		}
		s.edited = had != ""
	}
	room, limit := maxFileChars, count(maxFileChars)+" characters a file"
	if left := maxTotalChars - l.spent; left < room {
		room, limit = left, count(maxTotalChars)+" characters in all"
	}
	s.text = head(text, room)
	s.Characters = utf8.RuneCountInString(s.text)
	s.Cut = utf8.RuneCountInString(text[len(s.text):])
	if s.Cut > 0 {
		if at.File == s.Path {
			at.Line += strings.Count(s.text, "\n")
		}
		l.problem(at, "the last %s characters of %s are cut: the limit is %s", count(s.Cut), l.short(s.Path), limit)
	}
	if s.edited && text == "" {
		s.text = "(now empty)"
	}
	l.spent += s.Characters
	l.set.Sources = append(l.set.Sources, s)
}

func (l *loader) finish() *Set {
	l.set.Text = render(l.set.Sources, l.leftOut)
	slices.Sort(l.set.Watch)
	l.set.Watch = slices.Compact(l.set.Watch)
	slices.Sort(l.set.WatchDirs)
	l.set.WatchDirs = slices.Compact(l.set.WatchDirs)
	return &l.set
}

// short names a path for a message.
func (l *loader) short(path string) string {
	if rest, ok := strings.CutPrefix(path, l.Top+string(filepath.Separator)); ok {
		return oneLine(rest)
	}
	return oneLine(path)
}

// reason drops the path from an error, since the message already names it.
func reason(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("there is no such file")
	} else if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
