package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"gatepost/workspace/git"
)

// placeholder stands where a protected file is missing, because a mount needs
// something to cover. It is usually an empty directory, which git does not see,
// and is told from the user's files by its sticky bit. Removing it would lift
// the mount in every sandbox, so each user holds a shared lock and the last
// one removes it.
type placeholder struct {
	path string
	fd   int
}

// ownCommonDir is a commondir file that changes nothing.
const ownCommonDir = ".\n"

func isPlaceholder(info fs.FileInfo) bool {
	return info.Mode()&fs.ModeSticky != 0 && info.Mode().Perm()&0o022 == 0 && (info.IsDir() || info.Size() <= int64(len(ownCommonDir)))
}

func isEmpty(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}

// hold makes the placeholder at path, or joins its users.
func hold(path string) (*placeholder, error) {
	for range 100 {
		if err := create(path); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		if p, err := open(path, unix.LOCK_SH); !errors.Is(err, fs.ErrNotExist) {
			return p, err
		}
	}
	return nil, errors.New("it keeps being removed")
}

func create(path string) error {
	switch name := filepath.Base(path); {
	case name == "commondir": // git gives up on a directory or an empty file
		return createFile(path, ownCommonDir)
	case name == ".git" && git.Find(filepath.Dir(path)) == nil: // go build would expect a repository in a directory
		return createFile(path, "")
	}
	return unix.Mkdir(path, unix.S_ISVTX|0o755)
}

// createFile makes the file appear with its text in place.
func createFile(path, text string) error {
	if exists(path) {
		return fs.ErrExist
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".gatepost-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	err = errors.Join(err, file.Chmod(fs.ModeSticky|0o644), file.Close())
	if err != nil {
		return err
	}
	return os.Link(file.Name(), path)
}

// open locks what is at path. It fails with ErrNotExist if that is removed meanwhile.
func open(path string, lock int) (*placeholder, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	// A confined command can take the lock too, so waiting for it is bounded.
	for wait := time.Millisecond; ; wait *= 2 {
		err = unix.Flock(fd, lock|unix.LOCK_NB)
		if !errors.Is(err, unix.EWOULDBLOCK) || wait > 2*time.Second {
			break
		}
		time.Sleep(wait)
	}
	p := &placeholder{path, fd}
	if err == nil && p.current() == nil {
		err = fs.ErrNotExist
	}
	if err != nil {
		unix.Close(fd)
		return nil, err
	}
	return p, nil
}

// current describes the placeholder, or is nil if its path now names something else.
func (p *placeholder) current() fs.FileInfo {
	var held unix.Stat_t
	info, err := os.Lstat(p.path)
	if err != nil || unix.Fstat(p.fd, &held) != nil || info.Sys().(*syscall.Stat_t).Ino != held.Ino {
		return nil
	}
	return info
}

func (p *placeholder) release() {
	defer unix.Close(p.fd)
	if unix.Flock(p.fd, unix.LOCK_EX|unix.LOCK_NB) != nil {
		return
	}
	switch info := p.current(); {
	case info == nil || !isPlaceholder(info):
	case !info.IsDir():
		_ = unix.Unlink(p.path)
	case errors.Is(unix.Rmdir(p.path), unix.ENOTEMPTY): // the user has put it to use
		_ = unix.Fchmod(p.fd, uint32(info.Mode().Perm()))
	}
}

// Sweep removes those of the paths that are placeholders which no sandbox uses.
func Sweep(list []string) {
	for _, path := range list {
		if p, err := open(path, unix.LOCK_SH); err == nil {
			p.release()
		}
	}
}
