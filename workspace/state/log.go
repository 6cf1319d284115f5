package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"gatepost/workspace/file"
)

// logFileLayout names the file of one hour, in UTC, so that names sort by time.
const logFileLayout = "2006-01-02T15.jsonl"

// LogDir holds the decision log: JSON Lines, one file for each hour.
func LogDir(dirs file.Dirs) string { return filepath.Join(dirs.State, "log") }

// AppendLog adds a record in one write, so that many processes can share the log.
func AppendLog(dirs file.Dirs, r *Record) error {
	path := filepath.Join(LogDir(dirs), r.Time.UTC().Format(logFileLayout))
	const flags = os.O_WRONLY | os.O_APPEND | os.O_CREATE | syscall.O_NONBLOCK
	f, err := os.OpenFile(path, flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(LogDir(dirs), 0o700)
		if err == nil {
			f, err = os.OpenFile(path, flags, 0o600)
		}
	}
	if err != nil {
		return err
	}
	_, err = f.Write(r.line())
	return errors.Join(err, f.Close())
}

// logFile holds the records of the hour before end.
type logFile struct {
	path string
	end  time.Time
}

// logFiles lists the log's files, oldest first.
func logFiles(dirs file.Dirs) ([]logFile, error) {
	entries, err := os.ReadDir(LogDir(dirs))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var list []logFile
	for _, entry := range entries {
		if hour, err := time.Parse(logFileLayout, entry.Name()); err == nil && entry.Type().IsRegular() {
			list = append(list, logFile{filepath.Join(LogDir(dirs), entry.Name()), hour.Add(time.Hour)})
		}
	}
	return list, err
}

// PruneLog removes the records from before oldest, then the oldest files until
// the rest fit in maxBytes. The newest file always stays.
func PruneLog(dirs file.Dirs, oldest time.Time, maxBytes int64) error {
	list, err := logFiles(dirs)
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
