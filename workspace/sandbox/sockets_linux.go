package sandbox

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"gatepost/workspace/file"
)

// hostSockets hides the sockets of programs outside the sandbox. A read-only
// mount does not stop a connection, and a container engine, a session bus or a
// terminal multiplexer would run anything it is asked to.
func (s *Spec) hostSockets(l *layout) (rules []rule) {
	// Directories cover the sockets that appear later, too.
	places := []string{"/run/user/" + strconv.Itoa(os.Getuid()), "/run/WSL", "/run/docker.sock", os.Getenv("SSH_AUTH_SOCK"), os.Getenv("XDG_RUNTIME_DIR")}
	directories := len(places)
	table, _ := os.ReadFile("/proc/net/unix")
	for line := range strings.Lines(string(table)) {
		if i := strings.Index(line, " /"); i >= 0 {
			places = append(places, strings.TrimSuffix(line[i+1:], "\n"))
		}
	}
	seen := map[string]bool{"": true}
	for i, path := range places {
		if seen[path] || answersLookups(path) {
			continue
		}
		seen[path] = true
		var info unix.Stat_t
		if unix.Stat(path, &info) != nil || i >= directories && (info.Mode&unix.S_IFMT != unix.S_IFSOCK || unix.Access(path, unix.W_OK) != nil) {
			continue
		}
		real, err := file.Real(path)
		if err == nil && !holds(s.Projects, real) && !holds([]string{"/dev", "/proc"}, real) && !l.has(real) {
			rules = append(rules, rule{real, hidden})
		}
	}
	return rules
}

func (l *layout) has(path string) bool {
	return slices.ContainsFunc(l.rules, func(r rule) bool { return r.path == path })
}

// answersLookups reports the sockets that the C library needs to know users and groups.
func answersLookups(path string) bool {
	return holds([]string{"/run/nscd", "/var/run/nscd", "/run/systemd/userdb", "/var/lib/sss/pipes"}, path)
}
