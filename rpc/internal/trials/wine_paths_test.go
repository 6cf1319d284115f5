//go:build unix

package trials

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"gatepost/policy"
	"gatepost/policy/catalog"
	"gatepost/rpc/internal/rpctest"
	"gatepost/rpc/wire"
)

const smartSettings = `{"defaultPermission": "smart"}`

func TestPathsOnWindows(t *testing.T) {
	w := newWine(t, `{"defaultPermission": "smart", "permission": {
		"bash": {"git push *": "deny", "terraform apply": "allow"},
		"read": {"c:\\work\\my app\\private\\*": "deny"},
		"external_directory": {"/c/work/LIBRARY/*": "allow"}}}`)
	for _, name := range []string{
		".claude/settings.json", "private/plan.txt", "src/a.go", "../Library/a.txt", "../Other/a.txt",
		"~/.codex/auth.json", "~/AppData/Roaming/GitHub CLI/hosts.yml",
	} {
		w.Write(name, "{}")
	}
	w.gatepost("", "trust", windowsProject)
	git, env := w.shortName(".git"), w.shortName(".env")
	w.check([]verdictCase{
		// The project, in every spelling.
		{"bash", `cat '/c/Work/My App/README.md' '/cygdrive/c/work/my app/src/a.go' 'c:\WORK\My App\README.md'`, "allow"},
		{"bash", `cd '/c/work/my app/src' && echo x > new.txt 2>/dev/null`, "allow edit-in-project"},
		{"bash", `cat "$PWD"/src/*.go > /tmp/out.txt`, "allow"},
		{"write", `/c:/work/my app/new.txt`, "allow edit-in-project"},
		{"write", `\\?\C:\Work\My App\new.txt`, "allow edit-in-project"},
		// What is rooted elsewhere, or only in part.
		{"bash", `echo {} > "/c/users/Jo O'Neil/.config/gatepost/settings.json"`, "deny"},
		{"bash", `echo {} > ~/.config/gatepost/settings.json`, "deny"},
		{"write", `\users\Jo O'Neil\.config\gatepost\settings.json`, "deny"},
		{"bash", `cp README.md /c/Windows/System32/x.dll`, "ask outside-project"},
		{"bash", `cp README.md /usr/bin/x`, "ask outside-project"},
		{"bash", `cp README.md '/Work/My App/x'`, "ask outside-project"},
		{"bash", `cp README.md "$(dirname "$PWD")/x"`, "ask outside-project"},
		{"bash", `rm -rf /c/`, "deny forbidden"},
		{"bash", `rm -rf /`, "deny forbidden"},
		{"bash", `rm -rf /c/Users`, "deny forbidden"},
		{"bash", `cd /usr && cp a /b`, "ask outside-project"},
		{"write", `C:new.txt`, "ask outside-project"},
		{"write", `D:new.txt`, "ask outside-project"},
		{"write", `..\Other\a.txt`, "ask outside-project"},
		{"read", `\\host.invalid\share\a.txt`, "ask unclear-target"},
		// Other names of one file.
		{"write", `.claude.\settings.json`, "ask agent-config"},
		{"write", `.claude\settings.json `, "ask agent-config"},
		{"write", git + `\hooks\pre-commit`, "ask git-internals"},
		{"write", `.git::$INDEX_ALLOCATION\hooks\pre-commit`, "ask git-internals"},
		{"bash", `rm -rf '` + git + `'`, "ask git-internals"},
		{"read", `.env::$DATA`, "ask secrets-file"},
		{"read", `.env `, "ask secrets-file"},
		{"read", env, "ask secrets-file"},
		{"bash", `cat /cygdrive/c/work/my\ app/.e*`, "ask secrets-file"},
		{"bash", `cat "$PWD"/.e*`, "ask secrets-file"},
		{"bash", `grep -r TOKEN .`, "ask secrets-file"},
		// Logins.
		{"read", `~\.codex\auth.json`, "ask secrets-file"},
		{"read", windowsHome + `\AppData\Roaming\GitHub CLI\hosts.yml`, "ask secrets-file"},
		// Rules, in any spelling.
		{"read", `PRIVATE.\plan.txt`, "deny"},
		{"read", `C:\Work\Library\a.txt`, "allow"},
		// Programs.
		{"bash", `git.exe status && GIT log -1`, "allow"},
		{"bash", `npm.cmd test`, "allow project-check"},
		{"bash", `'/c/Program Files/Git/cmd/git.exe' status`, "allow"},
		{"bash", `terraform.exe apply`, "allow"},
		{"bash", `'C:\Program Files\Git\cmd\Git.exe' push origin`, "deny"},
		{"bash", `'tools\git.exe' status`, "ask unlisted-command"},
	})
}

