package network

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"net/netip"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"gatepost/policy/rules"
	"gatepost/workspace/file"
	"gatepost/workspace/sandbox"
	"gatepost/workspace/state"
)

// owner is who listens on a socket of this machine.
type owner struct {
	name string // empty if it is unknown
	// ofSession is set for a server that the session started.
	ofSession bool
}

// localPort decides about a port at some of this machine's addresses. Nobody is asked if nothing listens.
func (p *permits) localPort(port uint16, addrs []netip.Addr) error {
	to := rules.Destination{Host: rules.Localhost, Port: port}
	if p.approved(to) {
		return nil
	}
	sockets, err := state.ListeningSockets()
	if err != nil {
		return p.ask(to, "")
	}
	sockets = slices.DeleteFunc(sockets, func(s state.ListeningSocket) bool {
		return s.Address.Port() != port || !slices.ContainsFunc(addrs, func(addr netip.Addr) bool { return accepts(s.Address.Addr(), addr) })
	})
	if len(sockets) == 0 {
		return unix.ECONNREFUSED
	}
	for _, s := range sockets {
		if o := p.ownerOf(s.Inode, s.UID); !o.ofSession {
			return p.ask(to, o.name)
		}
	}
	return nil
}

// accepts reports whether a socket that is bound to one address may take connections to another.
func accepts(bound, dialled netip.Addr) bool {
	if bound.Is4() && dialled.Is6() {
		return false
	}
	return bound == dialled || bound.IsUnspecified() || dialled.IsUnspecified() && bound.IsLoopback()
}

func (p *permits) ownerOf(inode uint64, uid uint32) owner {
	p.mu.Lock()
	o, known := p.owners[inode]
	p.mu.Unlock()
	if known {
		return o
	}
	if program, ok := state.HolderOf(inode); ok {
		o = owner{program.Name, program.PID == os.Getpid() || p.session().Ran(p.View.Dirs, program.Process)}
	} else if account, err := user.LookupId(strconv.Itoa(int(uid))); err == nil && uid != 0 {
		o.name = account.Username // a service's account has its name
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.owners[inode] = o
	return o
}

// dockerSocket is where clients look for a container engine.
const dockerSocket = "/run/docker.sock"

// standInForDocker returns the options that put a dead socket over the engine's, which
// is hidden by a file that is none. Test libraries look at it before they connect.
func standInForDocker(dirs file.Dirs) []string {
	if info, err := os.Lstat(dockerSocket); err != nil || info.Mode().Type() != fs.ModeSocket {
		return nil
	}
	dead := filepath.Join(dirs.State, "dead-socket")
	if err := unix.Mknod(dead, unix.S_IFSOCK|0o600, 0); err != nil && !errors.Is(err, unix.EEXIST) {
		return nil
	}
	return []string{"--ro-bind", dead, dockerSocket}
}

// socketPath reads a struct sockaddr_un. An abstract socket has no path, and is the namespace's own.
func socketPath(address []byte) (string, bool) {
	if len(address) <= 2 || binary.NativeEndian.Uint16(address) != unix.AF_UNIX {
		return "", false
	}
	path, _, _ := bytes.Cut(address[2:], []byte{0})
	return string(path), len(path) > 0
}

// connectUnix connects a socket of contained code to another program's, after a yes. The
// sandbox's mounts hide that socket; this process connects from outside them.
func (n *Network) connectUnix(c *call, path string) error {
	if path[0] != '/' {
		dir, err := os.Readlink(c.procPath("cwd"))
		if err != nil {
			return errProceed
		}
		path = dir + "/" + path
	}
	// The descriptor keeps to the socket that is judged, whatever happens to its path.
	target, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return errProceed
	}
	defer unix.Close(target)
	pinned := "/proc/self/fd/" + strconv.Itoa(target)
	real, err := os.Readlink(pinned)
	var info unix.Stat_t
	if err != nil || unix.Fstat(target, &info) != nil || info.Mode&unix.S_IFMT != unix.S_IFSOCK || n.spec.LeavesInReach(real) {
		return errProceed
	}
	inode, ofHost := sandbox.HostSocketAt(real)
	<-n.attached
	var seen unix.Stat_t
	if !ofHost && unix.Stat(n.rootPath(real), &seen) == nil && seen.Dev == info.Dev && seen.Ino == info.Ino {
		return errProceed // the sandbox's own
	}
	if err := n.permits.unixSocket(real, inode, info.Uid); err != nil {
		return err
	}
	socket, err := c.socket()
	if err != nil {
		return errProceed
	}
	defer unix.Close(socket)
	return connect(socket, &unix.SockaddrUnix{Name: pinned})
}

// unixSocket decides about the socket at a real path. inode is 0 if no program of this machine's network is bound to it.
func (p *permits) unixSocket(real string, inode uint64, uid uint32) error {
	to := rules.Destination{Socket: real}
	if slices.ContainsFunc(p.Spec.Hidden, func(hidden string) bool { return file.Within(file.RealOr(hidden), real) }) {
		p.noteIfFailed("Contained code may not connect to " + real + ", which lies with the user's credentials or Gatepost's state.")
		return refusal{}
	}
	if isUnneeded(to) {
		return p.host(to)
	}
	// Who started it does not count: the session's `git push` leaves git's cache of credentials behind.
	var o owner
	if inode != 0 {
		o = p.ownerOf(inode, uid)
	}
	return p.ask(to, o.name)
}
