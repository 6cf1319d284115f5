package state

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"syscall"

	"golang.org/x/sys/unix"
)

// ListeningSocket is a TCP socket that accepts connections.
type ListeningSocket struct {
	Address netip.AddrPort
	UID     uint32
	Inode   uint64
}

// OnLoopback reports whether the socket accepts connections to localhost.
func (s ListeningSocket) OnLoopback() bool {
	return s.Address.Addr().IsLoopback() || s.Address.Addr().IsUnspecified()
}

// Listener finds the program that listens on a port of this machine's loopback.
func Listener(port uint16) (Program, bool) {
	sockets, _ := ListeningSockets()
	for _, s := range sockets {
		if s.Address.Port() == port && s.OnLoopback() {
			return HolderOf(s.Inode)
		}
	}
	return Program{}, false
}

// ListeningSockets lists those of this process's network. It asks through netlink,
// since reading /proc/net/tcp walks the table of all connections and takes milliseconds.
func ListeningSockets() ([]ListeningSocket, error) {
	diag, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, err
	}
	defer unix.Close(diag)
	return ListeningSocketsOf(diag)
}

// ListeningSocketsOf lists those of the network in which a NETLINK_SOCK_DIAG socket was made.
func ListeningSocketsOf(diag int) (sockets []ListeningSocket, err error) {
	for _, family := range []byte{unix.AF_INET, unix.AF_INET6} {
		if err := unix.Sendto(diag, listenersRequest(family), 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
			return nil, err
		}
		sockets, err = readListeners(diag, sockets)
		if err != nil {
			return nil, err
		}
	}
	return sockets, nil
}

// listenersRequest is a struct nlmsghdr and a struct inet_diag_req_v2; see sock_diag(7).
func listenersRequest(family byte) []byte {
	const requestSize = 56
	message := make([]byte, unix.NLMSG_HDRLEN+requestSize)
	binary.NativeEndian.PutUint32(message, uint32(len(message)))
	binary.NativeEndian.PutUint16(message[4:], unix.SOCK_DIAG_BY_FAMILY)
	binary.NativeEndian.PutUint16(message[6:], unix.NLM_F_REQUEST|unix.NLM_F_DUMP)
	request := message[unix.NLMSG_HDRLEN:]
	request[0], request[1] = family, unix.IPPROTO_TCP
	binary.NativeEndian.PutUint32(request[4:], 1<<unix.BPF_TCP_LISTEN)
	return message
}

func readListeners(diag int, sockets []ListeningSocket) ([]ListeningSocket, error) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := unix.Read(diag, buffer)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return nil, err
		}
		messages, err := syscall.ParseNetlinkMessage(buffer[:n])
		if err != nil {
			return nil, err
		}
		for _, m := range messages {
			switch m.Header.Type {
			case unix.NLMSG_DONE:
				return sockets, nil
			case unix.NLMSG_ERROR:
				return nil, errors.New("the kernel does not list its sockets")
			}
			sockets = append(sockets, parseListener(m.Data))
		}
	}
}

// parseListener reads a struct inet_diag_msg.
func parseListener(data []byte) ListeningSocket {
	const port, address, uid, inode = 4, 8, 64, 68
	addr := netip.AddrFrom16([16]byte(data[address:])).Unmap()
	if data[0] == unix.AF_INET {
		addr = netip.AddrFrom4([4]byte(data[address:]))
	}
	return ListeningSocket{
		Address: netip.AddrPortFrom(addr, binary.BigEndian.Uint16(data[port:])),
		UID:     binary.NativeEndian.Uint32(data[uid:]),
		Inode:   uint64(binary.NativeEndian.Uint32(data[inode:])),
	}
}
