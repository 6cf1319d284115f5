package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// storedObjects is where a sandbox sees the objects that the repository already has.
const storedObjects = insideMark + "/objects"

// newObjects takes the git objects that a command adds, while those that exist stay read-only.
type newObjects struct{ store, dir string }

// catchObjects returns bubblewrap's options that put an empty object store in the place of store.
func catchObjects(store string) (*newObjects, []string, error) {
	// Git's own pruning knows this prefix, should the folder ever be left behind.
	dir, err := os.MkdirTemp(store, "tmp_objdir-gatepost-")
	if err != nil {
		return nil, nil, err
	}
	err = errors.Join(os.Mkdir(filepath.Join(dir, "info"), 0o755), os.Mkdir(filepath.Join(dir, "pack"), 0o755),
		os.WriteFile(filepath.Join(dir, "info", "alternates"), []byte(storedObjects+"\n"), 0o644))
	return &newObjects{store, dir}, []string{"--ro-bind", store, storedObjects, "--bind", dir, store}, err
}

// keep moves the new objects into the store, and replaces none.
func (o *newObjects) keep() error {
	err := fs.WalkDir(os.DirFS(o.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		folder := filepath.Dir(name)
		isObject := err == nil && entry.Type().IsRegular() && (folder == "pack" || len(folder) == 2)
		if target := filepath.Join(o.store, name); isObject && !exists(target) {
			return errors.Join(os.MkdirAll(filepath.Dir(target), 0o777), os.Rename(filepath.Join(o.dir, name), target))
		}
		return err
	})
	return errors.Join(err, os.RemoveAll(o.dir))
}
