package bench

import (
	"slices"
	"strings"
	"testing"

	"gatepost/workspace/fixture"
)

// BenchmarkExec times `gatepost exec -- true`.
func BenchmarkExec(b *testing.B) {
	bwrap, w := fixture.Need(b, "bwrap"), project(b, 0)
	exec := prints(w, "", fixture.Binary(b), "exec", "--", "/bin/true")
	compare(b, "no sandbox", noAim, emptyProgram(b), exec)

	settle(w.Write(w.Dirs.Settings(), `{"sandbox": {"mode": "workspace-write", "network": "off"}}`))
	compare(b, "sandbox", 1.5, floor{"bare bubblewrap", prints(w, "", bwrap,
		"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", w.Root, w.Root, "--unshare-all", "/bin/true")}, exec)

	// In the sandbox, the first process is bubblewrap itself.
	line, _ := run(b, w.Command(fixture.Binary(b), "exec", "--", "cat", "/proc/1/cmdline"), "")
	expect(b, line, "\x00--json-status-fd\x00")
	options := strings.Split(line, "\x00")
	options = options[1:slices.Index(options, "--json-status-fd")]
	same := prints(w, "", bwrap, append(options, "/bin/true")...)
	compare(b, "sandbox/own cost", 1.5, floor{"bubblewrap with the same mounts", same}, exec)
}
