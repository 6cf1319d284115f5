package state

import (
	"errors"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/workspace/file"
)

// TrustRecord is what has been said of one root. A nil field was never answered.
type TrustRecord struct {
	User   *bool `json:"user,omitzero"`   // at Gatepost's own prompt or command line
	Editor *bool `json:"editor,omitzero"` // at the editor's trust prompt
}

// Trusted reports the record's verdict. An editor's "untrusted" always wins.
func (r TrustRecord) Trusted() bool {
	if r.Editor != nil {
		return *r.Editor
	}
	return r.User != nil && *r.User
}

// TrustRecords maps canonical roots to their records.
type TrustRecords map[string]TrustRecord

type storedTrust struct {
	Roots TrustRecords `json:"roots"`
	// AsStored is set, where a folder has several spellings, once each root has the disk's own.
	AsStored bool `json:"asStored,omitzero"`
}

// TrustFile is where trust is stored.
func TrustFile(dirs file.Dirs) string { return filepath.Join(dirs.State, "trust.json") }

func trustStore(dirs file.Dirs) Versioned[storedTrust] {
	return Versioned[storedTrust]{Path: TrustFile(dirs), Version: 1, Leaf: (*storedTrust).leaf}
}

func (c *storedTrust) leaf(path []string, literal jsontext.Token) bool {
	if len(path) == 1 && path[0] == "asStored" && literal.Kind() == 't' {
		c.AsStored = true
		return true
	}
	if len(path) != 3 || path[0] != "roots" || literal.Kind() != 't' && literal.Kind() != 'f' {
		return false
	}
	if c.Roots == nil {
		c.Roots = TrustRecords{}
	}
	record := c.Roots[path[1]]
	switch path[2] {
	case "user":
		record.User = new(literal.Bool())
	case "editor":
		record.Editor = new(literal.Bool())
	default:
		return false
	}
	c.Roots[path[1]] = record
	return true
}

// LoadTrust returns all records. On an error there are none, so nothing is trusted.
func LoadTrust(dirs file.Dirs) (TrustRecords, error) {
	c, err := trustStore(dirs).Load()
	if file.HasSpellings && !c.AsStored {
		c.Roots = c.Roots.respelled(file.AsStored)
	}
	return c.Roots, err
}

func updateTrust(dirs file.Dirs, root string, change func(TrustRecords)) error {
	if !utf8.ValidString(root) {
		return errors.New("cannot store trust for a path that is not valid UTF-8")
	}
	return trustStore(dirs).Update(func(c *storedTrust) error {
		if c.Roots == nil {
			c.Roots = TrustRecords{}
		}
		if file.HasSpellings && !c.AsStored {
			c.respell(dirs, file.AsStored)
		}
		change(c.Roots)
		return nil
	})
}

// SetTrust stores the user's own answer. A "no" also drops an editor's "yes".
func SetTrust(dirs file.Dirs, root string, trusted bool) error {
	return updateTrust(dirs, root, func(all TrustRecords) {
		record := all[root]
		record.User = &trusted
		if !trusted && record.Trusted() {
			record.Editor = nil
		}
		all[root] = record
	})
}

// SetEditorTrust stores an editor's answer. Editors trust a folder with all below
// it, so a "yes" drops their earlier "no" for those.
func SetEditorTrust(dirs file.Dirs, root string, trusted bool) error {
	return updateTrust(dirs, root, func(all TrustRecords) {
		for dir, record := range all {
			if trusted && record.Editor != nil && !*record.Editor && file.Within(root, dir) {
				record.Editor = nil
				if record.User == nil {
					delete(all, dir)
				} else {
					all[dir] = record
				}
			}
		}
		all[root] = TrustRecord{User: all[root].User, Editor: &trusted}
	})
}

// ForgetTrust drops a root's record and what was accepted in it. It reports
// whether there was a record.
func ForgetTrust(dirs file.Dirs, root string) (found bool, err error) {
	err = updateTrust(dirs, root, func(all TrustRecords) {
		_, found = all[root]
		delete(all, root)
	})
	if err == nil {
		err = os.RemoveAll(acceptedDir(dirs, root))
	}
	return found, err
}

// Nearest returns the deepest root with a record that holds dir and lies in
// limit. An empty limit is none.
func (all TrustRecords) Nearest(dir, limit string) (root string, ok bool) {
	for {
		if _, ok := all[dir]; ok {
			return dir, true
		}
		if dir == limit || dir == filepath.Dir(dir) {
			return "", false
		}
		dir = filepath.Dir(dir)
	}
}

// TrustStanding is the stored trust of one directory.
type TrustStanding int

// The values of TrustStanding. Only Trusted is trusted.
const (
	TrustUnknown TrustStanding = iota
	Trusted
	Declined
	EditorUntrusted
)

// Standing judges dir by the records from dir up to limit, which holds it. The
// nearest editor's "no" wins; otherwise the nearest record decides.
func (all TrustRecords) Standing(dir, limit string) TrustStanding {
	standing := TrustUnknown
	for {
		root, ok := all.Nearest(dir, limit)
		if !ok {
			return standing
		}
		switch record := all[root]; {
		case record.Editor != nil && !*record.Editor:
			return EditorUntrusted
		case standing != TrustUnknown:
		case record.Trusted():
			standing = Trusted
		default:
			standing = Declined
		}
		if all[root].Editor != nil || root == limit || root == filepath.Dir(root) {
			return standing
		}
		dir = filepath.Dir(root)
	}
}
