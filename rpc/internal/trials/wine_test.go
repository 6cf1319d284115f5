//go:build unix

package trials

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"gatepost/workspace/fixture"
)

const (
	windowsProgram = `C:\gatepost.exe`
	windowsHome    = `C:\users\Jo O'Neil`
	windowsProject = `C:\Work\My App`
)

// wine is the Windows that .ci/steps/60-windows.sh sets up, with a git project. It
// has one user, so its tests run one at a time, and each starts with an empty home.
type wine struct {
	*fixture.World
	t      *testing.T
	prefix string
}

func newWine(t *testing.T, settings string) *wine {
	prefix := os.Getenv("GATEPOST_TEST_WINE")
	if prefix == "" {
		t.Skip("needs Wine: run .ci/steps/60-windows.sh")
	}
	w := &wine{World: fixture.New(t), t: t, prefix: prefix}
	w.Root, w.Dirs.Home = w.onLinux(windowsProject), w.onLinux(windowsHome)
	hidden, err := filepath.Glob(w.Path("~/.*"))
	must(t, err)
	for _, path := range append(hidden, filepath.Dir(w.Root)) {
		must(t, os.RemoveAll(path))
	}
	w.Write("README.md", "# App\n")
	w.Write(".gitignore", ".env\n")
	w.Write(".env", "TOKEN=x\n")
	w.Write("package.json", `{"scripts": {"test": "jest"}}`)
	w.Git("init", "-q", "-b", "main")
	w.Write("~/.config/gatepost/settings.json", settings)
	return w
}

// onLinux returns where a plain path on drive C is.
func (w *wine) onLinux(path string) string {
	return filepath.Join(w.prefix, "drive_c", strings.ReplaceAll(path[len(`C:`):], `\`, "/"))
}

func (w *wine) env() []string {
	// Wine finds its server through TMPDIR.
	return []string{"WINEPREFIX=" + w.prefix, "WINEDEBUG=-all", "TMPDIR=" + os.TempDir(), "USER=" + filepath.Base(w.Dirs.Home), "HOME=" + w.Base}
}

// command prepares a Linux program that starts Windows ones, in the project.
func (w *wine) command(stdin, program string, args ...string) *exec.Cmd {
	cmd := w.Command(fixture.Need(w.t, program), args...)
	cmd.Env, cmd.Stdin = append(cmd.Env, w.env()...), strings.NewReader(stdin)
	return cmd
}

func (w *wine) result(cmd *exec.Cmd) fixture.Result {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		w.t.Error(err)
	}
	return fixture.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// gatepost runs the Windows build, which must succeed, and returns its output.
func (w *wine) gatepost(stdin string, args ...string) string {
	w.t.Helper()
	got := w.result(w.command(stdin, "wine", append([]string{windowsProgram}, args...)...))
	if got.Code != 0 {
		w.t.Errorf("gatepost %s: %+v", strings.Join(args, " "), got)
	}
	return got.Stdout
}

// shortName returns the 8.3 name of an entry of the project. Wine makes up its own, where Windows has GIT~1.
func (w *wine) shortName(name string) string {
	listing := w.result(w.command("", "wine", "cmd", "/c", "dir", "/x", "/a")).Stdout
	found := regexp.MustCompile(`(\S+~\S+) +` + regexp.QuoteMeta(name) + `\s`).FindStringSubmatch(listing)
	if found == nil {
		w.t.Fatalf("%s has no short name in %s", name, listing)
	}
	return found[1]
}

func (w *wine) encode(value any) string {
	data, err := json.Marshal(value)
	must(w.t, err)
	return string(data)
}

// verdictCase is a call, its verdict and, if given, the kind of one of its findings.
// The tool is a file tool or the name of a shell.
type verdictCase struct{ tool, subject, want string }

// batch returns the cases as input for `gatepost check --batch`.
func (w *wine) batch(cases []verdictCase) string {
	var lines strings.Builder
	for _, c := range cases {
		call := map[string]any{"tool": c.tool, "input": map[string]string{"path": c.subject, "content": "x"}}
		if c.tool == "bash" || c.tool == "powershell" {
			call = map[string]any{"tool": "shell", "input": map[string]string{"command": c.subject, "shell": c.tool}}
		}
		lines.WriteString(w.encode(call) + "\n")
	}
	return lines.String()
}

// check judges the cases in one run.
func (w *wine) check(cases []verdictCase) {
	w.t.Helper()
	answers := strings.Split(strings.TrimSpace(w.gatepost(w.batch(cases), "check", "--batch")), "\n")
	if len(answers) != len(cases) {
		w.t.Fatalf("%d answers to %d calls: %q", len(answers), len(cases), answers)
	}
	for i, c := range cases {
		// On a busy machine, Wine can stall for longer than one analysis may take.
		for tries := 0; tries < 3 && strings.Contains(answers[i], `"rule":"limit"`); tries++ {
			answers[i] = w.gatepost(w.batch(cases[i:i+1]), "check", "--batch")
		}
		verdict, kind, _ := strings.Cut(c.want, " ")
		if !strings.Contains(answers[i], `"decision":"`+verdict+`"`) || kind != "" && !strings.Contains(answers[i], `"`+kind+`"`) {
			w.t.Errorf("%s %s\nwant %s\n got %.500s", c.tool, c.subject, c.want, answers[i])
		}
	}
}

// payload is a hook's input in the form that most agents share.
func (w *wine) payload(event, cwd, tool string, input map[string]string) string {
	return w.encode(map[string]any{
		"hook_event_name": event, "session_id": "s", "tool_use_id": tool + input["command"] + input["file_path"],
		"cwd": cwd, "tool_name": tool, "tool_input": input,
	})
}
