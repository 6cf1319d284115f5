package effect

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"gatepost/workspace/file"
	"gatepost/workspace/git"
)

// maxSteps bounds the work on one call. A command of the largest size, made of
// the shortest commands, fits.
const maxSteps = 400_000

// changeSteps is what judging one change to a file costs, beside a plain step.
const changeSteps = 32

// Limit is the panic that ends the analysis of a call that is past a limit.
// Its text names the limit.
type Limit string

// Trace collects the parts of one call, and remembers the files and links that
// earlier parts create, since they count in the later ones.
type Trace struct {
	Parts    []Part
	Deadline time.Time
	Memo     Memo
	// Scratch reports whether a real path is in scratch space.
	Scratch func(real string) bool

	steps   int
	repoDir string
	repo    *git.Repo
	changed map[string]change
	// rerouted is set once a link, copy or move can change where a path leads.
	rerouted bool
	// children lists the changed names in each real directory.
	children map[string][]string
	// order lists the keys of changed, and cleared how many of them each question of WroteName has passed over.
	order   []string
	cleared map[string]int
}

// change is what the call has done to one real path so far.
type change struct {
	link    string // it is now a link to this target
	source  string // it is now a copy of this real path
	fresh   bool   // it is scratch that did not exist before
	removed bool
}

// Step spends n of the step budget.
func (t *Trace) Step(n int) {
	before := t.steps
	t.steps += n
	if t.steps > maxSteps {
		panic(Limit("analysing it takes more than the budget of 400,000 steps"))
	}
	if before>>8 != t.steps>>8 && time.Now().After(t.Deadline) {
		panic(Limit("analysing it takes more than 2 seconds"))
	}
}

// Begin adds a part and returns its position, counted from 1.
func (t *Trace) Begin(p Part) int {
	t.Step(1)
	if n := len(t.Parts); n < cap(t.Parts) {
		p.Effects = t.Parts[:n+1][n].Effects[:0] // left by an earlier call, or nil
	}
	t.Parts = append(t.Parts, p)
	return len(t.Parts)
}

// Part returns the part at a position. The pointer lasts until the next Begin.
func (t *Trace) Part(at int) *Part { return &t.Parts[at-1] }

// Add gives a part an effect that needs no path resolved.
func (t *Trace) Add(at int, e Effect) {
	p := t.Part(at)
	if p.Effects == nil {
		p.Effects = make([]Effect, 0, 2)
	}
	p.Effects = append(p.Effects, e)
}

// Note gives a part a finding that no allow rule for the command covers.
func (t *Trace) Note(at int, kind Kind, blind Blind, why string) {
	t.Add(at, Effect{Kind: kind, Blind: blind, Why: why})
}

// Touch gives a part an effect on e.Path, which is absolute but need not be
// clean, and returns the real path. That is empty if there is none.
func (t *Trace) Touch(at int, e Effect) string { return t.touch(at, e, e.Path, "") }

// TouchLink is Touch for an operation on a link itself rather than its target.
func (t *Trace) TouchLink(at int, e Effect) string {
	dir, name := filepath.Split(e.Path)
	if name == "" || name == "." || name == ".." {
		return t.Touch(at, e)
	}
	return t.touch(at, e, dir, name)
}

func (t *Trace) touch(at int, e Effect, resolve, name string) string {
	t.Step(1)
	e.Path = file.Clean(e.Path)
	if e.Op != Delete && IsStream(e.Path) && !strings.Contains(resolve, "..") {
		return ""
	}
	real, err := t.Memo.Real(resolve)
	if err != nil {
		t.unresolved(at, err)
		return ""
	}
	if strings.HasPrefix(e.Path, "/proc/") && !strings.HasPrefix(real, "/proc/") {
		t.Note(at, UnclearTarget, BlindPath, e.Path+" depends on the process that opens it.")
	}
	e.Real = file.Join(real, name)
	t.record(at, e)
	// An earlier part may or may not have run, so both outcomes count.
	if t.rerouted {
		if after, err := file.RealWith(resolve, t.readlink); err != nil {
			t.unresolved(at, err)
		} else if after != real {
			e.Real = file.Join(after, name)
			t.record(at, e)
		}
		if source := t.origin(e.Real); e.Reach != nil && e.Op == Read && source != e.Real {
			t.Add(at, Effect{Op: Read, Path: source, Real: source, Reach: e.Reach})
		}
	}
	return e.Real
}

func (t *Trace) unresolved(at int, err error) {
	t.Add(at, Effect{Kind: UnclearTarget, Blind: BlindPath, Unread: true, Why: "A path cannot be resolved: " + err.Error() + "."})
}

func (t *Trace) record(at int, e Effect) {
	if e.Op == Write || e.Op == Delete {
		t.Step(changeSteps)
	}
	switch e.Op {
	case Write:
		c, seen := t.changed[e.Real]
		if !seen && t.Scratch(e.Real) {
			_, err := os.Lstat(e.Real)
			c.fresh = os.IsNotExist(err)
			// The folders that it needs are new too.
			if dir := filepath.Dir(e.Real); c.fresh && !t.Fresh(dir) {
				if exists, _ := t.Memo.Stat(dir); !exists {
					t.record(at, Effect{Op: Write, Path: dir, Real: dir, Append: true})
				}
			}
		}
		e.New = c.fresh
		t.set(e.Real, c)
	case Delete:
		e.New = t.Fresh(e.Real)
		c := t.changed[e.Real]
		c.removed = true
		t.set(e.Real, c)
	case Read:
		if e.Reach != nil && e.Reach.Follow && t.rerouted {
			t.Note(at, UnclearTarget, BlindRead, "It follows links that this command itself makes or moves.")
		}
	default:
	}
	t.Add(at, e)
}

