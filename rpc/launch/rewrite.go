package launch

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"gatepost/policy"
	"gatepost/workspace"
	"gatepost/workspace/settings"
)

// Needed reports whether the settings only take effect if commands run through exec.
func Needed(s *settings.Snapshot) bool {
	return s.Sandbox.Mode != "off" || s.ShellEnvironment != nil || s.ShellCommandPrefix != "" || s.LoginShell
}

// Confines reports whether Rewrite makes line run sandboxed and without
// network, or not at all: the value for policy.Session.Confined.
func Confines(s *settings.Snapshot, line string) bool {
	return s.Sandbox.Mode != "off" && s.Sandbox.Network != "on" && Requested(line) == Hop{}
}

// Route is a shell call that has been allowed.
type Route struct {
	View    *workspace.View
	Call    *policy.Call
	Session *policy.Session // as the call was judged
	// Fingerprint, if set, is the digest that the call must still have when it starts.
	Fingerprint string
	// Hop is what has been approved; see Requested.
	Hop Hop
	// KeepDir is for a shell that outlives the call: it ends in the command's last directory.
	KeepDir bool
}

const ticketVersion = 1

// ticket carries what the gate knew to the process that runs the command.
type ticket struct {
	Version     int               `json:"version"`
	Roots       []string          `json:"roots,omitempty"`
	Dir         string            `json:"dir,omitempty"`
	Directories []string          `json:"directories,omitempty"`
	Trusted     *bool             `json:"trusted,omitzero"`
	Sandbox     *settings.Sandbox `json:"sandbox,omitzero"`
	ReportDir   bool              `json:"reportDir,omitzero"`
	Original    string            `json:"original,omitempty"` // the call's command, if it is not the line that runs
	Identity    *identity         `json:"identity,omitzero"`
}

// identity is a fingerprint, with what else it was made from.
type identity struct {
	Digest      string `json:"digest"`
	Tool        string `json:"tool"`
	Shell       string `json:"shell,omitempty"`
	Environment string `json:"environment,omitempty"`
	Path        string `json:"path"`
}

// Rewrite returns a POSIX shell line that runs the call through `gatepost exec`.
func Rewrite(r Route) (string, error) {
	if shell := r.Call.Input.Shell; !slices.Contains([]string{"", "sh", "dash", "bash", "zsh"}, shell[strings.LastIndexByte(shell, '/')+1:]) {
		return "", fmt.Errorf("the sandbox and shell policy need a POSIX shell, not %s", shell)
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	line := r.Call.Input.Command
	if _, inner, ok := unwrap(line); ok {
		line, r.KeepDir = inner, false
	}
	t := ticket{
		Version: ticketVersion, Roots: r.View.Roots, Dir: r.Call.Cwd, Trusted: &r.View.Trusted,
		Sandbox: &r.View.Settings.Sandbox, ReportDir: r.KeepDir && mayChangeDir(line),
	}
	if len(t.Roots) == 0 {
		t.Roots = []string{r.View.Root}
	}
	var session policy.Session
	if r.Session != nil {
		session = *r.Session
	}
	t.Directories = session.Directories
	if r.Fingerprint != "" {
		t.Identity = &identity{Digest: r.Fingerprint, Tool: r.Call.Tool, Shell: r.Call.Input.Shell, Environment: session.Environment, Path: os.Getenv("PATH")}
	}
	if line != r.Call.Input.Command {
		t.Original = r.Call.Input.Command
	}
	data, err := json.Marshal(t)
	if err != nil {
		return "", err
	}
	// An upgrade leaves a running server with the path of a deleted file.
	command := Quote(strings.TrimSuffix(self, " (deleted)")) + " exec"
	if r.Hop.NoSandbox {
		command += " --no-sandbox"
	} else if r.Hop.Network {
		command += " --network"
	}
	command += " -c " + Quote(line) + " --ticket " + base64.RawURLEncoding.EncodeToString(data)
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

// Original returns the command that Rewrite was given. Anyone can write such a
// line, so the result describes only a line known to have come from Rewrite.
func Original(rewritten string) (line string, ok bool) {
	words := plainWords(strings.TrimSuffix(strings.TrimPrefix(rewritten, keepDirStart), keepDirEnd))
	n := len(words)
	if n < 6 || words[1] != "exec" || words[n-4] != "-c" || words[n-2] != "--ticket" {
		return "", false
	}
	t, err := parseTicket(words[n-1])
	return cmp.Or(t.Original, words[n-3]), err == nil
}

func mayChangeDir(line string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n;&|(){}'\"\\", r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return word == "cd" || word == "pushd" || word == "popd" || word == "source" || word == "eval"
	}) || strings.HasPrefix(line, ". ") || strings.Contains(line, "; . ") || strings.Contains(line, "& . ")
}

// Quote makes text one word for any POSIX shell.
func Quote(text string) string {
	if text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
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
		case "--":
			for i, word := range words {
				words[i] = Quote(word)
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

func parseTicket(text string) (t ticket, err error) {
	if text == "" {
		return t, nil
	}
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err == nil {
		err = json.Unmarshal(data, &t, json.RejectUnknownMembers(true))
	}
	if err == nil && t.Version != ticketVersion {
		err = fmt.Errorf("its format is %d, not %d", t.Version, ticketVersion)
	}
	if err != nil {
		return t, fmt.Errorf("--ticket is damaged or from another version of Gatepost; restart the editor: %w", err)
	}
	return t, nil
}

// checkIdentity fails if the scripts and programs of line are no longer those that were approved.
func (t *ticket) checkIdentity(engine *policy.Engine, line string) error {
	id := t.Identity
	if id == nil {
		return nil
	}
	defer swapPath(id.Path)()
	call := &policy.Call{Tool: id.Tool, Input: policy.Input{Command: cmp.Or(t.Original, line), Shell: id.Shell}, Cwd: t.Dir}
	session := &policy.Session{Directories: t.Directories, Environment: id.Environment}
	if engine.Fingerprint(call, session, engine.Evaluate(call, session)).Digest != id.Digest {
		return errors.New("the command was not run: a script or program in it changed after it was approved. Send the command again")
	}
	return nil
}
