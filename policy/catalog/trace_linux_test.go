package catalog

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gatepost/workspace/fixture"
)

// tracedCall matches a line of strace -f -y: the call, the directory that its
// first path is relative to, that path, and the remainder.
var tracedCall = regexp.MustCompile(`(?m)^\d+ +(\w+)\((?:\w+<([^>]*)>, )?(?:"([^"]*)")?(.*)$`)

// helpers are the programs that one is known to do its work through.
func helpers(program string) string {
	return map[string]string{
		"ag": "sh git", "apt-cache": "dpkg", "apt-mark": "dpkg", "diff3": "diff", "dpkg": "dpkg-query", "xargs": "echo", "sdiff": "diff",
	}[program]
}

// sideEffects runs a shell line and reports what it wrote, launched or tried to
// reach. Connections are made to fail, so nothing is reached. A program may use
// temporary files and its own state in the home's dot directories.
func sideEffects(t *testing.T, w *fixture.World, program, line string) (effects []string) {
	t.Helper()
	log := filepath.Join(t.TempDir(), "trace")
	out := runBriefly(w, "strace", "-f", "-qq", "-y", "-o", log, "-e", "status=successful,failed", "-e", "inject=connect:error=ENETUNREACH",
		"-e", "trace=connect,/^(execve|creat|open|mkdir|mknod|rename|unlink|rmdir|link|symlink|f?chmod|[fl]?chown|truncate)(at2?)?$", "bash", "-c", line)
	trace, _ := os.ReadFile(log)
	if len(trace) == 0 {
		t.Skip("strace cannot trace here:", out)
	}
	expected := strings.Join([]string{"bash", program, helpers(program)}, " ")
	scripted := false // a script is made of launches
	for _, m := range tracedCall.FindAllStringSubmatch(string(trace), -1) {
		call, path, rest := m[1], m[3], m[4]
		if !filepath.IsAbs(path) {
			path = filepath.Join(w.Path(m[2]), path)
		}
		switch {
		case call == "connect":
			// fuser resolves a port's name, and Google's kubectl asks its default server for a version.
			local := Listed("fuser kubectl", program) && (strings.Contains(rest, `"127.0.0.1"`) || strings.Contains(rest, `"::1"`))
			if strings.Contains(rest, "AF_INET") && !local {
				effects = append(effects, "connects"+rest)
			}
		case strings.Contains(rest, ") = -1 "):
		case call == "execve":
			if name := filepath.Base(path); !scripted && !Listed(expected, name) && !strings.Contains(line, name) {
				effects = append(effects, "launches "+name)
			}
			scripted = scripted || isScript(path)
		case strings.HasPrefix(call, "open") && !strings.Contains(rest, "O_WRONLY") && !strings.Contains(rest, "O_RDWR") && !strings.Contains(rest, "O_CREAT"):
		case !slices.ContainsFunc([]string{"/dev/", "/proc/", "/tmp/hsperfdata_", w.Dirs.Temp, w.Dirs.Home + "/."}, func(own string) bool { return strings.HasPrefix(path, own) }):
			effects = append(effects, "writes "+strings.TrimPrefix(path, w.Root+"/"))
		}
	}
	return effects
}

func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 2)
	_, _ = file.Read(start)
	return bytes.Equal(start, []byte("#!"))
}

func tracedProject(t *testing.T) *fixture.World {
	t.Helper()
	fixture.Need(t, "strace")
	fixture.Need(t, "bash")
	w := fixture.New(t)
	for name, text := range map[string]string{
		"README.md": "# App\n", "package.json": "{}\n", "go.mod": "module app\n", "src/main.go": "package main\n", "src/app.ts": "export {}\n",
		"docs/guide.md": "# Guide\n", ".gitignore": "build/\n.env\n", "build/app": "", ".env": "TOKEN=1\n",
	} {
		w.Write(name, text)
	}
	w.Git("add", ".")
	w.Git("commit", "-qm", "Start")
	return w
}

func TestReadExamplesOnlyRead(t *testing.T) {
	w, budget := tracedProject(t), withinBudget()
	for _, program := range Programs() {
		if !installed(program) {
			continue
		}
		examples, err := builtIn.Check(program)
		if err != nil {
			t.Error(err)
		}
		for line, want := range examples {
			if want != "allow read" {
				continue
			}
			t.Run(line, func(t *testing.T) {
				t.Parallel()
				budget(t)
				for _, found := range sideEffects(t, w, program, line) {
					t.Error(found)
				}
			})
		}
	}
}

func TestTraceSeesSideEffects(t *testing.T) {
	w := tracedProject(t)
	got := sideEffects(t, w, "sort", `sort -o out.txt README.md; mkdir docs/new; "un"ame; : </dev/tcp/127.0.0.1/9`)
	if len(got) != 4 || !slices.Equal(got[:3], []string{"writes out.txt", "writes docs/new", "launches uname"}) || !strings.HasPrefix(got[3], "connects") {
		t.Errorf("got %q, want two writes, a launch and a connection", got)
	}
}
