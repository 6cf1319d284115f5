package git

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gatepost/workspace/file"
)

const (
	gitignore     = ".gitignore"
	maxIgnoreFile = 4 << 20
)

// Ignores evaluates .gitignore, and the files that share its syntax, for the
// paths below one directory. It reads each file once, when first needed, so keep
// it no longer than a decision. It is not safe for concurrent use.
type Ignores struct {
	top     string
	names   []string
	gitOnly bool // stands for git itself, not for a tool that also reads its files
	folders map[string]*ignoreFolder
	user    func() Config
}

// ignoreFolder is a directory with the rules that it holds.
type ignoreFolder struct {
	path    string
	parent  *ignoreFolder // nil at the top
	rules   []func() []ignoreRule
	repo    func() *ignoreRepo // nil unless a work tree starts here
	ignored func() bool
}

// ignoreRepo holds what applies to a whole work tree.
type ignoreRepo struct {
	excludes func() []ignoreRule
	folds    func() bool
}

// NewIgnores returns the Ignores for the files called names in top and below. A later
// name outranks an earlier one at any depth. ".gitignore" brings info/exclude
// and the user's excludes file with it, and its rules stop at a nested
// repository.
func NewIgnores(top string, names ...string) *Ignores {
	return &Ignores{
		top: top, names: names, gitOnly: slices.Equal(names, []string{gitignore}),
		folders: map[string]*ignoreFolder{}, user: sync.OnceValue(UserConfig),
	}
}

// Ignored reports whether the rules exclude realPath or a directory above it.
// It does not consult git's index, so a tracked file can be ignored. It is false
// for the top, outside it, and when a file of rules cannot be read.
func (ig *Ignores) Ignored(realPath string, isDir bool) bool {
	if realPath == ig.top || !strings.HasPrefix(realPath, withSeparator(ig.top)) {
		return false
	}
	in := ig.folder(filepath.Dir(realPath))
	r := ig.deciding(in, realPath, isDir)
	return r != nil && !r.negated || in.ignored()
}

// Excepted reports whether a rule that starts with ! brings realPath back.
// ripgrep then searches it even if it is hidden.
func (ig *Ignores) Excepted(realPath string, isDir bool) bool {
	if realPath == ig.top || !strings.HasPrefix(realPath, withSeparator(ig.top)) {
		return false
	}
	r := ig.deciding(ig.folder(filepath.Dir(realPath)), realPath, isDir)
	return r != nil && r.negated
}

func withSeparator(dir string) string {
	if strings.HasSuffix(dir, file.Sep) {
		return dir
	}
	return dir + file.Sep
}

func (ig *Ignores) folder(dir string) *ignoreFolder {
	if f := ig.folders[dir]; f != nil {
		return f
	}
	f := &ignoreFolder{path: dir}
	if len(dir) > len(ig.top) {
		f.parent = ig.folder(filepath.Dir(dir))
	}
	for _, name := range ig.names {
		f.rules = append(f.rules, sync.OnceValue(func() []ignoreRule { return ig.readInTree(filepath.Join(dir, name)) }))
	}
	f.repo = sync.OnceValue(func() *ignoreRepo {
		if _, err := file.Lstat(filepath.Join(dir, ".git")); err != nil {
			return nil
		}
		return ig.newRepo(dir)
	})
	f.ignored = sync.OnceValue(func() bool { return ig.Ignored(dir, true) })
	ig.folders[dir] = f
	return f
}

// deciding returns the rule for path alone, which is an entry of in, or nil.
func (ig *Ignores) deciding(in *ignoreFolder, path string, isDir bool) *ignoreRule {
	folds := func() bool { return ig.gitOnly && in.foldsCase() }
	for i, name := range slices.Backward(ig.names) {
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

func (f *ignoreFolder) foldsCase() bool {
	for ; f != nil; f = f.parent {
		if repo := f.repo(); repo != nil {
			return repo.folds()
		}
	}
	return false
}

func (ig *Ignores) newRepo(top string) *ignoreRepo {
	find := sync.OnceValue(func() *Repo { return Find(top) })
	setting := func(name string) (Setting, bool) {
		if s, ok := find().Config().Get("core", "", name); ok {
			return s, true
		}
		return ig.user().Get("core", "", name)
	}
	valid := func() bool { return find() != nil && find().Top == top && find().Dir != "" }
	return &ignoreRepo{
		folds: sync.OnceValue(func() bool {
			if !valid() {
				return false
			}
			s, _ := setting("ignorecase")
			return s.True() && !s.Conditional
		}),
		excludes: sync.OnceValue(func() []ignoreRule {
			if !valid() {
				return nil
			}
			var global []ignoreRule
			switch s, ok := setting("excludesfile"); {
			case !ok:
				global = ig.read(UserFile("ignore"))
			case s.Conditional || s.Value == "":
			case filepath.IsAbs(s.Path()):
				global = ig.read(s.Path())
			default:
				global = ig.read(filepath.Join(top, s.Value))
			}
			return append(global, ig.read(filepath.Join(find().Common, "info", "exclude"))...)
		}),
	}
}

// readInTree reads a file of the work tree, where git follows no link.
func (ig *Ignores) readInTree(path string) []ignoreRule {
	st, err := file.Lstat(path)
	if file.Missing(err) || st.Mode.IsDir() || ig.gitOnly && st.Mode&fs.ModeSymlink != 0 {
		return nil
	}
	return ig.read(path)
}

// read takes the bytes as git does. Decoding UTF-16 here would call files
// ignored that the real tools go on to read.
func (ig *Ignores) read(path string) []ignoreRule {
	data, _, err := file.ReadBytes(path, maxIgnoreFile)
	if file.Missing(err) {
		return nil
	}
	if err != nil {
		return []ignoreRule{keepAll()}
	}
	var rules []ignoreRule
	for line := range strings.SplitSeq(file.TrimBOM(string(data)), "\n") {
		r, ok := parseIgnoreRule(line)
		if ok && !ig.gitOnly && strings.Contains(line, "{") {
			// Other tools spell out braces, which git takes literally.
			r, ok = keepAll(), r.negated
		}
		if ok {
			rules = append(rules, r)
		}
	}
	return rules
}
