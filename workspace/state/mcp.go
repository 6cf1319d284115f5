package state

import (
	"fmt"
	"path/filepath"
	"slices"

	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

// ServerScope is how far an answer about a server reaches.
type ServerScope string

// The scopes. ServerUnknown means that no stored answer applies.
const (
	ServerUnknown     ServerScope = ""
	ServerInWorkspace ServerScope = "workspace"
	ServerAlways      ServerScope = "always"
	ServerNever       ServerScope = "never"
)

// ServerAnswer is one stored answer. It holds nothing of the server's definition but the digest.
type ServerAnswer struct {
	Server string      `json:"server"`
	Digest string      `json:"digest"`
	Scope  ServerScope `json:"scope"`
	// Root is the workspace that a ServerInWorkspace answer covers.
	Root string `json:"root,omitempty"`
}

func (a ServerAnswer) isAbout(name string) bool {
	return agent.FoldServerName(a.Server) == agent.FoldServerName(name)
}

type serverAnswers struct {
	Answers []ServerAnswer `json:"answers"`
}

func serverAnswerFile(dirs file.Dirs) Versioned[serverAnswers] {
	return Versioned[serverAnswers]{Path: filepath.Join(dirs.State, "mcp-trust.json"), Version: 1}
}

// ServerStanding returns the answer that applies to server in the workspace at root.
// Trust needs the same name and digest. A "never" wins, and needs only one of them,
// so neither editing nor renaming a server lifts it. With an error, trust nothing.
func ServerStanding(dirs file.Dirs, root string, server agent.Server) (ServerScope, error) {
	all, err := ServerAnswers(dirs)
	standing := ServerUnknown
	for _, a := range all {
		sameName := a.isAbout(server.Name)
		sameDigest := a.Digest == server.Digest
		switch {
		case a.Scope == ServerNever && (sameName || sameDigest):
			return ServerNever, nil
		case sameName && sameDigest && (a.Scope == ServerAlways || a.Scope == ServerInWorkspace && a.Root == root):
			standing = a.Scope
		}
	}
	return standing, err
}

// RememberServer stores an answer. Only ForgetServer lifts a ServerNever.
func RememberServer(dirs file.Dirs, root string, server agent.Server, scope ServerScope) error {
	answer := ServerAnswer{Server: server.Name, Digest: server.Digest, Scope: scope}
	switch scope {
	case ServerInWorkspace:
		answer.Root = root
	case ServerAlways, ServerNever:
	default:
		return fmt.Errorf("%q is not an answer that can be stored; use workspace, always or never", scope)
	}
	return serverAnswerFile(dirs).Update(func(stored *serverAnswers) error {
		if !slices.Contains(stored.Answers, answer) {
			stored.Answers = append(stored.Answers, answer)
		}
		return nil
	})
}

// ServerAnswers returns the stored answers, oldest first.
func ServerAnswers(dirs file.Dirs) ([]ServerAnswer, error) {
	stored, err := serverAnswerFile(dirs).Load()
	return stored.Answers, err
}

// ForgetServer removes every answer about the named server, and says how many there were.
func ForgetServer(dirs file.Dirs, name string) (removed int, err error) {
	err = serverAnswerFile(dirs).Update(func(stored *serverAnswers) error {
		before := len(stored.Answers)
		stored.Answers = slices.DeleteFunc(stored.Answers, func(a ServerAnswer) bool { return a.isAbout(name) })
		removed = before - len(stored.Answers)
		return nil
	})
	return removed, err
}
