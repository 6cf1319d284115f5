package mcp

import (
	"fmt"
	"path/filepath"
	"slices"

	"gatepost/workspace/home"
	"gatepost/workspace/store"
)

// Scope is how far an answer about a server reaches.
type Scope string

// The scopes. Unknown means that no stored answer applies.
const (
	Unknown   Scope = ""
	Workspace Scope = "workspace"
	Always    Scope = "always"
	Never     Scope = "never"
)

// Answer is one stored answer. It holds nothing of the server's definition but the digest.
type Answer struct {
	Server string `json:"server"`
	Digest string `json:"digest"`
	Scope  Scope  `json:"scope"`
	// Root is the workspace that a Workspace answer covers.
	Root string `json:"root,omitempty"`
}

type answers struct {
	Answers []Answer `json:"answers"`
}

func answerFile(dirs home.Dirs) store.State[answers] {
	return store.State[answers]{Path: filepath.Join(dirs.State, "mcp-trust.json"), Version: 1}
}

// Standing returns the answer that applies to server in the workspace at root.
// Trust needs the same name and digest. Never wins, and needs only one of them,
// so neither editing nor renaming a server lifts it. With an error, trust nothing.
func Standing(dirs home.Dirs, root string, server Server) (Scope, error) {
	all, err := Answers(dirs)
	standing := Unknown
	for _, a := range all {
		sameName, sameDigest := fold(a.Server) == fold(server.Name), a.Digest == server.Digest
		switch {
		case a.Scope == Never && (sameName || sameDigest):
			return Never, nil
		case sameName && sameDigest && (a.Scope == Always || a.Scope == Workspace && a.Root == root):
			standing = a.Scope
		}
	}
	return standing, err
}

// Remember stores an answer. Only Forget lifts a Never.
func Remember(dirs home.Dirs, root string, server Server, scope Scope) error {
	answer := Answer{Server: server.Name, Digest: server.Digest, Scope: scope}
	switch scope {
	case Workspace:
		answer.Root = root
	case Always, Never:
	default:
		return fmt.Errorf("%q is not an answer that can be stored; use workspace, always or never", scope)
	}
	return answerFile(dirs).Update(func(file *answers) error {
		if !slices.Contains(file.Answers, answer) {
			file.Answers = append(file.Answers, answer)
		}
		return nil
	})
}

// Answers returns the stored answers, oldest first.
func Answers(dirs home.Dirs) ([]Answer, error) {
	file, err := answerFile(dirs).Load()
	return file.Answers, err
}

// Forget removes every answer about the named server, and says how many there were.
func Forget(dirs home.Dirs, name string) (removed int, err error) {
	err = answerFile(dirs).Update(func(file *answers) error {
		before := len(file.Answers)
		file.Answers = slices.DeleteFunc(file.Answers, func(a Answer) bool { return fold(a.Server) == fold(name) })
		removed = before - len(file.Answers)
		return nil
	})
	return removed, err
}
