package socket

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

func newSocket() (int, error) {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return 0, err
	}
	unix.CloseOnExec(fd)
	err = unix.SetNonblock(fd, true)
	if err != nil {
		unix.Close(fd)
	}
	return fd, err
}

// checkPeer asks the kernel whether the other end belongs to this user.
func checkPeer(fd uintptr) error {
	peer, err := unix.GetsockoptXucred(int(fd), unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err == nil && int(peer.Uid) != os.Geteuid() {
		return errForeign
	}
	return err
}

// withShortPath calls use with a name for path that fits a socket address.
func withShortPath(path string, use func(short string) error) error {
	if len(path) < len(unix.RawSockaddrUnix{}.Path) {
		return use(path)
	}
	private, err := os.MkdirTemp("/tmp", "gatepost")
	if err != nil {
		return err
	}
	defer os.RemoveAll(private)
	link := filepath.Join(private, "d")
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return err
	}
	return use(filepath.Join(link, filepath.Base(path)))
}