func (t *Trace) set(real string, c change) {
	if t.changed == nil {
		t.changed, t.children = map[string]change{}, map[string][]string{}
	}
	_, seen := t.changed[real]
	t.changed[real] = c
	if !seen {
		t.order = append(t.order, real)
	}
	// Each new name is also noted in its parents, which the call may be creating.
	for path := real; !seen; {
		dir := filepath.Dir(path)
		if dir == path {
			break
		}
		_, seen = t.children[dir]
		t.children[dir] = append(t.children[dir], filepath.Base(path))
		path = dir
	}
}

// Link records that the call makes real a link to target.
func (t *Trace) Link(real, target string) {
	c := t.changed[real]
	c.link, t.rerouted = target, true
	t.set(real, c)
}

// Copy records that the call copies or moves source, links included, to real.
func (t *Trace) Copy(real, source string) {
	c := t.changed[real]
	c.source, t.rerouted = t.origin(source), true
	if target, ok := t.readlink(source); ok {
		c.link = target
	}
	t.set(real, c)
}

// origin returns where the content of a real path comes from.
func (t *Trace) origin(real string) string {
	for dir := real; ; dir = filepath.Dir(dir) {
		if source := t.changed[dir].source; source != "" {
			return source + real[len(dir):]
		} else if dir == filepath.Dir(dir) {
			return real
		}
	}
}

func (t *Trace) readlink(real string) (string, bool) {
	t.Step(1)
	source := t.origin(real)
	for _, path := range [...]string{real, source} {
		if link := t.changed[path].link; link != "" {
			return link, true
		}
	}
	if target, ok := file.Readlink(source); ok || source == real {
		return target, ok
	}
	return file.Readlink(real)
}

// Real resolves a path as later parts will see it. It is empty if that fails.
func (t *Trace) Real(path string) string {
	t.Step(1)
	if t.rerouted {
		real, _ := file.RealWith(path, t.readlink)
		return real
	}
	real, _ := t.Memo.Real(path)
	return real
}

func (t *Trace) anyAbove(real string, test func(change) bool) bool {
	for ; t.changed != nil; real = filepath.Dir(real) {
		if c, ok := t.changed[real]; ok && test(c) {
			return true
		} else if real == filepath.Dir(real) {
			break
		}
	}
	return false
}

// Repo returns the repository that git would use in a real directory, or nil.
func (t *Trace) Repo(realDir string) *git.Repo {
	if realDir != t.repoDir {
		t.Step(4)
		t.repoDir, t.repo = realDir, t.Memo.Repo(realDir)
	}
	return t.repo
}

// Rerouted reports whether the call has made or moved anything that can change where a path leads.
func (t *Trace) Rerouted() bool { return t.rerouted }

// Dirty reports whether the call has changed any file so far.
func (t *Trace) Dirty() bool { return t.changed != nil }

// Written reports whether an earlier part writes or replaces the real path.
func (t *Trace) Written(real string) bool {
	_, ok := t.changed[real]
	return ok || t.anyAbove(real, func(c change) bool { return c.source != "" || c.link != "" })
}

// Fresh reports whether the real path is scratch that an earlier part made.
func (t *Trace) Fresh(real string) bool {
	return t.anyAbove(real, func(c change) bool { return c.fresh })
}

// Removed reports whether an earlier part deletes the real path or a parent.
func (t *Trace) Removed(real string) bool {
	return t.anyAbove(real, func(c change) bool { return c.removed })
}

// WroteName reports whether an earlier part changes a file whose name passes a test.
// Each test has a question of its own, by which the names that failed it are remembered.
func (t *Trace) WroteName(question string, test func(name string) bool) bool {
	if t.cleared == nil {
		t.cleared = map[string]int{}
	}
	for ; t.cleared[question] < len(t.order); t.cleared[question]++ {
		if test(filepath.Base(t.order[t.cleared[question]])) {
			return true
		}
	}
	return false
}

// Names lists a directory as later parts may find it, in no order.
func (t *Trace) Names(dir string) []string {
	var names []string
	dirs := []string{dir}
	if t.Dirty() {
		dirs[0] = t.Real(dir)
		if source := t.origin(dirs[0]); source != dirs[0] {
			dirs = append(dirs, source)
		}
	}
	for _, dir := range dirs {
		names = append(names, Recall(t.Memo, "names", dir, func() []string { return list(dir) })...)
		names = append(names, t.children[dir]...)
	}
	t.Step(1 + len(names)/8)
	return names
}

func list(dir string) []string {
	// With the trailing dot a FIFO fails to open instead of blocking.
	f, err := os.Open(dir + file.Sep + ".")
	if err != nil {
		return nil
	}
	defer f.Close()
	names, _ := f.Readdirnames(maxSteps * 8)
	return names
}

// Stat describes what later parts will find at a path: whether anything is
// there, and whether it is a directory on disk.
func (t *Trace) Stat(path string) (exists, isDir bool) {
	t.Step(1)
	made := false
	if t.Dirty() {
		real := t.Real(path)
		c, ok := t.changed[real]
		made = ok && !c.removed || len(t.children[real]) > 0
		if _, err := os.Lstat(real); err != nil {
			path = t.origin(real)
		}
	}
	exists, isDir = t.Memo.Stat(path)
	return exists || made, isDir
}

// IsStream reports whether a clean path is one that reading and writing have no effect on.
func IsStream(path string) bool {
	name, ok := strings.CutPrefix(path, "/dev/")
	if !ok {
		return false
	}
	switch name {
	case "null", "zero", "stdin", "stdout", "stderr", "random", "urandom", "fd/0", "fd/1", "fd/2", "fd/63":
		return true
	}
	return false
}
