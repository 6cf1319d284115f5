package index

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gatepost/workspace/file"
)

// A stored list is the magic line and the paths, each ended by a NUL.
const (
	listMagic = "gatepost marked files 1\n"
	// A root with fewer directories is as quick to check as its list is to read.
	worthListing = 16
	listLife     = 10 * time.Minute
)

func (x *Index) listPath() string { return x.path() + "-marked" }

// Marked returns the marked files of the whole root as they are now, however
// large it is, and notes them for Remembered. skip and deadline are as for
// Under. With an error, the files are those of Noted.
func (x *Index) Marked(skip func(realDir string) bool, deadline time.Time) ([]string, error) {
	files, dirs, err := x.list(skip, deadline)
	if err != nil {
		return x.Noted(), err
	}
	if dirs < worthListing {
		return files, nil
	}
	if stored := x.readList(); !stored.fresh || !slices.Equal(files, stored.files) {
		x.writeList(files)
	}
	return files, nil
}

// Remembered is Marked at a cost that does not grow with the root: in a large
// one, the files below the top are those that Marked last found. It fails only
// if Marked has never finished, and does not now.
func (x *Index) Remembered(skip func(realDir string) bool, deadline time.Time) ([]string, error) {
	stored := x.readList()
	if stored.fresh {
		return x.withTop(stored.files), nil
	}
	if x.readOnly { // nothing would be kept of a full search
		dirs := 0
		skipPastFew := func(dir string) bool {
			dirs++
			return dirs > worthListing || skip(dir)
		}
		files, _, err := x.list(skipPastFew, deadline)
		return x.withTop(append(files, stored.files...)), err
	}
	files, err := x.Marked(skip, deadline)
	if err != nil && stored.found {
		x.writeList(stored.files) // spares the next calls the same wait
		return files, nil
	}
	return files, err
}

// Noted returns the files that Marked last found in a large root, and the
// marked files that are directly in the root now.
func (x *Index) Noted() []string { return x.withTop(x.readList().files) }

// list returns the marked files in order, and how many directories it met.
func (x *Index) list(skip func(realDir string) bool, deadline time.Time) (files []string, dirs int, err error) {
	count := func(dir string) bool {
		dirs++
		return skip(dir)
	}
	entries, err := x.under(x.root, walk{mark: x.mark, skip: count, deadline: deadline, remaining: math.MaxInt, byPath: true})
	for _, entry := range entries {
		if !entry.Link || x.mark(entry.Path) {
			files = append(files, entry.Path)
		}
	}
	slices.Sort(files)
	return files, dirs, err
}

// storedList is the result of the last Marked that finished.
type storedList struct {
	files        []string
	found, fresh bool
}

func (x *Index) readList() storedList {
	st, err := file.Lstat(x.listPath())
	if err != nil {
		return storedList{}
	}
	text, _ := file.ReadText(x.listPath(), maxFile)
	list, ok := strings.CutPrefix(text, listMagic)
	if !ok {
		return storedList{}
	}
	age := time.Since(time.Unix(0, st.Modified))
	files := strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
	return storedList{files: files, found: true, fresh: age >= 0 && age < listLife}
}

// writeList reports no failure: losing the list costs only time.
func (x *Index) writeList(files []string) {
	if !x.readOnly && x.stateDir != "" {
		_ = file.WriteCache(x.listPath(), []byte(listMagic+strings.Join(files, "\x00")+"\x00"))
	}
}

// withTop adds the marked files that are directly in the root now.
func (x *Index) withTop(files []string) []string {
	entries, _ := os.ReadDir(x.root)
	for _, entry := range entries {
		if path := filepath.Join(x.root, entry.Name()); !entry.IsDir() && x.mark(path) && !slices.Contains(files, path) {
			files = append(files, path)
		}
	}
	return files
}