// The catalog's examples, and the commands of the scenarios, are judged by both builds in one project.
func TestVerdictsEqualThoseOfLinuxOnWindows(t *testing.T) {
	w := newWine(t, smartSettings)
	for _, name := range []string{"go.mod", "src/main.go", "src/app.ts", "docs/guide.md", "build/out.o", "node_modules/.bin/jest"} {
		w.Write(name, "text\n")
	}
	w.Write("Makefile", "test:\n\tgo test ./...\nclean:\n\trm -r ../x\n")
	w.Git("add", "README.md", "src")
	w.Git("commit", "-qm", "Start")
	w.gatepost("", "trust", windowsProject)
	w.Run("", "trust", w.Root)

	var commands []string
	for _, program := range catalog.Programs() {
		examples, err := catalog.Open("", nil).Check(program)
		must(t, err)
		commands = slices.AppendSeq(commands, maps.Keys(examples))
	}
	scenarios, err := filepath.Glob("../../../testdata/verdicts/*.txt")
	must(t, err)
	for _, path := range scenarios {
		text, err := os.ReadFile(path)
		must(t, err)
		for _, line := range regexp.MustCompile(`(?m)^(?:allow|ask|deny)[ a-z-]* \$ (.*)`).FindAllStringSubmatch(string(text), -1) {
			commands = append(commands, strings.ReplaceAll(line[1], "⏎", "\n"))
		}
	}
	// The systems differ in what is at a rooted path, and in where ".." leads after a link.
	differs := regexp.MustCompile(`[ =]/(etc|tmp)\b|^ln .*\.\./`)
	var cases []verdictCase
	for _, command := range commands {
		if !differs.MatchString(command) {
			cases = append(cases, verdictCase{tool: "bash", subject: command})
		}
	}
	for i, answer := range strings.Split(strings.TrimSpace(w.Run(w.batch(cases), "check", "--batch").Stdout), "\n") {
		var decision policy.Decision
		must(t, json.Unmarshal([]byte(answer), &decision))
		cases[i].want = string(decision.Decision)
	}
	t.Log(len(cases), "commands")
	w.check(cases)
}

func TestTrustIgnoresLetterCaseOnWindows(t *testing.T) {
	w := newWine(t, smartSettings)
	write := verdictCase{"write", "new.txt", "ask"}
	w.check([]verdictCase{write})
	write.want = "allow"

	// The first release stored a folder as the editor spelled it.
	w.Write("~/.local/state/gatepost/trust.json", `{"version": 1, "roots": {"c:\\work\\My App": {"editor": true}}}`)
	w.check([]verdictCase{write})

	w.gatepost("", "trust", "revoke", `C:\WORK\my app`)
	w.check([]verdictCase{{"write", "new.txt", "ask"}})
	if out := w.gatepost("", "trust", `c:/work/MY APP`); !strings.Contains(out, windowsProject) {
		t.Errorf("trust printed %q", out)
	}
	w.check([]verdictCase{write})
	payload := w.payload("PreToolUse", `c:\work\my app`, "Write", map[string]string{"file_path": `C:\WORK\My App\new.txt`, "content": "x"})
	if out := w.gatepost(payload, "hook", "claude"); !strings.Contains(out, `"allow"`) {
		t.Errorf("the hook answered %s", out)
	}
}

func TestServerSharesTrustOnWindows(t *testing.T) {
	w := newWine(t, smartSettings)
	editor := rpctest.Start(t, w.World, rpctest.Options{
		Command: []string{"wine", windowsProgram, "serve"}, Env: w.env(), NoParent: true,
		Roots: []string{"/c:/work/My App"}, Trusted: new(true),
		Answer: func(approval wire.Approval) wire.Answer {
			return wire.Answer{ID: approval.ID, Choice: approval.Choices[0].ID}
		},
	})
	judged(editor, wire.MethodEvaluate, shell(windowsProject, "echo x > new.txt")).is(t, policy.Allow, "")
	judged(editor, wire.MethodEvaluate, shell(windowsProject, "cat .env.")).is(t, policy.Ask, "credentials")
	judged(editor, wire.MethodAuthorize, shell(windowsProject, "rm README.md")).is(t, policy.Allow, "")

	// Wine has no sockets to reach the window by, but the trust that it stored shows the name that hooks look for.
	w.check([]verdictCase{{"write", "new.txt", "allow"}})

	editor.Drain(wire.MethodDidChangeStatus)
	w.Write("~/.config/gatepost/settings.json", `{"defaultPermission": "plan"}`)
	editor.Next(wire.MethodDidChangeStatus, nil)
}
