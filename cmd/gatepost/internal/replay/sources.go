package replay

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gatepost/policy"
	"gatepost/workspace/file"
	"gatepost/workspace/state"
)

// source is a file to read.
type source struct {
	path  string
	size  int64
	time  time.Time
	named bool // the user named it, rather than a folder that holds it
}

// find lists the files to read, and the places where it looked.
func (r *replayer) find() (files []source, roots []string, err error) {
	roots = r.Paths
	switch {
	case r.Log:
		roots = []string{state.LogDir(r.dirs)}
	case len(roots) == 0:
		for _, reader := range r.readers {
			if r.Agent == "" || r.Agent == reader.agent {
				roots = append(roots, reader.places(r.dirs)...)
			}
		}
	}
	for _, root := range roots {
		info, err := os.Stat(root)
		switch {
		case err != nil && len(r.Paths) > 0:
			return nil, nil, err
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			r.skip(root, err)
		case info.IsDir():
			files = append(files, r.walk(root)...)
		case !info.Mode().IsRegular():
			return nil, nil, fmt.Errorf("%s is %w", root, file.ErrNotRegular)
		default:
			files = append(files, source{root, info.Size(), info.ModTime(), len(r.Paths) > 0})
		}
	}
	return files, roots, nil
}

// newest keeps the newest files that together are no larger than limit, and at least one.
func newest(files []source, limit int64) (kept []source) {
	slices.SortStableFunc(files, func(a, b source) int { return b.time.Compare(a.time) })
	for _, f := range files {
		if f.size <= limit || len(kept) == 0 {
			kept, limit = append(kept, f), limit-f.size
		}
	}
	return kept
}

// walk lists the transcripts in a folder, at any depth.
func (r *replayer) walk(root string) (files []source) {
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		if err != nil {
			r.skip(path, err)
			return nil
		}
		if err := r.unsupported(entry.Name()); err != nil {
			r.skip(path, err)
			return nil
		}
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return nil
		}
		// A database's own time says nothing of the rows in its write-ahead log.
		extension := strings.ToLower(filepath.Ext(name))
		if extension == ".db" || extension == ".jsonl" && !info.ModTime().Before(r.Since) {
			files = append(files, source{path: path, size: info.Size(), time: info.ModTime()})
		}
		return nil
	})
	return files
}

// unsupported returns why a file of this name is a transcript that cannot be read, or nil.
func (r *replayer) unsupported(name string) error {
	if strings.EqualFold(filepath.Ext(name), ".zst") {
		return errors.New("compressed transcripts are not read")
	}
	for _, reader := range r.readers {
		if reader.unsupported == nil {
			continue
		}
		if err := reader.unsupported(name); err != nil {
			return err
		}
	}
	return nil
}

// read replays one file, whose format its content tells.
func (r *replayer) read(s source) error {
	f, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer f.Close()
	head := make([]byte, len(sqliteMagic))
	if _, err := f.ReadAt(head, 0); err == nil && string(head) == sqliteMagic {
		return r.readDatabase(f)
	}
	return r.readLines(s, f)
}

// readDatabase replays a database with the first reader whose tables it has.
func (r *replayer) readDatabase(f *os.File) error {
	db, err := openDatabase(f)
	if err != nil {
		return err
	}
	defer db.close()
	for _, reader := range r.readers {
		if reader.readDatabase == nil {
			continue
		}
		err = reader.readDatabase(r, db)
		if _, foreign := errors.AsType[*missingTableError](err); !foreign {
			break
		}
	}
	return err
}

// readLines replays a file of JSON lines.
func (r *replayer) readLines(s source, f *os.File) error {
	in := bufio.NewReaderSize(file.NewTextReader(f), 256<<10)
	t := &transcript{path: s.path, session: s.path}
	found := false
	for {
		line, err := file.ReadLine(in, policy.MaxMessage)
		r.advance(len(line))
		if errors.Is(err, file.ErrLongLine) {
			r.report.Unreadable++
			continue
		}
		uses, decodeErr := t.uses(r.readers, bytes.TrimSpace(line))
		if decodeErr != nil {
			r.report.Unreadable++
		}
		for i := range uses {
			found = true
			r.replay(&uses[i])
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
	}
	if s.named && !found {
		return errors.New("it holds no tool call in a format that Gatepost knows")
	}
	return nil
}
