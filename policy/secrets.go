package policy

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"gatepost/policy/catalog"
	"gatepost/policy/places"
	"gatepost/policy/rules"
	"gatepost/workspace"
	"gatepost/workspace/index"
	"gatepost/workspace/paths"
)

// secret reports whether either form of a path holds credentials.
func (b *book) secret(path *rules.Path) bool {
	secrecy := places.Secret(b.name(path.Real))
	if path.Logical != path.Real {
		if rel, ok := paths.Rel(path.Alias, path.Logical); ok {
			secrecy = max(secrecy, places.Secret(places.Normal(rel)))
		} else {
			secrecy = max(secrecy, places.Secret(b.name(path.Logical)))
		}
	}
	if secrecy == places.SecretIfFile {
		info, err := os.Stat(path.Real)
		if err == nil && !info.IsDir() && info.Mode()&0o111 == 0 || err != nil && strings.EqualFold(filepath.Base(path.Real), "credentials") {
			return true
		}
	}
	return secrecy == places.IsSecret || len(b.secrets) > 0 && b.secrets.Match(path, true)
}

// Secret reports whether a real path holds credentials.
func (e *Engine) Secret(view *workspace.View, real string) bool {
	b := e.bookOf(view.Of(real))
	return b.secret(&rules.Path{Logical: real, Real: real, Top: b.top})
}

// SecretFiles lists the credential files of the view's root, and those in the
// home directory that hold tokens as text.
func (e *Engine) SecretFiles(view *workspace.View) []string {
	return e.secretFiles(view, (*index.Index).Marked)
}

// KnownSecretFiles is SecretFiles for what an agent itself wrote, which can hold
// only what it was shown. In a large root it takes the files below the top
// from the last call of SecretFiles.
func (e *Engine) KnownSecretFiles(view *workspace.View) []string {
	return e.secretFiles(view, (*index.Index).Remembered)
}

func (e *Engine) secretFiles(view *workspace.View, list func(*index.Index, func(string) bool, time.Time) []string) (files []string) {
	for name := range strings.FieldsSeq(places.TokenFiles) {
		files = append(files, view.Dirs.Home+paths.Sep+name)
	}
	if len(view.Roots) == 0 {
		return files
	}
	b := e.bookOf(view)
	skip := func(dir string) bool { return catalog.Listed(".git node_modules site-packages", filepath.Base(dir)) }
	for _, file := range list(b.finder().Index, skip, time.Now().Add(time.Second)) {
		if b.secret(&rules.Path{Logical: file, Real: file, Top: b.top}) {
			files = append(files, file)
		}
	}
	return files
}

// Protected lists, for a sandbox, the paths that must stay as they are and the
// home's credentials, which must not be seen. None of them needs to exist.
func (e *Engine) Protected(view *workspace.View) (readOnly, hidden []string) {
	for _, root := range view.Roots {
		for name := range strings.FieldsSeq(places.ReadOnlyInSandbox) {
			readOnly = append(readOnly, filepath.Join(root, name))
		}
	}
	for name := range strings.FieldsSeq(places.Stores + " " + places.Logins + " .env Library/Keychains") {
		hidden = append(hidden, filepath.Join(view.Dirs.Home, name))
	}
	return readOnly, hidden
}
