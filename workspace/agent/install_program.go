package agent

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"gatepost/workspace/file"
)

const programName = "gatepost"

// stableProgram returns a path of Gatepost that will outlive this release: its
// name on the PATH, which a package manager keeps current, or else a copy. The
// running file itself may belong to an editor extension, to `go run` or to a
// download, and be gone tomorrow.
func stableProgram(dirs file.Dirs) (string, error) {
	_, self, err := running()
	if err != nil {
		return "", err
	}
	if path, err := exec.LookPath(programName); err == nil && filepath.IsAbs(path) && !shortLived(dirs, path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, self) {
			return path, nil
		}
	}
	return copyPath(dirs), nil
}

func running() (string, fs.FileInfo, error) {
	path, err := os.Executable()
	if err != nil {
		return "", nil, fmt.Errorf("cannot find the running program: %w", err)
	}
	info, err := os.Stat(path)
	return path, info, err
}

// shortLived reports a path that is temporary or names one version.
func shortLived(dirs file.Dirs, path string) bool {
	if file.Within(dirs.Temp, path) {
		return true
	}
	below := strings.TrimPrefix(filepath.Dir(path), dirs.Home)
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(below), "/"), func(name string) bool {
		return name == "node_modules" || strings.HasPrefix(name, "go-build") || namesVersion(name)
	})
}

// namesVersion looks for a dot between two digits.
func namesVersion(name string) bool {
	digit := func(c byte) bool { return '0' <= c && c <= '9' }
	for i := 1; i+1 < len(name); i++ {
		if name[i] == '.' && digit(name[i-1]) && digit(name[i+1]) {
			return true
		}
	}
	return false
}

// copyPath lies in the state directory, which no agent may change.
func copyPath(dirs file.Dirs) string {
	path := filepath.Join(dirs.State, "bin", programName)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	return path
}

// copyProgram makes the copy equal to the running program, and as old.
func copyProgram(dirs file.Dirs) error {
	source, info, err := running()
	if err != nil {
		return err
	}
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	path := copyPath(dirs)
	if err := file.Update(path, 0o700, func([]byte) ([]byte, error) { return data, nil }); err != nil {
		return err
	} else if err := os.Chmod(path, 0o700); err != nil {
		return err
	}
	return os.Chtimes(path, time.Time{}, info.ModTime())
}

// RefreshProgram replaces the copy of Gatepost that hooks run, if there is one and the
// running program is newer. A server calls it at start, so that upgrading an
// editor's extension upgrades the hooks too.
func RefreshProgram(dirs file.Dirs) error {
	old, err := os.Stat(copyPath(dirs))
	if err != nil {
		return nil
	}
	_, self, err := running()
	if err != nil || !self.ModTime().After(old.ModTime()) {
		return err
	}
	return copyProgram(dirs)
}

// IsRunning reports whether the file at path is the same build as this process.
func IsRunning(path string) bool {
	source, self, err := running()
	info, statErr := os.Stat(path)
	if err != nil || statErr != nil || info.Size() != self.Size() {
		return false
	} else if os.SameFile(info, self) {
		return true
	}
	ours, err := os.ReadFile(source)
	theirs, readErr := os.ReadFile(path)
	return err == nil && readErr == nil && bytes.Equal(ours, theirs)
}
