package state

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/workspace/file"
)

// maxAccepted is how many contents are kept for one name: enough for a
// repository's branches.
const maxAccepted = 200

type acceptance struct {
	Root    string   `json:"root"`
	Name    string   `json:"name"`
	Digests []string `json:"digests"` // oldest first
	Last    string   `json:"last"`
}

func acceptedDir(dirs file.Dirs, root string) string {
	return filepath.Join(dirs.State, "accepted", file.Digest(root))
}

// AcceptedFile is where the contents accepted under a name are stored.
func AcceptedFile(dirs file.Dirs, root, name string) string {
	return filepath.Join(acceptedDir(dirs, root), file.Digest(name)+".json")
}

func acceptances(dirs file.Dirs, root, name string) Versioned[acceptance] {
	return Versioned[acceptance]{Path: AcceptedFile(dirs, root, name), Version: 1, Leaf: (*acceptance).leaf}
}

func (a *acceptance) leaf(path []string, literal jsontext.Token) bool {
	switch strings.Join(path, "/") {
	case "root":
		a.Root = literal.String()
	case "name":
		a.Name = literal.String()
	case "digests/":
		a.Digests = append(a.Digests, literal.String())
	case "last":
		a.Last = literal.String()
	default:
		return false
	}
	return literal.Kind() == '"'
}

// Accepted reports whether the user has accepted exactly text under name in
// root, and returns the text that they accepted last. A store that cannot be
// read has accepted nothing.
func Accepted(dirs file.Dirs, root, name, text string) (accepted bool, last string) {
	a, _ := acceptances(dirs, root, name).Load()
	return slices.Contains(a.Digests, file.Digest(text)), a.Last
}

// Accept remembers that the user has seen and accepted text.
func Accept(dirs file.Dirs, root, name, text string) error {
	digest := file.Digest(text)
	return acceptances(dirs, root, name).Update(func(a *acceptance) error {
		digests := slices.DeleteFunc(a.Digests, func(d string) bool { return d == digest })
		digests = append(digests, digest)
		excess := max(0, len(digests)-maxAccepted)
		*a = acceptance{Root: root, Name: name, Digests: digests[excess:], Last: text}
		return nil
	})
}
