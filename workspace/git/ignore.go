package git

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gatepost/workspace/file"
)

// This file evaluates .gitignore and the files that share its syntax.

const (
	gitignore = ".gitignore"
	maxFile   = 4 << 20
)

// Ignores answers for the paths below one directory. It reads each file once,
// when first needed, so keep it no longer than a decision. It is not safe for
// concurrent use.
type Ignores struct {
	top     string
	names   []string
	gitOnly bool // stands for git itself, not for a tool that also reads its files
	folders map[string]*folder
	user    func() Config
}

// folder is a directory with the rules that it holds.
type folder struct {
	path    string
	parent  *folder // nil at the top
	rules   []func() []rule
	repo    func() *repository // nil unless a work tree starts here
	ignored func() bool
}

// repository holds what applies to a whole work tree.
type repository struct {
	excludes func() []rule
	folds    func() bool
}

// NewIgnores returns a Matcher for the files called names in top and below. A later
// name outranks an earlier one at any depth. ".gitignore" brings info/exclude
// and the user's excludes file with it, and its rules stop at a nested
// repository.
func NewIgnores(top string, names ...string) *Ignores {
	return &Ignores{
		top: top, names: names, gitOnly: slices.Equal(names, []string{gitignore}),
		folders: map[string]*folder{}, user: sync.OnceValue(UserConfig),
	}
}

// Ignored reports whether the rules exclude realPath or a directory above it.
// It does not consult git's index, so a tracked file can be ignored. It is false
// for the top, outside it, and when a file of rules cannot be read.
func (m *Ignores) Ignored(realPath string, isDir bool) bool {
	if realPath == m.top || !strings.HasPrefix(realPath, withSeparator(m.top)) {
		return false
	}
	in := m.folder(filepath.Dir(realPath))
	r := m.deciding(in, realPath, isDir)
	return r != nil && !r.negated || in.ignored()
}

// Excepted reports whether a rule that starts with ! brings realPath back.
// ripgrep then searches it even if it is hidden.
func (m *Ignores) Excepted(realPath string, isDir bool) bool {
	if realPath == m.top || !strings.HasPrefix(realPath, withSeparator(m.top)) {
		return false
	}
	r := m.deciding(m.folder(filepath.Dir(realPath)), realPath, isDir)
	return r != nil && r.negated
}

func withSeparator(dir string) string {
	if strings.HasSuffix(dir, string(filepath.Separator)) {
		return dir
	}
	return dir + string(filepath.Separator)
}

func (m *Ignores) folder(dir string) *folder {
	if f := m.folders[dir]; f != nil {
		return f
	}
	f := &folder{path: dir}
	if len(dir) > len(m.top) {
		f.parent = m.folder(filepath.Dir(dir))
	}
	for _, name := range m.names {
		f.rules = append(f.rules, sync.OnceValue(func() []rule { return m.readInTree(filepath.Join(dir, name)) }))
	}
	f.repo = sync.OnceValue(func() *repository {
		if _, err := file.Lstat(filepath.Join(dir, ".git")); err != nil {
			return nil
		}
		return m.repository(dir)
	})
	f.ignored = sync.OnceValue(func() bool { return m.Ignored(dir, true) })
	m.folders[dir] = f
	return f
}

// deciding returns the rule for path alone, which is an entry of in, or nil.
func (m *Ignores) deciding(in *folder, path string, isDir bool) *rule {
	folds := func() bool { return m.gitOnly && in.foldsCase() }
	for i, name := range slices.Backward(m.names) {
		for f := in; f != nil; f = f.parent {
			rel := filepath.ToSlash(path[len(withSeparator(f.path)):])
			if r := lastMatch(f.rules[i](), rel, isDir, folds); r != nil {
				return r
			}
			if name == gitignore && f.repo() != nil {
				if r := lastMatch(f.repo().excludes(), rel, isDir, folds); r != nil {
					return r
				}
				break
			}
		}
	}
	return nil
}

func (f *folder) foldsCase() bool {
	for ; f != nil; f = f.parent {
		if repo := f.repo(); repo != nil {
			return repo.folds()
		}
	}
	return false
}

func (m *Ignores) repository(top string) *repository {
	find := sync.OnceValue(func() *Repo { return Find(top) })
	setting := func(name string) (Setting, bool) {
		if s, ok := find().Config().Get("core", "", name); ok {
			return s, true
		}
		return m.user().Get("core", "", name)
	}
	valid := func() bool { return find() != nil && find().Top == top && find().Dir != "" }
	return &repository{
		folds: sync.OnceValue(func() bool {
			if !valid() {
				return false
			}
			s, _ := setting("ignorecase")
			return s.True() && !s.Conditional
		}),
		excludes: sync.OnceValue(func() []rule {
			if !valid() {
				return nil
			}
			var global []rule
			switch s, ok := setting("excludesfile"); {
			case !ok:
				global = m.read(UserFile("ignore"))
			case s.Conditional || s.Value == "":
			case filepath.IsAbs(s.Path()):
				global = m.read(s.Path())
			default:
				global = m.read(filepath.Join(top, s.Value))
			}
			return append(global, m.read(filepath.Join(find().Common, "info", "exclude"))...)
		}),
	}
}

// readInTree reads a file of the work tree, where git follows no link.
func (m *Ignores) readInTree(path string) []rule {
	st, err := file.Lstat(path)
	if file.Missing(err) || st.Mode.IsDir() || m.gitOnly && st.Mode&fs.ModeSymlink != 0 {
		return nil
	}
	return m.read(path)
}

// read takes the bytes as git does. Decoding UTF-16 here would call files
// ignored that the real tools go on to read.
func (m *Ignores) read(path string) []rule {
	data, _, err := file.ReadBytes(path, maxFile)
	if file.Missing(err) {
		return nil
	} else if err != nil {
		return []rule{keepAll()}
	}
	var rules []rule
	for line := range strings.SplitSeq(strings.TrimPrefix(string(data), "\ufeff"), "\n") {
		r, ok := parseRule(line)
		if ok && !m.gitOnly && strings.Contains(line, "{") {
			// Other tools spell out braces, which git takes literally.
			r, ok = keepAll(), r.negated
		}
		if ok {
			rules = append(rules, r)
		}
	}
	return rules
}
