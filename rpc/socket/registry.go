package socket

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"gatepost/workspace/file"
	"gatepost/workspace/state"
)

const (
	registryHeader  = "gatepost windows "
	registryVersion = 1
	maxRegistry     = 16 << 20

	socketName = "s"
	lockName   = "alive"
	muteName   = "mute"
	// unreachableName exists while the window cannot show anything to the user.
	unreachableName = "unreachable"
)

// registry is the directory of open windows. Its file "list" names them, so
// that a hook finds them in one read, or their absence in one failed open.
// Beside it each window has a folder with its socket, a lock that it holds
// while it lives, and an empty file for each of its sessions.
type registry string

// entry is one root of one window. The list has the last focused window first.
type entry struct {
	window string
	// strict is set when the window restricts sessions beyond what is on disk,
	// so that a hook must not decide in its place.
	strict bool
	root   string
}

func registryOf(dirs file.Dirs) registry { return registry(filepath.Join(dirs.State, "windows")) }

func (r registry) list() string { return filepath.Join(string(r), "list") }

func (r registry) path(window, name string) string { return filepath.Join(string(r), window, name) }

// has reports whether a window's folder holds a file.
func (r registry) has(window, name string) bool {
	_, err := os.Lstat(r.path(window, name))
	return err == nil
}

func (r registry) read() ([]entry, error) {
	data, _, err := file.ReadBytes(r.list(), maxRegistry)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return r.parse(data)
}

// parse skips what it cannot read: the list is only a cache of live windows.
func (r registry) parse(data []byte) ([]entry, error) {
	header, rest, _ := strings.Cut(string(data), "\n")
	found, err := strconv.Atoi(strings.TrimPrefix(header, registryHeader))
	if err != nil {
		return nil, nil
	}
	if err := state.CheckVersion(r.list(), found, registryVersion); err != nil {
		return nil, err
	}
	var entries []entry
	for line := range strings.Lines(rest) {
		window, line, _ := strings.Cut(line, " ")
		strict, quoted, _ := strings.Cut(line, " ")
		root, err := strconv.Unquote(strings.TrimSpace(quoted))
		if err == nil && isWindowName(window) {
			entries = append(entries, entry{window, strict == "true", root})
		}
	}
	return entries, nil
}

// isWindowName keeps a damaged list from naming any other folder for removal.
func isWindowName(name string) bool {
	_, err := strconv.ParseUint(name, 36, 64)
	return err == nil
}

// update rewrites the list, and clears away the windows that have died.
func (r registry) update(change func([]entry) []entry) error {
	return file.UpdateCache(r.list(), func(old []byte) ([]byte, error) {
		entries, err := r.parse(old)
		if err != nil {
			return nil, err
		}
		entries = change(slices.DeleteFunc(entries, func(e entry) bool { return r.reap(e.window) }))
		if len(entries) == 0 {
			return nil, nil
		}
		data := []byte(registryHeader + strconv.Itoa(registryVersion) + "\n")
		for _, e := range entries {
			data = append(data, e.window+" "+strconv.FormatBool(e.strict)+" "+strconv.Quote(e.root)+"\n"...)
		}
		return data, nil
	})
}

// reap removes the folder of a window whose process is gone, and reports whether it is.
func (r registry) reap(window string) bool {
	lock := flock.New(r.path(window, lockName))
	free, err := lock.TryLock()
	if !free {
		return errors.Is(err, fs.ErrNotExist)
	}
	lock.Close()
	os.RemoveAll(r.path(window, ""))
	return true
}
