package network

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/sys/unix"

	"gatepost/policy/rules"
	"gatepost/workspace/file"
)

// The addresses that stand for names are 198.18.0.0/15, which is reserved for tests and never routed.
const (
	firstStandIn = 198<<24 | 18<<16 + 1
	maxNames     = 1<<17 - 2
)

const maxResolverFile = 16 << 20

func nameServer() netip.AddrPort { return netip.AddrPortFrom(ownAddress(), 53) }

// names is the sandbox's name server. It gives each name an address that stands for it, and asks
// no other server: a question could carry data out before anybody has approved its host.
type names struct {
	mu      sync.Mutex
	ordered []string
	index   map[string]int
}

func newNames() *names { return &names{index: map[string]int{}} }

// resolverFiles returns the texts that send the sandbox's lookups to its name server, by real path.
func resolverFiles() map[string]string {
	files := map[string]string{}
	own := "nameserver " + ownAddress().String() + "\n"
	// Where systemd-resolved runs, the file names this address already.
	if text, err := file.ReadText("/etc/resolv.conf", maxResolverFile); err == nil && !usesOnly(text, own) {
		files[file.RealOr("/etc/resolv.conf")] = own + "search .\n" // or the machine's own domain is added to short names
	}
	// A name that the hosts file puts elsewhere must be known by name when code connects.
	hosts, _ := file.ReadText("/etc/hosts", maxResolverFile)
	var local strings.Builder
	elsewhere := false
	for line := range strings.Lines(hosts) {
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		if addr, err := netip.ParseAddr(fields[0]); err == nil && onLoopback(addr) {
			local.WriteString(line)
		} else if err == nil && !strings.Contains(line, "ip6-") {
			elsewhere = true
		}
	}
	if elsewhere {
		files[file.RealOr("/etc/hosts")] = local.String()
	}
	return files
}

// usesOnly reports whether a resolv.conf has this line, no other server, and no domain to add to names.
func usesOnly(text, server string) bool {
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.Join(strings.Fields(line), " "), " ")
		if key == "nameserver" && line != server || (key == "search" || key == "domain") && value != "." {
			return false
		}
	}
	return strings.Contains("\n"+text, "\n"+server)
}

// start answers questions for the rest of this process's life. note hears of those that it cannot answer.
func (n *names) start(ns *namespace, note func(string)) error {
	socket, err := ns.bound(unix.SOCK_DGRAM, nameServer())
	if err != nil {
		return err
	}
	defer socket.Close()
	conn, err := net.FilePacketConn(socket)
	if err != nil {
		return err
	}
	go func() {
		buffer := make([]byte, 4096)
		for {
			size, asker, err := conn.ReadFrom(buffer)
			if errors.Is(err, net.ErrClosed) {
				return
			}
			if reply, ok := n.reply(buffer[:size], note); ok {
				_, _ = conn.WriteTo(reply, asker) // the asker tries again
			}
		}
	}()
	return nil
}

func (n *names) reply(query []byte, note func(string)) ([]byte, bool) {
	var parser dnsmessage.Parser
	header, err := parser.Start(query)
	if err != nil {
		return nil, false
	}
	question, err := parser.Question()
	if err != nil {
		return nil, false
	}
	reply := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: header.ID, Response: true, RecursionDesired: header.RecursionDesired, RecursionAvailable: true},
		Questions: []dnsmessage.Question{question},
	}
	name := strings.ToLower(strings.TrimSuffix(question.Name.String(), "."))
	switch question.Type {
	case dnsmessage.TypeA:
		addr, ok := n.addressOf(name)
		if !ok {
			reply.RCode = dnsmessage.RCodeNameError
			break
		}
		const hour = 3600
		answer := dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET, TTL: hour}
		reply.Answers = []dnsmessage.Resource{{Header: answer, Body: &dnsmessage.AResource{A: addr.As4()}}}
	case dnsmessage.TypeSRV, dnsmessage.TypeTXT, dnsmessage.TypeMX:
		note("Contained code can look up addresses only, not the " + strings.TrimPrefix(question.Type.String(), "Type") + " record of " + name + ".")
	}
	packed, err := reply.Pack()
	return packed, err == nil
}

// addressOf returns the address that stands for a name, and false for a name that cannot exist.
func (n *names) addressOf(name string) (netip.Addr, bool) {
	to, err := rules.NewDestination(name, 1)
	if err != nil || slices.Contains([]string{"invalid", "example"}, name[strings.LastIndexByte(name, '.')+1:]) {
		return netip.Addr{}, false
	}
	if own, _ := os.Hostname(); to.Local() || strings.EqualFold(name, own) {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1}), true
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	at, known := n.index[name]
	if !known {
		at = len(n.ordered)
		if at == maxNames {
			return netip.Addr{}, false
		}
		n.index[name], n.ordered = at, append(n.ordered, name)
	}
	return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, uint32(firstStandIn+at)))), true
}

// hostAt returns the name for which an address stands, or else the address itself.
func (n *names) hostAt(addr netip.Addr) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	if addr.Is4() {
		if at := int64(binary.BigEndian.Uint32(addr.AsSlice())) - firstStandIn; at >= 0 && at < int64(len(n.ordered)) {
			return n.ordered[at]
		}
	}
	return addr.String()
}
