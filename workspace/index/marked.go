package index

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gatepost/workspace/internal/disk"
	"gatepost/workspace/store"
	"gatepost/workspace/textfile"
)

// A stored list is the magic line and the paths, each ended by a NUL.
const (
	listMagic = "gatepost marked files 1\n"
	// A root with fewer directories is as quick to check as its list is to read.
	worthListing = 16
	listLife     = 10 * time.Minute
)

func (x *Index) listPath() string { return x.path() + "-marked" }

// Marked returns the marked files of the whole root as they are now, and notes
// them for Remembered. skip and deadline are as for Under.
func (x *Index) Marked(skip func(realDir string) bool, deadline time.Time) []string {
	return x.list(skip, deadline, MaxEntries)
}

// Remembered is Marked at a cost that does not grow with the root. In a large
// one, the files below the top are mostly those that Marked last found.
func (x *Index) Remembered(skip func(realDir string) bool, deadline time.Time) []string {
	if stored, fresh := x.readList(); fresh {
		return x.withTop(stored)
	} else if x.readOnly {
		return x.list(skip, deadline, worthListing)
	}
	return x.list(skip, deadline, 16*worthListing)
}

// list looks into at most room directories, and takes the rest from the stored list.
func (x *Index) list(skip func(realDir string) bool, deadline time.Time, room int) (files []string) {
	dirs := 0
	entries, err := x.Under(x.root, func(dir string) bool { dirs++; return dirs > room || skip(dir) }, deadline)
	for _, entry := range entries {
		if !entry.Link || x.mark(entry.Path) {
			files = append(files, entry.Path)
		}
	}
	if err == nil && dirs < worthListing {
		return files
	}
	stored, fresh := x.readList()
	if err != nil || dirs > room {
		files = x.withTop(append(files, stored...))
	}
	slices.Sort(files)
	if files = slices.Compact(files); !x.readOnly && x.stateDir != "" && (!fresh || !slices.Equal(files, stored)) {
		// Losing the list costs only time.
		_ = store.WriteCache(x.listPath(), []byte(listMagic+strings.Join(append(files, ""), "\x00")))
	}
	return files
}

func (x *Index) readList() (files []string, fresh bool) {
	st, err := disk.Lstat(x.listPath())
	if err != nil {
		return nil, false
	}
	text, _ := textfile.Read(x.listPath(), maxFile)
	list, ok := strings.CutPrefix(text, listMagic)
	age := time.Since(time.Unix(0, st.Modified))
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 || !ok }), ok && age >= 0 && age < listLife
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
