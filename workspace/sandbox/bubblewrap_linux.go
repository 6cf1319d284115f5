package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"gatepost/workspace/file"
)

// These directories exist only in a sandbox's own /dev.
const (
	insideMark  = "/dev/.gatepost"
	networkMark = insideMark + "/network"
	// PrivateTemp is writable in every sandbox, and vanishes with it.
	PrivateTemp = "/dev/shm"
)

// Inside reports whether this process is confined, and if so whether it has the network.
func Inside() (confined, network bool) { return exists(insideMark), exists(networkMark) }

// Jail is a Spec made ready for bubblewrap. Close it once every process in the
// sandbox has ended.
type Jail struct {
	// Args are bubblewrap's options.
	Args         []string
	placeholders []*placeholder
	links        map[string]string
}

// Bubblewrap prepares the disk for a sandbox.
func (s *Spec) Bubblewrap() (*Jail, error) {
	l := s.layout()
	l.rules = append(l.rules, s.hostSockets(&l)...)
	l.sort()
	j := &Jail{links: l.links, Args: []string{
		"--unshare-all", "--new-session", "--die-with-parent", "--cap-drop", "ALL",
		"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--dir", insideMark,
	}}
	if s.Network {
		j.Args = append(j.Args, "--share-net", "--dir", networkMark)
	}
	mounts, err := j.mounts(&l)
	if err != nil {
		return nil, errors.Join(err, j.Close())
	}
	var seal []string
	for _, m := range mounts.rules {
		switch {
		case m.access == writable:
			j.Args = append(j.Args, "--bind", m.path, m.path)
		case m.access == readOnly:
			j.Args = append(j.Args, "--ro-bind", m.path, m.path)
		case isDir(m.path):
			j.Args = append(j.Args, "--tmpfs", m.path)
			seal = append(seal, "--remount-ro", m.path)
		default:
			j.Args = append(j.Args, "--ro-bind", os.DevNull, m.path) // no device opens through a bind
		}
	}
	j.Args = append(j.Args, seal...)
	return j, nil
}

func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// mounts turns rules into the fewest mounts that enforce them.
func (j *Jail) mounts(l *layout) (layout, error) {
	var mounts layout
	// A mount point cannot be renamed, so binding a directory onto itself pins it.
	pin := func(path string) {
		for _, dir := range l.movable(path) {
			mounts.rules = append(mounts.rules, rule{dir, writable})
		}
	}
	for link := range l.links {
		pin(link)
	}
	var last string // the latest protected mount, which covers the rules below it
	for _, r := range l.rules {
		above := l.accessAbove(r.path)
		switch {
		case r.access != writable && above >= r.access:
			continue
		case above != writable || r.access == writable:
			if !exists(r.path) {
				continue
			}
		case last != "" && file.Within(last, r.path) && !exists(r.path):
			continue
		default:
			point, err := j.occupy(r.path)
			if err != nil {
				return mounts, fmt.Errorf("cannot protect %s: %w", r.path, err)
			}
			if point == "" {
				continue
			}
			if point != r.path {
				r = rule{point, readOnly}
			}
			last = point
		}
		pin(r.path)
		mounts.rules = append(mounts.rules, r)
	}
	mounts.sort()
	return mounts, nil
}

// occupy returns where to mount so that path cannot be written: on path, on a
// file in the way of it, or on a placeholder for its first missing part. It
// returns "" where nothing could be created anyway.
func (j *Jail) occupy(path string) (string, error) {
	for point := path; ; {
		info, err := os.Lstat(point)
		if err == nil && !isPlaceholder(info) {
			return point, nil
		}
		if err != nil {
			if !file.Missing(err) {
				return "", err
			}
			parent := filepath.Dir(point)
			if info, err := os.Lstat(parent); err != nil || !info.IsDir() || isPlaceholder(info) && isEmpty(parent) {
				point = parent
				continue
			}
		}
		p, err := hold(point)
		switch {
		case errors.Is(err, syscall.EROFS):
			return "", nil
		case errors.Is(err, fs.ErrPermission):
			return filepath.Dir(point), nil // its owner could make it writable
		case err != nil:
			return "", err
		}
		j.placeholders = append(j.placeholders, p)
		return point, nil
	}
}

// Placeholders lists what Close would remove.
func (j *Jail) Placeholders() (list []string) {
	for _, p := range j.placeholders {
		list = append(list, p.path)
	}
	return list
}

// Close removes the placeholders that no other sandbox uses. Nothing can be
// mounted on a symbolic link, so it also puts back a protected link that the
// command replaced, and reports that.
func (j *Jail) Close() error {
	for _, p := range slices.Backward(j.placeholders) {
		p.release()
	}
	var errs []error
	for link, target := range j.links {
		if now, _ := file.Readlink(link); now == target {
			continue
		}
		report := "the protected link " + link + " was changed and has been put back"
		if exists(link) {
			aside, err := os.MkdirTemp(filepath.Dir(link), "gatepost-rejected-")
			if err == nil {
				err = os.Rename(link, filepath.Join(aside, "content"))
			}
			errs = append(errs, err)
			report += "; its replacement is in " + aside
		}
		errs = append(errs, cmp.Or(os.Symlink(target, link), errors.New(report)))
	}
	return errors.Join(errs...)
}
