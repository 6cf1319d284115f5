package audit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"gatepost/workspace/home"
)

// fileLayout names the file of one hour, in UTC, so that names sort by time.
const fileLayout = "2006-01-02T15.jsonl"

// Dir is where the log lies.
func Dir(dirs home.Dirs) string { return filepath.Join(dirs.State, "log") }

// Append adds a record in one write, so that many processes can share the log.
func Append(dirs home.Dirs, r *Record) error {
	path := filepath.Join(Dir(dirs), r.Time.UTC().Format(fileLayout))
	const flags = os.O_WRONLY | os.O_APPEND | os.O_CREATE | syscall.O_NONBLOCK
	file, err := os.OpenFile(path, flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(Dir(dirs), 0o700); err == nil {
			file, err = os.OpenFile(path, flags, 0o600)
		}
	}
	if err != nil {
		return err
	}
	_, err = file.Write(r.line())
	return errors.Join(err, file.Close())
}

// logFile holds the records of the hour before end.
type logFile struct {
	path string
	end  time.Time
}

// files lists the log's files, oldest first.
func files(dirs home.Dirs) ([]logFile, error) {
	entries, err := os.ReadDir(Dir(dirs))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var list []logFile
	for _, entry := range entries {
		if hour, err := time.Parse(fileLayout, entry.Name()); err == nil && entry.Type().IsRegular() {
			list = append(list, logFile{filepath.Join(Dir(dirs), entry.Name()), hour.Add(time.Hour)})
		}
	}
	return list, err
}

// Prune removes the records from before oldest, then the oldest files until
// the rest fit in maxBytes. The newest file always stays.
func Prune(dirs home.Dirs, oldest time.Time, maxBytes int64) error {
	list, err := files(dirs)
	var total int64
	for i := len(list) - 1; i >= 0; i-- {
		if info, err := os.Stat(list[i].path); err == nil {
			total += info.Size()
		}
		if i < len(list)-1 && (total > maxBytes || list[i].end.Before(oldest)) {
			if failed := os.Remove(list[i].path); !errors.Is(failed, fs.ErrNotExist) {
				err = errors.Join(err, failed)
			}
		}
	}
	return err
}
