package sandbox

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"gatepost/workspace/display"
	"gatepost/workspace/settings"
)

// NeedsExec reports whether the settings only take effect if commands run through exec.
func NeedsExec(s *settings.Snapshot) bool {
	return s.Sandbox.Mode != "off" || s.ShellEnvironment != nil || s.ShellCommandPrefix != "" || s.LoginShell
}

// Confines reports whether Rewrite makes line run sandboxed and without
// network, or not at all: the value for policy.Session.Confined.
func Confines(s *settings.Snapshot, line string) bool {
	return s.Sandbox.Mode != "off" && s.Sandbox.Network != "on" && Requested(line) == Hop{}
}

// Hop loosens the sandbox for one command.
type Hop struct {
	Network   bool // --network
	NoSandbox bool // --no-sandbox
}

// Route is a shell call that has been allowed.
type Route struct {
	Command string
	Shell   string // empty for a POSIX-like one
	// Ticket holds what the gate knew. Rewrite fills in its ReportDir.
	Ticket Ticket
	// Hop is what has been approved; see Requested.
	Hop Hop
	// KeepDir is for a shell that outlives the call: it ends in the command's last directory.
	KeepDir bool
}

// Rewrite returns a POSIX shell line that runs the call through `gatepost exec`.
func Rewrite(r Route) (string, error) {
	shellName := r.Shell[strings.LastIndexByte(r.Shell, '/')+1:]
	if !slices.Contains([]string{"", "sh", "dash", "bash", "zsh"}, shellName) {
		return "", fmt.Errorf("the sandbox and shell policy need a POSIX shell, not %s", r.Shell)
	}
	program, err := ownProgram()
	if err != nil {
		return "", err
	}
	_, _, isExec := unwrap(r.Command)
	t := r.Ticket
	t.ReportDir = r.KeepDir && !isExec && mayChangeDir(r.Command)
	id, err := t.issue("") // the line runs only after the ticket is read
	if err != nil {
		return "", err
	}
	command := program + " exec"
	if r.Hop.NoSandbox {
		command += " --no-sandbox"
	} else if r.Hop.Network {
		command += " --network"
	}
	command += " -c " + display.ShellWord(r.Command) + " --id " + id
	if !t.ReportDir {
		return command, nil
	}
	return keepDirStart + command + keepDirEnd, nil
}

// These surround a command whose last directory the calling shell should adopt.
const (
	keepDirStart = `{ __gatepost_dir=$(`
	keepDirEnd   = ` 3>&1 1>&4 4>&-); } 4>&1; __gatepost_status=$?; ` +
		`[ -z "$__gatepost_dir" ] || cd -- "$__gatepost_dir"; (exit "$__gatepost_status")`
)

// Original returns the command that Rewrite, Wrap or both were given. Anyone can write
// such a line, so the result describes only a line known to have come from them.
func Original(rewritten string) (line string, ok bool) {
	line = rewritten
	words := plainWords(strings.TrimSuffix(strings.TrimPrefix(rewritten, keepDirStart), keepDirEnd))
	if n := len(words); n >= 6 && words[1] == "exec" && words[2] != "--id" && words[n-4] == "-c" && words[n-2] == "--id" {
		line = words[n-3]
	}
	line = withoutPrefixes(line)
	return line, line != rewritten
}

// Inner returns what a line that is one plain `gatepost exec` runs, and any other line as it is.
func Inner(line string) string {
	if _, inner, ok := unwrap(line); ok {
		return inner
	}
	return line
}

func mayChangeDir(line string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n;&|(){}'\"\\", r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return word == "cd" || word == "pushd" || word == "popd" || word == "source" || word == "eval"
	}) || strings.HasPrefix(line, ". ") || strings.Contains(line, "; . ") || strings.Contains(line, "& . ")
}

// Requested returns the loosening that line asks for. Only a line that is one
// plain `gatepost exec` can ask: elsewhere the flags fail inside the sandbox.
func Requested(line string) Hop {
	hop, _, _ := unwrap(line)
	return hop
}

// unwrap takes `gatepost exec [--network] [--no-sandbox] (-c LINE | -- ARGV)` apart.
func unwrap(line string) (hop Hop, inner string, ok bool) {
	if !strings.Contains(line, "gatepost") {
		return Hop{}, "", false
	}
	words := plainWords(line)
	if len(words) < 4 || words[0] != "gatepost" || words[1] != "exec" {
		return Hop{}, "", false
	}
	for words = words[2:]; len(words) > 1; words = words[1:] {
		switch words[0] {
		case "--network":
			hop.Network = true
		case "--no-sandbox":
			hop.NoSandbox = true
		case "--reach": // it loosens no sandbox that holds the whole line
			words = words[1:]
		case "--":
			for i, word := range words {
				words[i] = display.ShellWord(word)
			}
			return hop, "exec " + strings.Join(words[1:], " "), true
		case "-c":
			if len(words) == 2 {
				return hop, words[1], true
			}
			return Hop{}, "", false
		default:
			return Hop{}, "", false
		}
	}
	return Hop{}, "", false
}

// plainWords returns the words of a line that is one command without
// expansions other than ~, assignments or redirections; otherwise nil.
func plainWords(line string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 || file.Stmts[0].Background || file.Stmts[0].Negated {
		return nil
	}
	plain := true
	syntax.Walk(file.Stmts[0], func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Word:
			for _, part := range node.Parts {
				if bare, ok := part.(*syntax.Lit); ok && strings.ContainsAny(bare.Value, "*?[{") {
					plain = false
				}
			}
		case nil, *syntax.Stmt, *syntax.CallExpr, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		default:
			plain = false
		}
		return plain
	})
	if !plain {
		return nil
	}
	words, _ := expand.Fields(&expand.Config{Env: expand.ListEnviron("HOME=" + os.Getenv("HOME"))}, file.Stmts[0].Cmd.(*syntax.CallExpr).Args...)
	return words
}
