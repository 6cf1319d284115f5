package agent

import "testing"

func TestWindowsCommandsReadBackAndOlderOnesAreFaulty(t *testing.T) {
	for _, name := range []string{Claude, VSCode} {
		f := Named(name).entryFile()
		for _, program := range []string{"C:/bin/gatepost.exe", "C:/Users/Jo O'Neil/$x (1)/gatepost.exe", "//host/a b/''/’/gatepost.exe"} {
			line, err := f.command("windows", f.Gates[0], program)
			e := entry{event: f.Gates[0], fields: object{"command": line}}
			e.program = f.programOf(e.fields)
			if err != nil || e.program != program || !f.suitsShell("windows", e) {
				t.Errorf("%s reads back as %q, %v", line, e.program, err)
			}
		}
		quoted := entry{event: f.Gates[0], program: "C:/a b/gatepost.exe", fields: object{"command": "'C:/a b/gatepost.exe' hook " + name}}
		if f.programOf(quoted.fields) != quoted.program || f.suitsShell("windows", quoted) || !f.suitsShell("linux", quoted) {
			t.Errorf("%s: a line that is quoted for POSIX must be found, and be faulty only on Windows", name)
		}
	}
}
