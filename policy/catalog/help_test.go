//go:build unix

package catalog

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"gatepost/policy/effect"
	"gatepost/workspace/fixture"
)

// helpFlag is one line of a program's help: the spellings of a flag, and the
// placeholder of its value.
type helpFlag struct {
	names []string
	value string
	arity arity
}

var (
	helpLine = regexp.MustCompile(`(?m)^ {1,8}(-\w,? +)?(-\S.*?)(?: {2,}|\t|$)`)
	spelling = regexp.MustCompile(`^(--?\w[\w.-]*?)(?:\.\.\.)?(|[= ]?\[.*\]|=\S+| <.*>(?:\.\.\.)?| \S+)$`)
	// yargs and its like give a flag's type after the description, if at all.
	typedHelp         = regexp.MustCompile(`\[(boolean|string|number|array)\]`)
	namesAnotherThing = regexp.MustCompile(`(?i)file|dir|path|prog|cmd|command`)
)

// parseHelp finds the flags in a help text. It leaves out lines that it cannot read.
func parseHelp(text string) []helpFlag {
	var flags []helpFlag
lines:
	for _, line := range helpLine.FindAllStringSubmatch(text, -1) {
		var f helpFlag
		spellings := strings.Split(strings.ReplaceAll(line[2], ", -", "\n-"), "\n")
		if line[1] != "" {
			spellings = append(spellings, strings.TrimRight(line[1], ", "))
		}
		for _, s := range spellings {
			m := spelling.FindStringSubmatch(s)
			if m == nil || strings.ContainsAny(s[len(s)-1:], ",:") || strings.Contains(s, " --") || strings.HasSuffix(s, ".") && !strings.HasSuffix(s, "...") {
				continue lines
			}
			f.names = append(f.names, m[1])
			if value := strings.TrimLeft(m[2], " ="); strings.HasPrefix(value, "[") {
				f.value, f.arity = value, attachedValue
			} else if value != "" {
				f.value, f.arity = value, anyValue
			}
		}
		flags = append(flags, f)
	}
	return flags
}

// disagreement says how an entry contradicts a line of help. It is settled
// when no other version or namesake of the program would explain it.
func disagreement(e *Entry, h helpFlag) (problem string, settled bool) {
	use, listed := Use{Entry: e}, false
	for _, name := range h.names {
		f, ok := use.lookup(name)
		listed = listed || ok
		settled = settled || ok && strings.HasPrefix(name, "--")
		switch {
		case ok && f.arity == noValue && h.arity == anyValue:
			problem = name + " is listed as a switch, but takes " + h.value
		case ok && f.arity == anyValue && h.arity == noValue:
			problem = name + " is listed with a value, but takes none"
		}
	}
	if !listed && e.anyFlag && e.action.Kind.Risk() == effect.Low && namesAnotherThing.MatchString(h.value) {
		return h.names[0] + " takes " + h.value + ", but passes as harmless", false
	}
	return problem, settled
}

// misleadingHelp reports whether a command's help is known to show a flag
// otherwise than the program reads it.
func misleadingHelp(command string, h helpFlag) bool {
	return slices.ContainsFunc(h.names, func(name string) bool {
		return Listed(map[string]string{
			// The help leaves out the value.
			"ag": "-G", "coverage run": "-m", "file": "-P", "pkg-config": "--atleast-version", "pkgconf": "--atleast-version",
			"prove": "-I -M -P -e", "shasum": "-a", "unzip": "-x", "uv run": "-m -s", "zip": "-x",
			"uvu": "-i -r", "vale": "--config --glob --minAlertLevel --output",
			"knip":         "--include --exclude --tags --fix-type --preprocessor --reporter --max-issues",
			"svelte-check": "--workspace --output --tsconfig --ignore --threshold",
			"npm ci":       "--omit --include", "npm ls": "--depth --omit --include", "npm pack": "--pack-destination", "npm exec": "--package", "npx": "--package",
			// The help shows operands, or the value of another spelling.
			"dpkg": "--compare-versions", "pnpm install": "-s", "dpkg-query": "-L -S", "sort": "-c -C", "strace": "-q -qq -x -yy", "xxd": "-r",
			"npm-run-all": "-p --serial", "run-p": "-p --serial", "run-s": "-p --serial",
		}[command], name)
	})
}

// mayRunUnasked reports whether some use of the entry is of low risk or has a preset.
func mayRunUnasked(e *Entry) bool {
	return e.action.Kind.Risk() == effect.Low || e.action.Preset != "" ||
		slices.ContainsFunc(e.when, func(v variant) bool { return effect.Kind(v.Does).Risk() == effect.Low || v.Preset != "" })
}

