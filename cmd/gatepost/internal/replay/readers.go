package replay

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"gatepost/workspace/file"
)

// reader says how to find and read one agent's transcripts. Each agent's file registers its own.
type reader struct {
	agent string
	// order places it in lists and in a replay, the lowest first.
	order int
	// places returns the files and folders that hold the transcripts. They need not exist.
	places func(dirs file.Dirs) []string
	// readLine, if set, returns the tool calls in a line of JSON, and none for another
	// agent's line. It sees only the lines that hold one of marks, which spares
	// decoding prose and tool output.
	readLine func(t *transcript, line []byte) ([]use, error)
	marks    []string
	// readDatabase, if set, replays an SQLite database. It fails with a
	// *missingTableError on another agent's.
	readDatabase func(r *replayer, db *database) error
	// unsupported, if set, returns why a file of this name is a transcript that cannot be read, or nil.
	unsupported func(name string) error
}

// registered holds the readers in no particular order.
var registered []*reader

// register adds a reader. It runs at the start of every hook, so it only appends.
func register(r *reader) *reader {
	registered = append(registered, r)
	return r
}

// allReaders returns the registered readers in their order.
func allReaders() []*reader {
	return slices.SortedFunc(slices.Values(registered), func(a, b *reader) int { return cmp.Compare(a.order, b.order) })
}

// Agents lists the agents whose transcripts can be read.
func Agents() []string {
	var names []string
	for _, r := range allReaders() {
		names = append(names, r.agent)
	}
	return names
}

// matchingPaths returns the paths in dir that match a glob. dir itself is no pattern.
func matchingPaths(dir, glob string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(dir), glob)
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}