// tables returns a program's entry and those of its file's subcommands, by command.
func tables(program string) map[string]*Entry {
	root := builtIn.Find(program)
	entries := map[string]*Entry{program: root}
	if !root.branches {
		return entries
	}
	for _, header := range regexp.MustCompile(`(?m)^\[([a-z][\w.-]*)\]`).FindAllStringSubmatch(root.sources[0].file.text, -1) {
		e, names := root, strings.Split(header[1], ".")
		for i := 0; i < len(names) && e != nil; i++ {
			e, _ = e.sub(names[i])
		}
		if e != nil {
			entries[program+" "+strings.Join(names, " ")] = e
		}
	}
	return entries
}

// installed reports whether a program other than Gatepost itself is on the PATH.
func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil && program != "gatepost"
}

// runBriefly runs a program in the world's project, and ends it and its children if it lingers.
func runBriefly(w *fixture.World, words ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.WaitDelay = w.Root, time.Second
	// Without these, some programs look for updates, refresh an index or cache bytecode.
	cmd.Env = append(w.Env(), "COLUMNS=200", "NO_COLOR=1", "CHECKPOINT_DISABLE=1", "COREPACK_ENABLE_NETWORK=0", "GIT_OPTIONAL_LOCKS=0",
		"NPM_CONFIG_UPDATE_NOTIFIER=false", "PIP_DISABLE_PIP_VERSION_CHECK=1", "PYTHONDONTWRITEBYTECODE=1", "RUSTUP_AUTO_INSTALL=0",
		"DOTNET_CLI_TELEMETRY_OPTOUT=1", "TMUX_TMPDIR="+w.Dirs.Temp)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	out, _ := cmd.CombinedOutput()
	return string(out)
}

// withinBudget returns a function that skips a test once the others have used
// 30 seconds, unless GATEPOST_TEST_CATALOG asks for every program.
func withinBudget() func(*testing.T) {
	start := time.Now()
	return func(t *testing.T) {
		t.Helper()
		if time.Since(start) > 30*time.Second && os.Getenv("GATEPOST_TEST_CATALOG") == "" {
			t.Skip("out of time; set GATEPOST_TEST_CATALOG=1 to check every program")
		}
	}
}

// TestFlagsAgreeWithHelp compares entries with the programs that are installed.
// What another version could explain fails only with GATEPOST_TEST_CATALOG set.
func TestFlagsAgreeWithHelp(t *testing.T) {
	w, budget := fixture.New(t), withinBudget()
	for _, program := range Programs() {
		// git answers --help with a manual page.
		if !installed(program) || program == "git" {
			continue
		}
		for command, e := range tables(program) {
			if !mayRunUnasked(e) || len(e.flags) == 0 && !e.anyFlag {
				continue
			}
			t.Run(command, func(t *testing.T) {
				t.Parallel()
				budget(t)
				help := runBriefly(w, append(strings.Fields(command), "--help")...)
				flags := parseHelp(help)
				valued := slices.ContainsFunc(flags, func(h helpFlag) bool { return h.arity != noValue })
				if len(flags) == 0 || len(flags) > 30 && !valued || typedHelp.MatchString(help) {
					t.Skip("its help does not show which flags take a value")
				}
				for _, h := range flags {
					switch problem, settled := disagreement(e, h); {
					case problem == "" || misleadingHelp(command, h):
					case settled || os.Getenv("GATEPOST_TEST_CATALOG") != "":
						t.Error(problem)
					default:
						t.Log("in this version,", problem)
					}
				}
			})
		}
	}
}

func TestHelpComparisonFindsWrongFlags(t *testing.T) {
	e, anyFlag := blank(), true
	if err := e.apply(&table{Does: "read", AnyFlag: &anyFlag, Switches: "-k --key -r", Options: map[string]string{"text": "--zero -t"}}); err != nil {
		t.Fatal(err)
	}
	var problems []string
	for _, h := range parseHelp(`Usage: x [OPTION]...
  -k, --key=KEY        sort by a key
  -r                   reverse
  -t <char>            the separator
      --zero           end lines with NUL
      --color[=WHEN]   colour the output
  -o, --output FILE    write here
`) {
		if problem, _ := disagreement(e, h); problem != "" {
			problems = append(problems, problem)
		}
	}
	want := []string{"-k is listed as a switch, but takes KEY", "--zero is listed with a value, but takes none", "--output takes FILE, but passes as harmless"}
	if !slices.Equal(problems, want) {
		t.Errorf("got %q, want %q", problems, want)
	}
}
